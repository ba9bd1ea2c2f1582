/* Messages on stderr, and the exit statuses. */
#ifndef PAK_UTIL_MESSAGE_H
#define PAK_UTIL_MESSAGE_H

#include "base/compiler.h"

enum { PAK_EXIT_FINE = 0, PAK_EXIT_FINDING = 1, PAK_EXIT_ERROR = 2 };

/* "pak: ...\n" on stderr, made safe for a terminal. */
void pak_message(char const *format, ...) PAK_PRINTF(1, 2);

#endif
