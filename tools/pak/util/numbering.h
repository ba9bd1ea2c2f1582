/* Numbers distinct keys 0, 1, ... as they first appear. */
#ifndef PAK_UTIL_NUMBERING_H
#define PAK_UTIL_NUMBERING_H

#include <stddef.h>
#include <stdint.h>

/* The texts are pooled, and so compared by address. */
struct export_key {
    char const *texts[3];
    int64_t numbers[3];
};

/* All zero is an empty one. */
struct export_numbering {
    void *tree;
    size_t count;
};

/* A new key gets the number that `count` had before. */
size_t export_number(struct export_numbering *numbering, struct export_key key);
/* Gives `count` for a key that has no number. */
size_t export_number_of(struct export_numbering const *numbering, struct export_key key);
void export_numbering_free(struct export_numbering *numbering);

#endif
