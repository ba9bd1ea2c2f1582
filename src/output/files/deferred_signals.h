/* The signals that a thread has put off because they arrived while it was writing. Each has been
 * sent again, and stays blocked until the thread unlocks the files. Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_DEFERRED_SIGNALS_H
#define PAK_OUTPUT_FILES_DEFERRED_SIGNALS_H

/* Notes a standard signal that the calling handler leaves blocked. */
void pak_deferred_signals_add(int number);

/* Unblocks the calling thread's deferred signals, so that their handlers run now. */
void pak_deferred_signals_deliver(void);

#endif
