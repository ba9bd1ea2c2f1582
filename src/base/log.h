/* Messages on stderr. */
#ifndef PAK_BASE_LOG_H
#define PAK_BASE_LOG_H

#include "base/compiler.h"

#include <signal.h>

/* Writes "pak: rank N: message" as one line in one write, so that ranks do not
 * interleave. A negative rank is left out. Keeps errno. Not for signal handlers. */
void pak_log(int rank, char const *format, ...) PAK_PRINTF(2, 3);

/* The same for a list of texts that ends in NULL. Async-signal-safe. */
void pak_log_texts(int rank, char const *const *texts);

/* A write to a closed pipe or past the file size limit raises a fatal signal.
 * Between these calls it only fails. */
struct pak_write_shield {
    sigset_t mask;
    sigset_t already_pending;
};

void pak_write_shield_raise(struct pak_write_shield *shield);
void pak_write_shield_lower(struct pak_write_shield const *shield);

#endif
