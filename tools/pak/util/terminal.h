/* Results, for people and for programs. main checks that stdout took them. */
#ifndef PAK_UTIL_TERMINAL_H
#define PAK_UTIL_TERMINAL_H

#include <cJSON.h>
#include <stdio.h>

enum pak_style { PAK_PLAIN, PAK_BOLD, PAK_RED, PAK_GREEN, PAK_YELLOW };

/* The escape sequence; "" unless `out` is a terminal that wants colour. */
char const *pak_style(FILE *out, enum pak_style style);

/* Users' text, on one line: control characters, invalid UTF-8 and characters that reorder
 * text are shown as \xNN. Past `limit` characters (0: none) it ends in "...". */
void pak_print_text(FILE *out, char const *text, size_t limit);

/* Sorted ranks as "0-3,8,16-64:4" (first-last:step). Past `limit` ranges (0: none) it ends
 * in ",...". Repeats are skipped. */
void pak_print_ranks(FILE *out, int const *ranks, size_t count, size_t limit);

/* Prints the document and deletes it. NULL, as pak_json_finish gives, is out of memory. */
void pak_print_json(FILE *out, cJSON *document);

#endif
