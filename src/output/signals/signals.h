/* Catches the fatal signals for as long as any output watches them, and then does what
 * would have happened without us. */
#ifndef PAK_OUTPUT_SIGNALS_SIGNALS_H
#define PAK_OUTPUT_SIGNALS_SIGNALS_H

#include "output/modes/mode.h"

void pak_signals_watch(struct pak_output *output);

/* False if a handler may still be using the output. */
bool pak_signals_unwatch(struct pak_output *output);

/* To be called by each thread that has released an output's lock. */
void pak_signals_deliver_deferred(void);

#endif
