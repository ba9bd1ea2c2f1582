/* The cause of a rank's end: which signal the files are to name, while any number of threads enter
 * and leave signal handlers. It is the first signal whose handler has not returned, since a later
 * one, such as an abort in the model's handler, is only its effect. Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_CAUSE_H
#define PAK_OUTPUT_FILES_CAUSE_H

#include "base/lock.h"
#include "format/comments.h"
#include "observe/ending.h"

struct pak_caught_signal {
    char const *name;
    enum pak_signal_source source;
    uint32_t thread; /* its token */
    bool is_fault;   /* raised by the interrupted instruction */
    bool is_abort;
    bool is_fatal; /* for certain, as nothing else handles it */
                   /* These two last only as long as the handler, and may be NULL. */
    siginfo_t const *info;
    ucontext_t const *context; /* NULL also if stacks are not wanted */
};

/* A signal whose handler has not returned. */
struct pak_active_signal {
    struct pak_caught_signal signal;
    pak_ns_t arrived;
    pak_ns_t expires;              /* from then on its handler is taken to have jumped away */
    struct pak_thread_stack stack; /* without a tid if there is none */
};

/* Further ones are not listed, which matters only if all of these handlers return. */
enum { PAK_MAX_ACTIVE_SIGNALS = 64 };

/* All zero is a rank that has had no signal. */
struct pak_cause {
    /* Any thread may read these. They are of the first active signal, or if there is none, of the
     * last that the model survived. */
    _Atomic(char const *) name;
    _Atomic enum pak_signal_source source;
    _Atomic pak_ns_t active_until; /* when the last active signal expires */
    _Atomic pak_ns_t ended;        /* when the signal arrived, or else an exit or abort began */

    atomic_bool has_had_stack;

    struct pak_lock lock; /* over the rest, and over changes to the signal above */
    struct pak_caught_signal survived;
    struct pak_thread_stack exit_stack;
    struct pak_active_signal active[PAK_MAX_ACTIVE_SIGNALS]; /* in order of arrival */
    size_t active_count;
};

/* On return the cause is complete, whichever thread has set it, and so fit to be saved. It has the
 * stack of a fault or an abort. */
void pak_cause_enter_handler(struct pak_cause *cause, struct pak_caught_signal const *signal,
                             pak_ns_t now);

/* Notes that the model lives on after its handler. Returns false if the signal was not listed. */
bool pak_cause_leave_handler(struct pak_cause *cause, struct pak_caught_signal const *signal);

/* Takes the stack of the caller, who is exiting or has called MPI_Abort. */
void pak_cause_take_exit_stack(struct pak_cause *cause);

/* Copies the stack of the first active signal or of the exit, whichever is later, if there is one.
 */
bool pak_cause_read_stack(struct pak_cause *cause, struct pak_thread_stack *stack);

/* Returns whether a signal is being handled that may yet end the process. */
static inline bool pak_cause_is_active(struct pak_cause *cause, pak_ns_t now)
{
    return now < PAK_ACQUIRE(cause->active_until);
}

#endif
