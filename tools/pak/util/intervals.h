/* Finds which of many intervals holds a number. They may nest or overlap. Add them all, sort them,
 * and then search. */
#ifndef PAK_UTIL_INTERVALS_H
#define PAK_UTIL_INTERVALS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed struct is empty. */
struct pak_intervals {
    struct pak_interval *all;
    size_t count;
};

/* `end` is not in the interval. `item` is the caller's own. */
void pak_intervals_add(struct pak_intervals *intervals, uint64_t start, uint64_t end, size_t item,
                       int64_t priority);
void pak_intervals_sort(struct pak_intervals *intervals);

/* Of the intervals that hold the number, this takes the one that starts last, and of those the one
 * with the highest priority, and then with the lowest item. False if there is none. */
bool pak_intervals_find(struct pak_intervals const *intervals, uint64_t number, size_t *item);

void pak_intervals_free(struct pak_intervals *intervals);

#endif
