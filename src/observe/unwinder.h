/* Turns registers into a stack. An unwinder has all the memory that this needs, since a signal
 * handler has no heap and may have little stack. The process keeps a few, which threads claim. */
#ifndef PAK_OBSERVE_UNWINDER_H
#define PAK_OBSERVE_UNWINDER_H

#include "observe/deadline.h"
#include "observe/registers.h"
#include "record/native_stack.h"

/* Makes sure that so many threads can unwind at once, as far as there is memory. */
void pak_unwinders_provide(int count);

/* The rest is async-signal-safe. Says what keeps stacks from being whole in this process. */
enum pak_stack_lack pak_unwinders_lack(void);

/* A handler on an alternate stack takes no stack unless it has so many bytes left. */
enum { PAK_ROOM_TO_UNWIND = 3584 };

struct pak_unwinder;

enum pak_unwind_purpose {
    PAK_UNWIND_SAMPLE, /* which must stay cheap, even if it is then cut short */
    PAK_UNWIND_LOOK,
    PAK_UNWIND_FAULT /* where the program counter may be wild */
};

/* Returns NULL if none comes free soon, or for a sample at once. Signals must be blocked until it
 * is released. */
struct pak_unwinder *pak_unwinder_claim(enum pak_unwind_purpose purpose);
void pak_unwinder_release(struct pak_unwinder *unwinder);

/* The result lasts until the unwinder is used again. */
struct pak_stack const *pak_unwind(struct pak_unwinder *unwinder,
                                   struct pak_registers const *registers,
                                   enum pak_unwind_purpose purpose);

/* Does the same for a thread whose frame pointer may be unknown, and seeks that until the deadline.
 */
struct pak_stack const *pak_unwind_from_outside(struct pak_unwinder *unwinder,
                                                struct pak_registers const *registers,
                                                struct pak_deadline const *deadline);

/* These are about the last stack. The first gives the offset at which a frame's function starts,
 * or 0. The second gives the stack pointer of the outermost frame, or without frames its own. */
uint64_t pak_unwinder_function_of(struct pak_unwinder *unwinder, int frame);
uintptr_t pak_unwinder_stack_top(struct pak_unwinder const *unwinder);

#endif
