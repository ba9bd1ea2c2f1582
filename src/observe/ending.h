/* The stack of a thread that is ending the process, by a fault, an abort or an exit. Signals must
 * be blocked. Async-signal-safe. */
#ifndef PAK_OBSERVE_ENDING_H
#define PAK_OBSERVE_ENDING_H

#include "record/native_stack.h"

#include <signal.h>
#include <ucontext.h>

/* `fault` is NULL unless the interrupted instruction has raised the signal. */
void pak_take_ending_stack(struct pak_thread_stack *ending, ucontext_t const *context,
                           siginfo_t const *fault);

#endif
