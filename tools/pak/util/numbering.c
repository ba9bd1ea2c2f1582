#include "util/numbering.h"

#include "util/memory.h"

#include <stdlib.h>

/* The key has just been stored word by word, so memcmp's wider loads would have to wait for it. */
static bool are_equal(struct pak_key const *a, struct pak_key const *b)
{
    return a->texts[0] == b->texts[0] && a->texts[1] == b->texts[1] && a->texts[2] == b->texts[2] &&
           a->texts[3] == b->texts[3] && a->numbers[0] == b->numbers[0] &&
           a->numbers[1] == b->numbers[1] && a->numbers[2] == b->numbers[2];
}

PAK_INLINE size_t *find_slot(struct pak_numbering const *numbering, struct pak_key const *key)
{
    uint64_t const mixed =
        (uintptr_t)key->texts[0] + 3 * (uintptr_t)key->texts[1] + 5 * (uintptr_t)key->texts[2] +
        7 * (uintptr_t)key->texts[3] + (uint64_t)key->numbers[0] +
        1000003 * ((uint64_t)key->numbers[1] + 1000003 * (uint64_t)key->numbers[2]);
    for (size_t at = (mixed * UINT64_C(0x9E3779B97F4A7C15)) >> 32;; at++) {
        size_t *const slot = &numbering->slots[at & (numbering->slot_count - 1)];
        if (*slot == 0 || are_equal(&numbering->keys[*slot - 1], key))
            return slot;
    }
}

static void double_slots(struct pak_numbering *numbering)
{
    free(numbering->slots);
    numbering->slot_count = numbering->slot_count ? 2 * numbering->slot_count : 16;
    numbering->slots = pak_allocate(numbering->slot_count, sizeof *numbering->slots);
    for (size_t i = 0; i < numbering->count; i++)
        *find_slot(numbering, &numbering->keys[i]) = i + 1;
}

bool pak_number(struct pak_numbering *numbering, struct pak_key const *key, size_t *number)
{
    if (2 * numbering->count >= numbering->slot_count)
        double_slots(numbering);
    size_t *const slot = find_slot(numbering, key);
    bool const is_new = *slot == 0;
    if (is_new) {
        *PAK_APPEND(numbering->keys, numbering->count) = *key;
        *slot = numbering->count;
    }
    *number = *slot - 1;
    return is_new;
}

size_t pak_number_of(struct pak_numbering const *numbering, struct pak_key const *key)
{
    size_t const slot = numbering->count > 0 ? *find_slot(numbering, key) : 0;
    return slot > 0 ? slot - 1 : numbering->count;
}

void pak_numbering_free(struct pak_numbering *numbering)
{
    free(numbering->keys);
    free(numbering->slots);
    *numbering = (struct pak_numbering){0};
}
