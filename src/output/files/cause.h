/* Which signal is ending the rank, while any number of threads enter and leave handlers. It is
 * the first whose handler has not returned: an abort in the model's handler is only its effect.
 * All of this is async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_CAUSE_H
#define PAK_OUTPUT_FILES_CAUSE_H

#include "base/lock.h"
#include "format/comments.h"

struct pak_caught_signal {
    char const *name;
    enum pak_signal_source source;
    uint32_t thread; /* its token */
    bool is_fault;   /* of the interrupted instruction */
    bool is_abort;
    bool is_fatal; /* for certain, as nothing else handles it */
};

/* A signal whose handler has not returned. */
struct pak_suspect {
    struct pak_caught_signal signal;
    pak_ns_t came;
    pak_ns_t held_until;
};

/* Further ones go unlisted, which matters only if all of these return. */
enum { PAK_MAX_SUSPECTS = 64 };

/* All zero is a rank that has had no signal. */
struct pak_cause {
    /* For any thread to read. Without a suspect, this is the last signal that was outlived. */
    _Atomic(char const *) name;
    _Atomic enum pak_signal_source source;
    _Atomic pak_ns_t held_until;
    _Atomic pak_ns_t ended; /* when the signal came; without a suspect, an exit or abort sets it */

    struct pak_lock lock; /* over the rest, and over changes to the signal above */
    struct pak_caught_signal outlived;
    struct pak_suspect suspects[PAK_MAX_SUSPECTS]; /* in order of arrival */
    size_t suspect_count;
};

/* On return the cause is complete, whichever thread has set it, and so fit to be saved. */
void pak_cause_suspect(struct pak_cause *cause, struct pak_caught_signal const *signal,
                       pak_ns_t now);

/* The model lives on after its handler. False if the signal was no suspect. */
bool pak_cause_acquit(struct pak_cause *cause, struct pak_caught_signal const *signal);

/* Whether a signal is being handled that may yet end the process. */
static inline bool pak_cause_is_held(struct pak_cause *cause, pak_ns_t now)
{
    return now < PAK_ACQUIRE(cause->held_until);
}

#endif
