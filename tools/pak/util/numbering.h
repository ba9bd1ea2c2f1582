/* Numbers distinct keys 0, 1, ... as they first appear, for use as indexes into arrays. */
#ifndef PAK_UTIL_NUMBERING_H
#define PAK_UTIL_NUMBERING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The texts are pooled, and so compared by address. */
struct pak_key {
    char const *texts[4];
    int64_t numbers[3];
};

/* A zeroed struct is an empty numbering. */
struct pak_numbering {
    struct pak_key *keys; /* by number */
    size_t count;
    size_t *slots; /* a hash table of numbers plus 1 */
    size_t slot_count;
};

/* Sets `*number`, and returns whether the key is new. */
bool pak_number(struct pak_numbering *numbering, struct pak_key const *key, size_t *number);

/* Gives `count` for a key that has no number. */
size_t pak_number_of(struct pak_numbering const *numbering, struct pak_key const *key);

void pak_numbering_free(struct pak_numbering *numbering);

#endif
