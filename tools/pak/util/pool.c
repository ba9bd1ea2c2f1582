#include "util/pool.h"

#include "base/hash.h"

#include "util/memory.h"

#include <stdlib.h>

struct pak_pooled {
    uint64_t hash;
    size_t length;
    _Alignas(uint64_t) char text[];
};

PAK_INLINE struct pak_pooled **find_slot(struct pak_pool const *pool, uint64_t hash,
                                         char const *text, size_t length)
{
    for (uint64_t i = hash;; i++) {
        struct pak_pooled **const slot = &pool->slots[i & (pool->slot_count - 1)];
        if (!*slot || ((*slot)->hash == hash && (*slot)->length == length &&
                       memcmp((*slot)->text, text, length) == 0))
            return slot;
    }
}

static void double_slots(struct pak_pool *pool)
{
    struct pak_pool const old = *pool;
    pool->slot_count = old.slot_count ? 2 * old.slot_count : 64;
    pool->slots = pak_allocate(pool->slot_count, sizeof(struct pak_pooled *));
    for (size_t i = 0; i < old.slot_count; i++) {
        struct pak_pooled *const entry = old.slots[i];
        if (entry)
            *find_slot(pool, entry->hash, entry->text, entry->length) = entry;
    }
    free(old.slots);
}

char const *pak_pool_keep(struct pak_pool *pool, char const *text, size_t length)
{
    static char const empty[] = "";
    if (length == 0)
        return empty;
    if (2 * pool->count >= pool->slot_count)
        double_slots(pool);
    uint64_t const hash = pak_hash_word(pak_hash_bytes(0, text, length), length);
    struct pak_pooled **const slot = find_slot(pool, hash, text, length);
    if (!*slot) {
        *slot = pak_allocate(1, sizeof **slot + length + 1);
        (*slot)->hash = hash;
        (*slot)->length = length;
        memcpy((*slot)->text, text, length);
        pool->count++;
    }
    return (*slot)->text;
}

char const *pak_pool_text(struct pak_pool *pool, char const *text)
{
    return pak_pool_keep(pool, text, strlen(text));
}

char const *pak_pool_take(struct pak_pool *pool, char *text)
{
    char const *const kept = pak_pool_text(pool, text);
    free(text);
    return kept;
}

void const *pak_pool_array(struct pak_pool *pool, void *items, size_t bytes)
{
    void const *const kept = items ? pak_pool_keep(pool, items, bytes) : NULL;
    free(items);
    return kept;
}

void pak_pool_free(struct pak_pool *pool)
{
    for (size_t i = 0; i < pool->slot_count; i++)
        free(pool->slots[i]);
    free(pool->slots);
    *pool = (struct pak_pool){0};
}
