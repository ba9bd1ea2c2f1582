/* Parses the `waits` of a bin of the history. */
#ifndef PAK_READ_WAIT_PARSER_H
#define PAK_READ_WAIT_PARSER_H

#include "read/waits.h"

/* Overwrites the text. False if it is no such list. */
bool pak_parse_waits(char *text, struct pak_read_waits *waits, struct pak_pool *pool);

#endif
