/* Tells which strings can never change, so that their address alone identifies them. */
#ifndef PAK_RECORD_LITERALS_H
#define PAK_RECORD_LITERALS_H

#include <stdbool.h>

/* Only the first call counts. */
void pak_literals_init(void);

/* True in the program's own read-only segments. A shared library's do not count, since
 * another may be loaded in its place. */
bool pak_is_literal(char const *text);

#endif
