#include "util/intervals.h"

#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

struct pak_interval {
    uint64_t start;
    uint64_t end;
    size_t item;
    int64_t priority;
    size_t outer; /* 1 + the index of the last earlier one that ends later; 0 if there is none */
};

void pak_intervals_add(struct pak_intervals *intervals, uint64_t start, uint64_t end, size_t item,
                       int64_t priority)
{
    struct pak_interval *const last =
        intervals->count > 0 ? &intervals->all[intervals->count - 1] : NULL;
    /* Two pieces that touch are joined, or the second would hide what nests across the seam. */
    if (last && last->item == item && last->end == start && start < end)
        last->end = end;
    else if (start < end)
        *PAK_APPEND(intervals->all, intervals->count) =
            (struct pak_interval){start, end, item, priority, 0};
}

/* Goes back through the first `count` to one that ends after the number. Gives 1 + its index. */
static size_t last_past(struct pak_interval const *all, size_t count, uint64_t number)
{
    while (count > 0 && all[count - 1].end <= number)
        count = all[count - 1].outer;
    return count;
}

PAK_DEFINE_ORDER(by_start, pak_interval, PAK_BY(start) || PAK_BY(priority) || PAK_BY_FALLING(item))

void pak_intervals_sort(struct pak_intervals *intervals)
{
    PAK_SORT(intervals->all, intervals->count, by_start);
    for (size_t i = 0; i < intervals->count; i++)
        intervals->all[i].outer = last_past(intervals->all, i, intervals->all[i].end);
}

static int starts_after(void const *interval, void const *number)
{
    return ((struct pak_interval const *)interval)->start > *(uint64_t const *)number ? 1 : -1;
}

bool pak_intervals_find(struct pak_intervals const *intervals, uint64_t number, size_t *item)
{
    size_t const started =
        PAK_COUNT_BEFORE(intervals->all, intervals->count, &number, starts_after);
    size_t const found = last_past(intervals->all, started, number);
    if (found > 0)
        *item = intervals->all[found - 1].item;
    return found > 0;
}

void pak_intervals_free(struct pak_intervals *intervals)
{
    free(intervals->all);
    *intervals = (struct pak_intervals){0};
}
