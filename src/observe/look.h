/* A look takes the stack and state of every thread. A sleeping thread is read from outside, and
 * never disturbed; a busy one is asked through its CPU timer. The process keeps only the latest
 * look, with how much has stayed the same since the standstill's first. Async-signal-safe. */
#ifndef PAK_OBSERVE_LOOK_H
#define PAK_OBSERVE_LOOK_H

#include "record/native_stack.h"
#include "record/recorder.h"

struct pak_look_request {
    struct pak_recorder *recorder; /* knows which threads are in MPI; may be NULL */
    bool starts_standstill;
    pak_ns_t patience;      /* for busy threads to answer, and for searches on sleepers' stacks */
    _Atomic uint32_t *bell; /* as in a struct pak_deadline */
    uint32_t quiet_bell;
};

/* Returns false if another look is in the way. */
bool pak_look_take(struct pak_look_request const *request);

bool pak_look_read(struct pak_look *look);

/* Reads the next thread of the latest look. `*position` is 0 for the first. */
bool pak_look_read_thread(int *position, struct pak_thread_stack *stack);

#endif
