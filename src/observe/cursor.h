/* Steps from a frame to its caller, with libunwind. That gets all registers, memory and unwind
 * tables from us, as it would for another process. So it can start from any thread's registers,
 * never faults, and never enters the dynamic loader or malloc. */
#ifndef PAK_OBSERVE_CURSOR_H
#define PAK_OBSERVE_CURSOR_H

#include "observe/mappings.h"
#include "observe/registers.h"

/* What libunwind reads. */
struct pak_unwind_source {
    struct pak_registers registers;
    bool lacked_frame_pointer; /* it has asked for that, and it is not known */
    struct pak_memory_cache memory;
    struct pak_mappings mappings;
};

struct pak_cursor;

/* Returns NULL if libunwind is missing. It takes one caller at a time. A cursor is never freed. */
struct pak_cursor *pak_cursor_new(struct pak_unwind_source *source);

/* The rest is async-signal-safe, while signals are blocked. */

/* Puts the cursor on the frame that the source's registers describe. */
bool pak_cursor_start(struct pak_cursor *cursor);

enum pak_cursor_move {
    PAK_CURSOR_FAILED,
    PAK_CURSOR_AT_END,
    PAK_CURSOR_TO_CALLER,
    PAK_CURSOR_TO_INTERRUPTED
};

/* Sets the last two only if there is such a frame. */
enum pak_cursor_move pak_cursor_step(struct pak_cursor *cursor, uintptr_t *program_counter,
                                     uintptr_t *stack_pointer);

struct pak_code_range {
    uintptr_t begin;
    uintptr_t end;
};

/* Returns the function that holds the address, or zeros. */
struct pak_code_range pak_cursor_function_at(struct pak_cursor *cursor, uintptr_t address);

/* Call it when the mappings have changed. */
void pak_cursor_forget_code(struct pak_cursor *cursor);

#endif
