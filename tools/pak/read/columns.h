/* Which cell of a file's rows holds what, and the two ways to parse a row. */
#ifndef PAK_READ_COLUMNS_H
#define PAK_READ_COLUMNS_H

#include "read/csv.h"
#include "read/value.h"

enum { PAK_PROBLEM_BYTES = 240 };

/* The quick parser may look this far past the NUL that ends its input. */
enum { PAK_READ_SLACK = 16 };

struct pak_columns {
    size_t count;
    size_t tstart;   /* the cell that no row leaves empty */
    bool as_written; /* the library's columns come first, in its order and spelling */
    struct pak_row absent;
    struct pak_member const *members[PAK_MAX_CELLS]; /* NULL for a column that we do not know */
};

enum pak_names_match { PAK_NAMES_GOOD, PAK_NAMES_BAD, PAK_NAMES_NONE };

/* NONE if the cells are no column names at all, as those of a title are not. */
enum pak_names_match pak_columns_find(struct pak_columns *columns, struct pak_cells const *names,
                                      bool preloaded, char why[PAK_PROBLEM_BYTES]);

/* Takes only a finished row just as the library writes it, in ASCII and without quotes.
 * Returns the start of the next line, or NULL, having then left the text as it was. */
char *pak_row_parse_quickly(struct pak_columns const *columns, char *text, struct pak_row *row);

bool pak_row_parse(struct pak_columns const *columns, struct pak_cells const *cells,
                   struct pak_row *row, char why[PAK_PROBLEM_BYTES]);

/* Whether a good row has cells or spellings that neither the library nor a torn write makes. */
bool pak_row_is_respelled(struct pak_columns const *columns, struct pak_cells const *cells);

#endif
