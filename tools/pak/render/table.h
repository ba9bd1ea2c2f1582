/* A text table whose columns are as wide as their cells. */
#ifndef PAK_RENDER_TABLE_H
#define PAK_RENDER_TABLE_H

#include "base/compiler.h"
#include "util/terminal.h"

/* A zeroed struct is an empty table. Add the columns, then the cells row by row. */
struct pak_table {
    struct pak_table_column *columns;
    size_t column_count;
    char **cells;
    size_t count;
};

/* A title that starts with '<' is aligned left. */
void pak_table_column(struct pak_table *table, char const *title, int least_width);

struct pak_table pak_table_with(char const *const *titles);
#define PAK_TABLE(...) pak_table_with((char const *const[]){__VA_ARGS__, NULL})

/* Users' text is made safe for a terminal. */
void pak_table_cell(struct pak_table *table, char const *format, ...) PAK_PRINTF(2, 3);

/* With six decimals. NAN is shown as "-". */
void pak_table_seconds(struct pak_table *table, double seconds);

/* Colours the last cell, if `out` shows colours. */
void pak_table_style(struct pak_table *table, FILE *out, enum pak_style style);

/* Prints it, unless it has no rows, with `gap` between the columns, and frees it. */
void pak_table_finish(struct pak_table *table, char const *gap, FILE *out);

#endif
