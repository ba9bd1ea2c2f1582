#include "analysis/balance/index.h"

#include "util/memory.h"

#include <stdbool.h>
#include <stdlib.h>

static bool is_same(struct summary_key const *a, struct summary_key const *b)
{
    return a->name == b->name && a->component == b->component && a->grid == b->grid &&
           a->type == b->type && a->put_idx == b->put_idx;
}

static size_t *find_slot(struct summary_index const *index, struct summary_key const *key)
{
    uint64_t const mixed = (uintptr_t)key->name + 3 * (uintptr_t)key->component +
                           5 * (uintptr_t)key->grid + (uint64_t)key->type +
                           11 * (uint64_t)key->put_idx;
    for (size_t at = (mixed * UINT64_C(0x9E3779B97F4A7C15)) >> 32;; at++) {
        size_t *const slot = &index->slots[at & (index->slot_count - 1)];
        if (*slot == 0 || is_same(&index->keys[*slot - 1], key))
            return slot;
    }
}

static void grow(struct summary_index *index)
{
    free(index->slots);
    index->slot_count = index->slot_count ? 2 * index->slot_count : 64;
    index->slots = pak_allocate(index->slot_count, sizeof *index->slots);
    for (size_t i = 0; i < index->count; i++)
        *find_slot(index, &index->keys[i]) = i + 1;
}

size_t summary_index_number(struct summary_index *index, struct summary_key const *key)
{
    if (2 * index->count >= index->slot_count)
        grow(index);
    size_t *const slot = find_slot(index, key);
    if (*slot == 0) {
        *PAK_APPEND(index->keys, index->count) = *key;
        *slot = index->count;
    }
    return *slot - 1;
}

void summary_index_free(struct summary_index *index)
{
    free(index->keys);
    free(index->slots);
}
