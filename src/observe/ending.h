/* The stack of a thread that is ending the process, by a fault, an abort or an exit. */
#ifndef PAK_OBSERVE_ENDING_H
#define PAK_OBSERVE_ENDING_H

#include "record/native_stack.h"

#include <signal.h>
#include <ucontext.h>

/* `fault` is NULL unless the interrupted instruction has raised the signal. Async-signal-safe. */
void pak_take_ending_stack(struct pak_thread_stack *ending, ucontext_t const *context,
                           siginfo_t const *fault);

/* Takes the caller's own stack. */
void pak_take_exit_stack(struct pak_thread_stack *ending);

#endif
