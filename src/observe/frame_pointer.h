/* Finds the frame pointer of a sleeping thread on x86-64. The kernel shows only the stack pointer
 * and the program counter of such a thread, but a function that was built without optimisation, or
 * has arrays of variable size, can be left only by way of its frame pointer. That points at the
 * saved one, which the return address follows. A frame may hold stale return addresses too, so one
 * counts only if the call before it can have led to this function. Async-signal-safe. */
#ifndef PAK_OBSERVE_FRAME_POINTER_H
#define PAK_OBSERVE_FRAME_POINTER_H

#include "observe/mappings.h"

/* Set the first four members, and zero the others. */
struct pak_frame_search {
    struct pak_mappings *mappings;
    struct pak_memory_cache *memory;
    uintptr_t function;      /* its first instruction */
    uintptr_t stack_pointer; /* in that function */
    int pass;
    uintptr_t lowest;
    uintptr_t next;
};

/* Returns the likeliest value that it has not returned yet, or 0. */
uintptr_t pak_next_frame_pointer(struct pak_frame_search *search);

#endif
