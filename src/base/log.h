/* The library's messages, which go to stderr. */
#ifndef PAK_BASE_LOG_H
#define PAK_BASE_LOG_H

#include "base/compiler.h"

#include <signal.h>

/* Writes "pak: rank N: message" as one line in one write, so that ranks do not
 * interleave. A negative rank is left out. Keeps errno. Not async-signal-safe. */
void pak_log(int rank, char const *format, ...) PAK_PRINTF(2, 3);

/* Does the same for a list of texts that ends in NULL. Async-signal-safe. */
void pak_log_texts(int rank, char const *const *texts);

struct pak_saved_signal_state {
    sigset_t mask;
    sigset_t already_pending;
};

/* A write to a closed pipe or past the file size limit raises SIGPIPE or SIGXFSZ, which would kill
 * the model. Between these two calls such a write only fails. */
void pak_write_signals_block(struct pak_saved_signal_state *saved);
void pak_write_signals_restore(struct pak_saved_signal_state const *saved);

#endif
