/* The threads that are in pak's own signal handler, with what the signal has interrupted. A look
 * shows them there, and not in the handler. Async-signal-safe. */
#ifndef PAK_OBSERVE_INTERRUPTED_H
#define PAK_OBSERVE_INTERRUPTED_H

#include "observe/registers.h"

/* Lists the calling thread. Returns what to give to pak_interrupted_remove. */
int pak_interrupted_add(ucontext_t const *context);
void pak_interrupted_remove(int entry);

/* Returns false if the thread is not listed. It takes one caller at a time. */
bool pak_interrupted_registers(int tid, struct pak_registers *registers);

#endif
