/* Pieces of a file's text, and a pool that keeps one copy of each. */
#ifndef PAK_UTIL_POOL_H
#define PAK_UTIL_POOL_H

#include <stddef.h>

/* The text is unescaped, never NULL, and ended by a NUL. */
struct pak_text {
    char const *text;
    size_t length;
};

/* A zeroed struct is an empty pool. */
struct pak_pool {
    struct pak_pooled **slots;
    size_t slot_count;
    size_t count;
};

/* Equal texts give the same pointer, which lasts until the pool is freed. It is aligned
 * for integers and pointers, so an array without padding can be kept too. */
char const *pak_pool_keep(struct pak_pool *pool, char const *text, size_t length);
char const *pak_pool_text(struct pak_pool *pool, char const *text);

/* Returns a pooled copy of the text and frees the original. */
char const *pak_pool_take(struct pak_pool *pool, char *text);

/* Returns a pooled copy of the items and frees the original. Returns NULL for NULL. */
void const *pak_pool_array(struct pak_pool *pool, void *items, size_t bytes);

void pak_pool_free(struct pak_pool *pool);

#endif
