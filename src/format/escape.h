/* Escapes users' text, so that no reader takes it for anything else. Each writer replaces invalid
 * UTF-8 and needs PAK_CELL_BYTES(length) of room. */
#ifndef PAK_FORMAT_ESCAPE_H
#define PAK_FORMAT_ESCAPE_H

#include <stddef.h>

char *pak_put_utf8(char *out, char const *text, size_t length);

/* A CSV cell that neither a comment-skipping reader nor a spreadsheet misreads. */
char *pak_put_cell(char *out, char const *text, size_t length);

/* The same, except that a date with a negative year is left as it is. */
char *pak_put_date_cell(char *out, char const *text, size_t length);

/* The value of a comment: one word on one line, and one cell to a spreadsheet. */
char *pak_put_value(char *out, char const *text, size_t length);

/* Part of a file name: only A-Za-z0-9._- and at most `limit` bytes. */
char *pak_put_file_word(char *out, char const *text, size_t limit);

#endif
