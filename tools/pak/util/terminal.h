/* Text for a terminal: colours, and users' text made harmless. */
#ifndef PAK_UTIL_TERMINAL_H
#define PAK_UTIL_TERMINAL_H

#include <stdio.h>

enum pak_style { PAK_PLAIN, PAK_BOLD, PAK_RED, PAK_GREEN, PAK_YELLOW };

/* The escape sequence; "" unless `out` is a terminal that wants colour. */
char const *pak_style(FILE *out, enum pak_style style);

/* Users' text, on one line: control characters, invalid UTF-8 and characters that reorder
 * text are shown as \xNN. Past `limit` characters (0: none) it ends in "...". */
void pak_print_text(FILE *out, char const *text, size_t limit);

/* Returns what pak_print_text would print, as a pak_phrase. */
char const *pak_safe_text(char const *text, size_t limit);

#endif
