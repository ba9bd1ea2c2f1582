#include "util/sort.h"

#include <stdint.h>
#include <stdlib.h>

void pak_sort(void *items, size_t count, size_t size, pak_order *order)
{
    if (count > 1)
        qsort(items, count, size, order);
}

size_t pak_sort_unique(void *items, size_t count, size_t size, pak_order *order)
{
    char *const bytes = items;
    size_t kept = 0;
    pak_sort(items, count, size, order);
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || order(bytes + (kept - 1) * size, bytes + i * size) != 0)
            memmove(bytes + kept++ * size, bytes + i * size, size);
    return kept;
}

/* How many items compare with the key as less than `bound`. */
static size_t bisect(char const *items, size_t count, size_t size, void const *key,
                     pak_order *order, int bound)
{
    size_t low = 0;
    while (low < count) {
        size_t const middle = low + (count - low) / 2;
        if (order(items + middle * size, key) < bound)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

size_t pak_count_before(void const *items, size_t count, size_t size, void const *key,
                        pak_order *order)
{
    return bisect(items, count, size, key, order, 0);
}

void *pak_find(void const *items, size_t count, size_t size, void const *key, pak_order *order,
               size_t *equal)
{
    size_t const first = bisect(items, count, size, key, order, 0);
    if (equal)
        *equal = bisect(items, count, size, key, order, 1) - first;
    char *const found = first < count ? (char *)items + first * size : NULL;
    return found && order(found, key) == 0 ? found : NULL;
}

int pak_order_ints(void const *a, void const *b)
{
    return PAK_ORDER(*(int const *)a, *(int const *)b);
}

int pak_order_int64s(void const *a, void const *b)
{
    return PAK_ORDER(*(int64_t const *)a, *(int64_t const *)b);
}
