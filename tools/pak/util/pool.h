/* Pieces of a file's text, and a pool that keeps one copy of each. */
#ifndef PAK_UTIL_POOL_H
#define PAK_UTIL_POOL_H

#include <stddef.h>

/* Unescaped, never NULL, and ended by a NUL. */
struct pak_text {
    char const *text;
    size_t length;
};

/* The length of the UTF-8 character at `text`, which a NUL ends; 0 if it is invalid. */
size_t pak_character_length(char const *text);

/* All zero is an empty pool. */
struct pak_pool {
    struct pak_pooled **slots;
    size_t slot_count;
    size_t count;
};

/* Equal texts give the same pointer, which lasts until the pool is freed. It is aligned
 * for integers and pointers, so an array without padding can be kept too. */
char const *pak_pool_keep(struct pak_pool *pool, char const *text, size_t length);
void pak_pool_free(struct pak_pool *pool);

#endif
