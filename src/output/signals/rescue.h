/* What an output does inside a signal handler. All of it is async-signal-safe. */
#ifndef PAK_OUTPUT_SIGNALS_RESCUE_H
#define PAK_OUTPUT_SIGNALS_RESCUE_H

#include "output/modes/mode.h"

/* Saves the open events and the rings. Waits for other threads while their writes advance. */
void pak_rescue_save(struct pak_output *output, struct pak_caught_signal const *signal);

/* The model's own handler has dealt with the signal, and the model lives on. */
void pak_rescue_carry_on(struct pak_output *output, struct pak_caught_signal const *signal);

#endif
