/* Saves a rank's files from inside a signal handler. All of it is async-signal-safe. */
#ifndef PAK_OUTPUT_SIGNALS_SIGNAL_SAVE_H
#define PAK_OUTPUT_SIGNALS_SIGNAL_SAVE_H

#include "base/registry.h"
#include "output/modes/helper.h"

/* What a signal handler needs of one output. */
struct pak_signal_target {
    struct pak_rank_files *files;
    struct pak_helper *helper;
    int pid; /* a forked child must leave its parent's files alone */
    struct pak_registry_link link;
};

/* Saves the open events and the rings. Waits for other threads while their writes advance. */
void pak_signal_save(struct pak_signal_target *target, struct pak_caught_signal const *signal);

/* Records that the model's own handler has dealt with the signal, and that the model lives on. */
void pak_signal_note_survived(struct pak_signal_target *target,
                              struct pak_caught_signal const *signal);

#endif
