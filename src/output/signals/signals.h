/* pak's handler for the signals that may end a process. It is installed for as long as there is a
 * target. It saves all targets, and then does what would have happened without pak. */
#ifndef PAK_OUTPUT_SIGNALS_SIGNALS_H
#define PAK_OUTPUT_SIGNALS_SIGNALS_H

#include "output/signals/signal_save.h"

void pak_signals_watch(struct pak_signal_target *target);

/* Returns false if a handler may still be using the target, which must then not be freed. */
bool pak_signals_unwatch(struct pak_signal_target *target);

#endif
