#include "util/ranks.h"

#include "format/mpi_text.h"
#include "util/memory.h"
#include "util/sort.h"
#include "util/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

/* Fewer ranks than this read better as a list than with a step. */
enum { FEWEST_WITH_STEP = 4 };

static int64_t length_of(struct pak_rank_range range)
{
    return ((int64_t)range.last - range.first) / range.step + 1;
}

int64_t pak_rank_list_at(struct pak_rank_list const *list, int64_t index)
{
    for (size_t i = 0; index >= 0 && i < list->range_count; i++) {
        struct pak_rank_range const range = list->ranges[i];
        if (index < length_of(range))
            return range.first + index * range.step;
        index -= length_of(range);
    }
    return -1;
}

int64_t pak_rank_list_find(struct pak_rank_list const *list, int64_t world_rank)
{
    int64_t before = 0;
    for (size_t i = 0; i < list->range_count; i++) {
        struct pak_rank_range const range = list->ranges[i];
        if (world_rank >= range.first && world_rank <= range.last &&
            (world_rank - range.first) % range.step == 0)
            return before + (world_rank - range.first) / range.step;
        before += length_of(range);
    }
    return -1;
}

/* Returns what follows the number, or NULL. */
static char const *read_int(char const *text, int *value)
{
    char *end = NULL;
    long const number = isdigit((unsigned char)*text) ? strtol(text, &end, 10) : 0;
    *value = (int)(number & INT_MAX);
    return *value == number ? end : NULL;
}

static char const *read_range(char const *text, struct pak_rank_range *range)
{
    text = read_int(text, &range->first);
    range->last = range->first;
    range->step = 1;
    if (text && *text == '-' && (text = read_int(text + 1, &range->last)) &&
        (*text == '/' || *text == ':'))
        text = read_int(text + 1, &range->step);
    bool const reaches_last = range->step > 0 && range->last >= range->first &&
                              (range->last - range->first) % range->step == 0;
    return reaches_last ? text : NULL;
}

bool pak_parse_rank_list(char const *text, struct pak_rank_list *list, struct pak_pool *pool)
{
    struct pak_rank_range *ranges = NULL;
    *list = (struct pak_rank_list){0};
    while (text && *text) {
        struct pak_rank_range *const range = PAK_APPEND(ranges, list->range_count);
        if ((text = read_range(text, range)))
            list->count += length_of(*range);
        if (text && *text)
            text = strchr("+,", *text) && text[1] ? text + 1 : NULL;
    }
    list->ranges = pak_pool_array(pool, ranges, list->range_count * sizeof *ranges);
    return text != NULL;
}

void pak_print_ranks(FILE *out, int const *given, size_t count, size_t limit)
{
    int *const ranks = pak_allocate(count, sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[i] = given[i];
    int const *const end = ranks + PAK_SORT_UNIQUE(ranks, count, pak_order_ints);
    int const *at = ranks;
    for (size_t ranges = 0; at < end && (limit == 0 || ranges < limit); ranges++) {
        int const length = pak_rank_range_length(at, (int)(end - at), FEWEST_WITH_STEP);
        fprintf(out, "%s%d", ranges ? "," : "", at[0]);
        if (length > 1)
            fprintf(out, "-%d", at[length - 1]);
        if (length > 1 && at[1] - at[0] > 1)
            fprintf(out, ":%d", at[1] - at[0]);
        at += length;
    }
    fputs(at < end ? ",..." : "", out);
    free(ranks);
}

char const *pak_ranks_phrase(int const *ranks, size_t count, size_t limit)
{
    struct pak_text_stream stream;
    FILE *const out = pak_text_begin(&stream);
    fputs(count == 1 ? "rank " : "ranks ", out);
    pak_print_ranks(out, ranks, count, limit);
    return pak_text_end_as_phrase(&stream);
}
