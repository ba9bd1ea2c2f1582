#include "model/filters.h"

#include "read/compressed.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <fcntl.h>
#include <stdlib.h>

/* Only damage, or a file for each rank, gives more. */
enum { MAX_FILTERS = 64 };

/* Returns false unless the file holds the very text that the rank has read. */
static bool load(struct pak_filter *filter, int directory, char const *path, int64_t id)
{
    size_t length = 0;
    char *const text = pak_read_whole_file(directory, path, PAK_MAX_FILTER_BYTES, &length);
    struct pak_filter_error error;
    if (text && pak_filter_id(text, length) == id)
        return pak_filter_parse(filter, text, length, &error);
    free(text);
    return false;
}

/* The copy is of rank 0's file. Under `pak run` other ranks may have read another. */
static struct pak_run_filter first_seen(struct pak_run const *run, struct pak_snapshot const *pak)
{
    struct pak_read_filter const *const read = &pak->comments.totals.filter;
    int const part = run->parts[pak->files.part].number;
    char *const copy = part > 1 ? pak_format("pak-%d/" PAK_FILTER_COPY_NAME, part)
                                : pak_format(PAK_FILTER_COPY_NAME);
    struct pak_run_filter found = {0};
    found.has_text = load(&found.filter, run->directory, copy, read->id) ||
                     load(&found.filter, AT_FDCWD, read->file, read->id);
    free(copy);
    found.rule_count = found.has_text ? (int64_t)found.filter.count : read->rules;
    found.filter.count = (size_t)pak_min(found.rule_count, PAK_RULES_IN_FILES);
    if (!found.has_text)
        found.filter.rules = pak_allocate(found.filter.count, sizeof *found.filter.rules);
    found.filter.id = read->id;
    found.filter.path = read->file;
    return found;
}

static struct pak_filter *filter_of(struct pak_run_filters *filters, struct pak_run const *run,
                                    struct pak_snapshot const *pak)
{
    for (size_t i = 0; i < filters->count; i++)
        if (filters->all[i].filter.id == pak->comments.totals.filter.id)
            return &filters->all[i].filter;
    if (filters->count == MAX_FILTERS)
        return NULL;
    struct pak_run_filter *const added = PAK_APPEND(filters->all, filters->count);
    *added = first_seen(run, pak);
    return &added->filter;
}

/* A digit that is damaged or missing counts as matches, so that no rule is accused wrongly. */
static void add_matches(struct pak_filter *filter, char const *digits)
{
    static char const hex[] = "0123456789abcdef";
    for (size_t first = 0; first < filter->count; first += 4) {
        char const *const digit = *digits ? strchr(hex, *digits++) : NULL;
        unsigned const bits = digit ? (unsigned)(digit - hex) : 0xF;
        for (size_t i = 0; i < 4 && first + i < filter->count; i++)
            if (bits >> i & 1)
                PAK_SET(filter->rules[first + i].has_matched, true);
    }
}

void pak_run_filters_add(struct pak_run_filters *filters, struct pak_run const *run,
                         struct pak_process const *process)
{
    for (size_t i = 0; i < process->pak_count; i++) {
        struct pak_read_filter const *const read = &process->paks[i]->comments.totals.filter;
        struct pak_filter *const filter =
            read->rules > 0 && read->id >= 0 ? filter_of(filters, run, process->paks[i]) : NULL;
        if (filter)
            add_matches(filter, read->matched);
    }
}

void pak_run_filters_free(struct pak_run_filters *filters)
{
    for (size_t i = 0; i < filters->count; i++)
        pak_filter_destroy(&filters->all[i].filter);
    free(filters->all);
    *filters = (struct pak_run_filters){0};
}
