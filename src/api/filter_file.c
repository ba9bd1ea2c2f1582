/* Reads YAC_PAK_TRACE_FILTER on rank 0, and gives its rules to all ranks. */
#include "api/object.h"

#include "base/log.h"
#include "format/signature_rule.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_FILTER_BYTES = 16 << 20 };

/* Returns NULL, with errno set, after a failure. */
static char *read_text(char const *path, size_t *length)
{
    FILE *const file = fopen(path, "re");
    char *text = file ? malloc(MAX_FILTER_BYTES + 1) : NULL;
    int error = text ? 0 : errno;
    if (text) {
        *length = fread(text, 1, MAX_FILTER_BYTES + 1, file);
        error = ferror(file) ? errno : *length > MAX_FILTER_BYTES ? EFBIG : 0;
    }
    if (file)
        (void)fclose(file);
    char *const fitted = text && !error ? realloc(text, *length + 1) : NULL;
    if (!fitted)
        free(text);
    errno = error ? error : ENOMEM;
    return fitted;
}

static void parse(struct pak *pak, char *text, size_t length)
{
    char const *const path = pak->settings.filter;
    struct pak_filter *const filter = &pak->recorder->names.filter;
    struct pak_filter_error error;
    text[length] = '\0';
    bool const is_valid = pak_filter_parse(filter, text, length, &error);
    pak_filter_read_signatures(filter);
    if (pak->plan.place.rank == 0 && !is_valid)
        pak_log(-1, "%s, line %d: %s; nothing is filtered", path, error.line, error.message);
    else if (pak->plan.place.rank == 0 && filter->has_file_rules)
        pak_log(-1, "%s: rules for file names are ignored; name the regions instead", path);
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

void pak_load_filter(struct pak *pak)
{
    char const *const path = pak->settings.filter;
    if (!path[0])
        return;
    size_t length = 0;
    char *text = pak->group.place.rank == 0 ? read_text(path, &length) : NULL;
    int const error = text ? 0 : errno;
    length = text ? length : 0;
    text = share(&pak->group, text, &length);
    if (text)
        parse(pak, text, length);
    else if (pak->plan.place.rank == 0)
        pak_log(-1, "cannot read YAC_PAK_TRACE_FILTER=%s: %s; nothing is filtered", path,
                error ? strerror(error) : "a rank could not take it");
}

int pak_is_filtered(struct pak const *pak, char const *name, char const *symbol)
{
    if (!pak_is_usable(pak))
        return 0;
    struct pak_names *const names = &pak->recorder->names;
    struct pak_region const region = {name ? name : "", symbol, symbol != NULL};
    if (pak_filter_excludes(&names->filter, region))
        return 1;
    /* A function that is kept for its symbol keeps its rows too, whatever its name matches. */
    if (symbol)
        pak_names_apply_filter_to_function(names, region);
    return 0;
}
