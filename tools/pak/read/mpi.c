#include "read/mpi.h"

#include "read/quick.h"
#include "util/memory.h"

#include <limits.h>
#include <stdlib.h>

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
    return PAK_NO_NUMBER;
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
    return PAK_NO_NUMBER;
}

struct pak_read_collective const *pak_comm_collective(struct pak_read_comm const *comm, int64_t seq)
{
    if (seq < 0 || seq >= comm->collectives ||
        comm->collectives - seq > (int64_t)comm->recent.count)
        return NULL;
    return comm->recent.calls + comm->recent.count - (comm->collectives - seq);
}

static char const *read_int(char const *text, int *value)
{
    int64_t number = 0;
    char const *const end = pak_quick_number((char *)text, &number);
    *value = (int)(number & INT_MAX);
    return end && *value == number ? end : NULL;
}

static char const *read_range(char const *text, struct pak_rank_range *range)
{
    text = read_int(text, &range->first);
    range->last = range->first;
    range->step = 1;
    if (text && *text == '-' && (text = read_int(text + 1, &range->last)) && *text == '/')
        text = read_int(text + 1, &range->step);
    return range->step > 0 && range->last >= range->first &&
                   (range->last - range->first) % range->step == 0
               ? text
               : NULL;
}

static char const *read_collective(char const *text, struct pak_read_collective *call,
                                   struct pak_pool *pool)
{
    size_t const length = strcspn(text, "/+");
    call->name = pak_pool_keep(pool, text, length);
    call->root = PAK_NO_NUMBER;
    text = length ? text + length : NULL;
    if (text && *text == '/') {
        int root = 0;
        text = read_int(text + 1, &root);
        call->root = root;
    }
    return text;
}

/* The next item of a list, or its end. NULL if something else follows. */
static char const *after_item(char const *text)
{
    if (!text || *text == '\0')
        return text;
    return text[0] == '+' && text[1] ? text + 1 : NULL;
}

/* Frees the items. */
static void const *move_to_pool(void *items, size_t bytes, struct pak_pool *pool)
{
    void const *const kept = items ? pak_pool_keep(pool, items, bytes) : NULL;
    free(items);
    return kept;
}

bool pak_parse_rank_list(char const *text, struct pak_rank_list *list, struct pak_pool *pool)
{
    struct pak_rank_range *ranges = NULL;
    *list = (struct pak_rank_list){0};
    while (text && *text) {
        struct pak_rank_range *const range = PAK_APPEND(ranges, list->range_count);
        if ((text = after_item(read_range(text, range))))
            list->count += length_of(*range);
    }
    list->ranges = move_to_pool(ranges, list->range_count * sizeof *ranges, pool);
    return text != NULL;
}

bool pak_parse_collective_list(char const *text, struct pak_collective_list *list,
                               struct pak_pool *pool)
{
    struct pak_read_collective *calls = NULL;
    list->count = 0;
    while (text && *text)
        text = after_item(read_collective(text, PAK_APPEND(calls, list->count), pool));
    list->calls = move_to_pool(calls, list->count * sizeof *calls, pool);
    return text != NULL;
}
