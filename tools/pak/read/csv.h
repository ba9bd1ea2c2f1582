/* Records and cells, as RFC 4180 has them and as spreadsheets write them. */
#ifndef PAK_READ_CSV_H
#define PAK_READ_CSV_H

#include <stdbool.h>
#include <stddef.h>

enum { PAK_MAX_CELLS = 256 };

struct pak_dialect {
    char delimiter;
    bool crlf;   /* also within cells */
    bool padded; /* blanks around cells mean nothing */
};

struct pak_cells {
    size_t count; /* those past PAK_MAX_CELLS are dropped */
    char *cell[PAK_MAX_CELLS];
};

/* The line feed that ends the record at `text`, or NULL if none does before `end`.
 * `*lines` is how many lines the record has. */
char *pak_csv_record_end(char *text, char const *end, char delimiter, size_t *lines);

/* Cuts a record that a NUL ends into unquoted cells, in place. False if a quote is not closed
 * or is followed by more text. */
bool pak_csv_split(char *record, struct pak_dialect dialect, struct pak_cells *cells);

#endif
