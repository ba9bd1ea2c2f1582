/* Maps the columns of a CSV file, by their names, to the members of a struct. */
#ifndef PAK_READ_COLUMNS_H
#define PAK_READ_COLUMNS_H

#include "read/csv.h"
#include "read/value.h"

enum { PAK_PROBLEM_BYTES = 240 };

/* How far times may disagree once a spreadsheet has rounded them to two decimals. */
#define PAK_ROUNDING (20 * PAK_MILLISECOND)

/* The columns of one kind of file, and the members of the struct that they are read into. */
struct pak_schema {
    struct pak_member const *members;
    size_t count;
    size_t tstart;   /* the member that no row leaves empty */
    size_t optional; /* a file need not have the columns of this many members at the end */
};

struct pak_columns {
    size_t count;
    size_t tstart;   /* the cell that no row leaves empty */
    bool as_written; /* the library's columns come first, in its order and spelling */
    struct pak_member const *members[PAK_MAX_CELLS]; /* NULL for a column that we do not know */
};

enum pak_names_match { PAK_NAMES_GOOD, PAK_NAMES_BAD, PAK_NAMES_NONE };

/* Returns PAK_NAMES_NONE if the cells are not column names at all, as in a title line. */
enum pak_names_match pak_columns_find(struct pak_columns *columns, struct pak_cells const *names,
                                      struct pak_schema schema, char why[PAK_PROBLEM_BYTES]);

/* The columns of a row as the library writes it, whatever has been done to its file's. */
struct pak_columns pak_columns_as_written(struct pak_schema schema);

/* Reads the cells into the members of `object`. A member that cannot be read keeps its value. */
bool pak_columns_parse(struct pak_columns const *columns, struct pak_cells const *cells,
                       void *object, char why[PAK_PROBLEM_BYTES]);

#endif
