/* The two ways to parse a row of a trace or open file. */
#ifndef PAK_READ_ROW_PARSER_H
#define PAK_READ_ROW_PARSER_H

#include "read/columns.h"

/* The quick parser may look this far past the NUL that ends its input. */
enum { PAK_READ_SLACK = 16 };

/* Returns the schema of such a file. The parsers need this call first. */
struct pak_schema pak_row_parser_prepare(bool preloaded);

/* Takes only a finished row just as the library writes it, in ASCII and without quotes.
 * Returns the start of the next line, or NULL, having then left the text as it was. */
char *pak_row_parse_quickly(struct pak_columns const *columns, char *text, struct pak_row *row);

bool pak_row_parse(struct pak_columns const *columns, struct pak_cells const *cells,
                   struct pak_row *row, char why[PAK_PROBLEM_BYTES]);

/* Whether a good row has cells or spellings that neither the library nor a torn write makes. */
bool pak_row_is_respelled(struct pak_columns const *columns, struct pak_cells const *cells);

/* Moves the row's texts into the pool, so that it outlives the reader's buffer. */
void pak_row_keep(struct pak_row *row, struct pak_pool *pool);

#endif
