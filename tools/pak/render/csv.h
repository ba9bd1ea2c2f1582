/* The cells of a CSV table, escaped as in a trace. */
#ifndef PAK_RENDER_CSV_H
#define PAK_RENDER_CSV_H

#include "base/nanoseconds.h"
#include "format/escape.h"

#include <stdio.h>

/* `put` is pak_put_cell or pak_put_date_cell. */
void csv_print_cell(FILE *out, char const *text, char *(*put)(char *, char const *, size_t));

/* These two print the comma before the cell too. The cell is empty for PAK_NO_TIME. */
void csv_print_text(FILE *out, char const *text);
void csv_print_seconds(FILE *out, pak_ns_t time);

#endif
