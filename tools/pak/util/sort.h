/* Sorting and searching arrays. Unlike the C library's calls, these take NULL for no items. */
#ifndef PAK_UTIL_SORT_H
#define PAK_UTIL_SORT_H

#include <string.h>

#define PAK_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef int pak_order(void const *, void const *);

/* Defines a static pak_order, whose later keys decide where the earlier are equal:
 *
 *     PAK_DEFINE_ORDER(by_bytes, flow, PAK_BY_FALLING(bytes) || PAK_BY_TEXT(name))
 *
 * PAK_BY_ORDER takes any comparison of the two items, `a` and `b`. */
#define PAK_DEFINE_ORDER(name, tag, keys)                                                          \
    static int name(void const *left, void const *right)                                           \
    {                                                                                              \
        struct tag const *const a = left;                                                          \
        struct tag const *const b = right;                                                         \
        int order = 0;                                                                             \
        (void)(keys);                                                                              \
        return order;                                                                              \
    }
#define PAK_BY_ORDER(comparison) ((order = (comparison)) != 0)
#define PAK_BY(member) PAK_BY_ORDER(PAK_ORDER(a->member, b->member))
#define PAK_BY_FALLING(member) PAK_BY_ORDER(PAK_ORDER(b->member, a->member))
#define PAK_BY_TEXT(member) PAK_BY_ORDER(pak_order_texts(a->member, b->member))

/* Compares like strcmp, but faster for pooled texts, which are equal only at one address. */
static inline int pak_order_texts(char const *a, char const *b)
{
    return a == b ? 0 : strcmp(a, b);
}

void pak_sort(void *items, size_t count, size_t size, pak_order *order);
#define PAK_SORT(items, count, order) pak_sort(items, count, sizeof *(items), order)

/* Sorts the items, keeps one of each run of equal ones, and returns how many are left. */
size_t pak_sort_unique(void *items, size_t count, size_t size, pak_order *order);
#define PAK_SORT_UNIQUE(items, count, order) pak_sort_unique(items, count, sizeof *(items), order)

/* These need sorted items, and give `order` an item and then the key. */
size_t pak_count_before(void const *items, size_t count, size_t size, void const *key,
                        pak_order *order);
#define PAK_COUNT_BEFORE(items, count, key, order)                                                 \
    pak_count_before(items, count, sizeof *(items), key, order)

/* Returns the first item that equals the key, or NULL. `equal`, if given, gets how many do. */
void *pak_find(void const *items, size_t count, size_t size, void const *key, pak_order *order,
               size_t *equal);
#define PAK_FIND(items, count, key, order) pak_find(items, count, sizeof *(items), key, order, NULL)
#define PAK_FIND_ALL(items, count, key, order, equal)                                              \
    pak_find(items, count, sizeof *(items), key, order, equal)

/* These compare numbers, or structs that begin with such a number. */
int pak_order_ints(void const *a, void const *b);
int pak_order_int64s(void const *a, void const *b);

#endif
