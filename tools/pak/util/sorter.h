/* Sorts any number of equal-sized items in bounded memory: add them all, then take them all.
 * What does not fit goes to a nameless file in $TMPDIR. If that fails, the program ends with a
 * message and status 2, as it does without memory. */
#ifndef PAK_UTIL_SORTER_H
#define PAK_UTIL_SORTER_H

#include "util/sort.h"

#include <stddef.h>

struct pak_sorter;

struct pak_sorter *pak_sorter_new(size_t item_size, pak_order *order);
void pak_sorter_add(struct pak_sorter *sorter, void const *item);

/* The least item, or NULL. It lasts until pak_sorter_pop. */
void const *pak_sorter_peek(struct pak_sorter *sorter);
void pak_sorter_pop(struct pak_sorter *sorter);

void pak_sorter_free(struct pak_sorter *sorter);

#endif
