/* Small things that all parts of `pak hang` use. */
#ifndef PAK_ANALYSIS_HANG_BASICS_H
#define PAK_ANALYSIS_HANG_BASICS_H

#include "read/row.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define HANG_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline int64_t hang_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t hang_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* A time or count from a file: 0 if absent, and too small to overflow when a few are added
 * up or one is multiplied by ten. */
static inline int64_t hang_bounded(int64_t value)
{
    return hang_max(0, hang_min(value, INT64_MAX / 64));
}

/* For pooled texts, which are mostly the same pointer. */
static inline int hang_order_texts(char const *a, char const *b)
{
    return a == b ? 0 : strcmp(a, b);
}

static inline bool hang_starts_with(char const *text, char const *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* qsort must not be given the NULL of an empty array. */
static inline void hang_sort(void *items, size_t count, size_t size,
                             int (*order)(void const *, void const *))
{
    if (count > 1)
        qsort(items, count, size, order);
}

/* Returns how many are left. */
static inline size_t hang_sort_without_repeats(void *items, size_t count, size_t size,
                                               int (*order)(void const *, void const *))
{
    char *const bytes = items;
    size_t kept = 0;
    hang_sort(items, count, size, order);
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || order(bytes + (kept - 1) * size, bytes + i * size) != 0)
            memmove(bytes + kept++ * size, bytes + i * size, size);
    return kept;
}

/* How many of the sorted items come before the key, which is `order`'s second argument. */
static inline size_t hang_count_before(void const *items, size_t count, size_t size,
                                       void const *key, int (*order)(void const *, void const *))
{
    size_t low = 0;
    while (low < count) {
        size_t const middle = low + (count - low) / 2;
        if (order((char const *)items + middle * size, key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#endif
