/* Comparing and composing texts. */
#ifndef PAK_UTIL_TEXT_H
#define PAK_UTIL_TEXT_H

#include "base/compiler.h"
#include "base/prefix.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Returns the plural ending for a noun with that count. */
static inline char const *pak_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* The length of the UTF-8 character at `text`, which a NUL ends; 0 if it is invalid. */
size_t pak_character_length(char const *text);

/* Lengthens an allocated text, which may be NULL. */
void pak_append(char **text, char const *format, ...) PAK_PRINTF(2, 3);

/* A piece of a sentence. It lasts as long as the program, and equal ones are kept once. */
char const *pak_phrase(char const *format, ...) PAK_PRINTF(1, 2);

/* A phrase with the figure to three digits, or as a whole number if that has more. */
char const *pak_rounded(double figure);

/* A stream into memory. pak_text_end gives what was written, to be freed. */
struct pak_text_stream {
    FILE *out;
    char *text;
    size_t length;
};

FILE *pak_text_begin(struct pak_text_stream *stream);
char *pak_text_end(struct pak_text_stream *stream);
char const *pak_text_end_as_phrase(struct pak_text_stream *stream);

#endif
