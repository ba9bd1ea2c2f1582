/* Sorting and searching arrays. Unlike the C library's calls, these take NULL for no items. */
#ifndef PAK_UTIL_SORT_H
#define PAK_UTIL_SORT_H

#include <stddef.h>

#define PAK_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef int pak_order(void const *, void const *);

void pak_sort(void *items, size_t count, size_t size, pak_order *order);
#define PAK_SORT(items, count, order) pak_sort(items, count, sizeof *(items), order)

/* Keeps one of each stretch of equal items, and gives how many are left. */
size_t pak_sort_unique(void *items, size_t count, size_t size, pak_order *order);
#define PAK_SORT_UNIQUE(items, count, order) pak_sort_unique(items, count, sizeof *(items), order)

/* These need sorted items, and give `order` an item and then the key. */
size_t pak_count_before(void const *items, size_t count, size_t size, void const *key,
                        pak_order *order);
#define PAK_COUNT_BEFORE(items, count, key, order)                                                 \
    pak_count_before(items, count, sizeof *(items), key, order)

/* The first item that equals the key, or NULL. Unless `equal` is NULL, it receives their number. */
void *pak_find(void const *items, size_t count, size_t size, void const *key, pak_order *order,
               size_t *equal);
#define PAK_FIND(items, count, key, order) pak_find(items, count, sizeof *(items), key, order, NULL)
#define PAK_FIND_ALL(items, count, key, order, equal)                                              \
    pak_find(items, count, sizeof *(items), key, order, equal)

/* For arrays of int, and of int64_t or of structs that begin with one. */
int pak_order_ints(void const *a, void const *b);
int pak_order_int64s(void const *a, void const *b);

#endif
