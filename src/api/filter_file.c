/* Reads YAC_PAK_TRACE_FILTER on rank 0, gives its rules to all ranks, and says which missed. */
#include "api/object.h"

#include "base/guard.h"
#include "base/log.h"
#include "format/signature_rule.h"
#include "output/files/file.h"
#include "report/unmatched_rules.h"

#include <errno.h>
#include <stdlib.h>

/* A process's paks share a filter, since a rule that matched in one of them is no miss. So it is
 * never freed. */
struct shared_filter {
    struct pak_filter filter;
    struct shared_filter *older;
    atomic_bool is_used; /* with tracing off, only instrumented functions ask it */
    atomic_bool may_log; /* this process is the whole job, and no report has told of the rules */
    char path[];
};

static _Atomic(struct shared_filter *) newest;

static struct shared_filter *shared_of(struct pak_filter *filter)
{
    return PAK_CONTAINER_OF(filter, struct shared_filter, filter);
}

/* Returns NULL, with errno set, after a failure. */
static char *read_text(char const *path, size_t *length)
{
    FILE *const file = fopen(path, "re");
    char *text = file ? malloc(PAK_MAX_FILTER_BYTES + 1) : NULL;
    int error = text ? 0 : errno;
    if (text) {
        *length = fread(text, 1, PAK_MAX_FILTER_BYTES + 1, file);
        error = ferror(file) ? errno : *length > PAK_MAX_FILTER_BYTES ? EFBIG : 0;
    }
    if (file)
        (void)fclose(file);
    char *const fitted = text && !error ? realloc(text, *length + 1) : NULL;
    if (!fitted)
        free(text);
    errno = error ? error : ENOMEM;
    return fitted;
}

/* Takes over the filter. Returns NULL without memory. */
static struct pak_filter *keep(struct pak_filter *filter, char const *path, bool is_whole_job)
{
    struct shared_filter *shared = atomic_load(&newest);
    while (shared && (shared->filter.id != filter->id || strcmp(shared->path, path) != 0))
        shared = shared->older;
    bool const is_new = !shared;
    shared = is_new ? calloc(1, sizeof *shared + strlen(path) + 1) : shared;
    if (!shared || !is_new) {
        pak_filter_destroy(filter);
        return shared ? &shared->filter : NULL;
    }
    pak_filter_read_signatures(filter);
    shared->filter = *filter;
    shared->filter.path = memcpy(shared->path, path, strlen(path) + 1);
    PAK_SET(shared->may_log, is_whole_job);
    shared->older = atomic_load(&newest);
    while (!atomic_compare_exchange_weak(&newest, &shared->older, shared))
        continue;
    return &shared->filter;
}

static void parse(struct pak *pak, char *text, size_t length)
{
    char const *const path = pak->settings.filter;
    struct pak_place const *const place = &pak->plan.place;
    struct pak_filter parsed;
    struct pak_filter_error error;
    bool const is_valid = pak_filter_parse(&parsed, text, length, &error);
    if (place->rank == 0 && !is_valid)
        pak_log(-1, "%s, line %d: %s; nothing is filtered", path, error.line, error.message);
    else if (place->rank == 0 && parsed.has_file_rules)
        pak_log(-1, "%s: rules for file names are ignored; name the regions instead", path);
    if (parsed.count == 0) {
        pak_filter_destroy(&parsed);
        return;
    }
    struct pak_filter *const filter =
        keep(&parsed, path, place->world_size == 1 && place->size == 1);
    pak->recorder->names.filter = filter;
    if (!filter)
        pak_problem(&pak->plan.problems, PAK_ERR_NO_MEMORY, "nothing is filtered");
    else if (pak->settings.trace)
        PAK_SET(shared_of(filter)->is_used, true);
}

/* The totals tell of rules by their position. If the copy fails, the tool says what it lacks. */
static void copy_into_run(struct pak const *pak, char const *text, size_t length)
{
    char path[PATH_MAX];
    struct pak_file copy;
    uint64_t offset = 0;
    if (pak_path_format(path, "%s/" PAK_FILTER_COPY_NAME, pak->plan.directory.path) != 0 ||
        pak_file_create_new(&copy, path) != 0)
        return;
    (void)pak_file_write(&copy, text, length, &offset);
    (void)pak_file_close(&copy);
}

/* Takes rank 0's text, or NULL, and gives all ranks that text, or NULL. */
static char *share(struct pak_group const *group, char *text, size_t *length)
{
    if (pak_group_broadcast(group, length, sizeof *length) == 0 && !text && group->place.rank != 0)
        text = malloc(*length + 1);
    if (pak_group_minimum(group, text != NULL) &&
        pak_group_broadcast(group, text, (int)*length) == 0)
        return text;
    free(text);
    return NULL;
}

void pak_load_filter(struct pak *pak, bool has_directory)
{
    char const *const path = pak->settings.filter;
    if (!path[0])
        return;
    size_t length = 0;
    char *text = pak->group.place.rank == 0 ? read_text(path, &length) : NULL;
    int const error = text ? 0 : errno;
    length = text ? length : 0;
    text = share(&pak->group, text, &length);
    if (text) {
        text[length] = '\0';
        if (has_directory && pak->plan.place.rank == 0)
            copy_into_run(pak, text, length);
        parse(pak, text, length);
    } else if (pak->plan.place.rank == 0) {
        pak_log(-1, "cannot read YAC_PAK_TRACE_FILTER=%s: %s; nothing is filtered", path,
                error ? strerror(error) : "a rank could not take it");
    }
}

int pak_report_filter(struct pak *pak, struct pak_group const *group,
                      struct pak_timer_report *report)
{
    struct pak_filter *const filter = pak->recorder->names.filter;
    /* All ranks must decide alike, and those of a preloaded pak may differ in their settings. */
    if (!pak->recorder->mpi && !pak->settings.filter[0])
        return 0;
    int const status = pak_group_share_matches(group, filter);
    /* The rules may be meant for ranks outside the group, such as another component's. */
    if (status == 0 && filter && group->place.size >= group->place.world_size &&
        PAK_GET(shared_of(filter)->is_used)) {
        report->filter = filter;
        PAK_SET(shared_of(filter)->may_log, false);
    }
    return status;
}

void pak_log_unmatched_rules(void)
{
    for (struct shared_filter *shared = atomic_load(&newest); shared; shared = shared->older) {
        if (!atomic_exchange(&shared->may_log, false) || !PAK_GET(shared->is_used) ||
            pak_unmatched_rule_count(&shared->filter) == 0)
            continue;
        struct pak_guard guard;
        pak_guard_enter(&guard);
        char *const text = pak_unmatched_rules_text(&shared->filter, "");
        if (text)
            pak_log(-1, "%s", text);
        free(text);
        pak_guard_leave(&guard);
    }
}

int pak_is_filtered(struct pak const *pak, char const *name, char const *symbol)
{
    if (!pak_is_usable(pak) || !pak->recorder->names.filter)
        return 0;
    struct pak_names *const names = &pak->recorder->names;
    struct pak_region const region = {name ? name : "", symbol, symbol != NULL};
    PAK_SET(shared_of(names->filter)->is_used, true);
    if (pak_filter_excludes(names->filter, region))
        return 1;
    /* A function that is kept for its symbol keeps its rows too, whatever its name matches. */
    if (symbol)
        pak_names_apply_filter_to_function(names, region);
    return 0;
}
