/* The changes that turn one text of comment lines into a later one, as a comment's value. They are
 * short, since from one interval to the next mostly the last digits of some numbers differ. */
#ifndef PAK_FORMAT_CHANGES_H
#define PAK_FORMAT_CHANGES_H

#include <stddef.h>

/* Whole lines. */
struct pak_lines {
    char const *at;
    char const *end;
};

/* Returns NULL if the changes do not fit before `limit`, or the numbers of lines differ.
 * The old text begins at `start`, and the new one has the same up to `old.at`. */
char *pak_put_changes(char *out, char const *limit, char const *start, struct pak_lines old,
                      struct pak_lines new);

#endif
