/* Finds the frame pointer of a sleeping thread on x86-64. The kernel shows only the stack pointer
 * and the program counter of such a thread, but a function that was built without optimisation, or
 * has arrays of variable size, can be left only by way of its frame pointer. That points at the
 * saved one, which the return address follows. An array that is not yet filled still holds whole
 * chains of earlier calls, so the machine code before a return address must bear it out.
 * Async-signal-safe. */
#ifndef PAK_OBSERVE_FRAME_POINTER_H
#define PAK_OBSERVE_FRAME_POINTER_H

#include "observe/cursor.h"
#include "observe/deadline.h"

#if defined(__x86_64__)
#define PAK_FINDS_FRAME_POINTERS true
#else
#define PAK_FINDS_FRAME_POINTERS false
#endif

/* Set the first five members, and zero the other. */
struct pak_frame_search {
    struct pak_cursor *cursor;
    struct pak_unwind_source *source;
    struct pak_deadline const *deadline;
    struct pak_code_range function;
    uintptr_t stack_pointer; /* in that function */
    uintptr_t next;
};

/* Call this first. It returns where the prologue puts it, if a return address lies there, or 0. */
uintptr_t pak_frame_pointer_by_prologue(struct pak_frame_search *search);

/* Returns the next place up the stack whose return address is of a call of the function, or 0. */
uintptr_t pak_next_frame_pointer(struct pak_frame_search *search);

/* Returns whether the call before the return address goes through a pointer. */
bool pak_call_is_indirect(struct pak_frame_search *search, uintptr_t return_address);

/* Returns false if the call before the return address cannot have led to the code at `callee`. */
bool pak_call_may_reach(struct pak_frame_search *search, uintptr_t return_address,
                        uintptr_t callee);

#endif
