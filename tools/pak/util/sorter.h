/* Sorts any number of equal-sized items in bounded memory: add them all, then take them all.
 * What does not fit goes to a nameless file in $TMPDIR. If that fails, the program ends with a
 * message and status 2, as it does without memory. */
#ifndef PAK_UTIL_SORTER_H
#define PAK_UTIL_SORTER_H

#include <stddef.h>

#define EXPORT_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* In a sorted array, the index of the first item that is not less than the key; `order` gets the
 * item first. */
size_t export_lower_bound(void const *key, void const *items, size_t count, size_t item_size,
                          int (*order)(void const *, void const *));

struct export_sorter;

struct export_sorter *export_sorter_new(size_t item_size, int (*order)(void const *, void const *));
void export_sorter_add(struct export_sorter *sorter, void const *item);

/* The least item, or NULL. It lasts until export_sorter_pop. */
void const *export_sorter_peek(struct export_sorter *sorter);
void export_sorter_pop(struct export_sorter *sorter);

void export_sorter_free(struct export_sorter *sorter);

#endif
