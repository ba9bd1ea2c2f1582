/* A table whose columns are as wide as their cells. */
#ifndef PAK_RENDER_TABLE_H
#define PAK_RENDER_TABLE_H

#include <stdint.h>
#include <stdio.h>

struct summary_table {
    char const *const *titles; /* ended by NULL; one that starts with '<' is aligned left */
    char **cells;
    size_t count;
};

/* Each fills the next cell, row by row. Users' text is made safe; NAN is shown as "-". */
void summary_table_text(struct summary_table *table, char const *text);
void summary_table_count(struct summary_table *table, int64_t count);
void summary_table_seconds(struct summary_table *table, double seconds);
void summary_table_share(struct summary_table *table, double share);

/* Takes over a text that was allocated. */
void summary_table_take(struct summary_table *table, char *text);

/* Prints it under its heading, unless it has no rows, and frees it. */
void summary_table_finish(struct summary_table *table, char const *heading, FILE *out);

#endif
