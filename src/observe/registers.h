/* A thread's registers, numbered as in DWARF. All that depends on the processor, but for
 * frame_pointer.h, is here. Async-signal-safe. */
#ifndef PAK_OBSERVE_REGISTERS_H
#define PAK_OBSERVE_REGISTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
enum { PAK_FRAME_POINTER = 6, PAK_STACK_POINTER = 7, PAK_PROGRAM_COUNTER = 16 };
#else
enum { PAK_FRAME_POINTER = 29, PAK_STACK_POINTER = 31, PAK_PROGRAM_COUNTER = 32 };
#endif

struct pak_registers {
    uint64_t known; /* a bit for each */
    uintptr_t values[PAK_PROGRAM_COUNTER + 1];
};

static inline void pak_registers_set(struct pak_registers *registers, int number, uintptr_t value)
{
    registers->known |= UINT64_C(1) << number;
    registers->values[number] = value;
}

/* On other processors than x86-64 and AArch64 none becomes known. */
void pak_registers_from_context(struct pak_registers *registers, ucontext_t const *context);

/* Returns how far that address is above the end of the thread's alternate signal stack, or SIZE_MAX
 * if it is not on that stack. */
static inline size_t pak_alternate_stack_room(ucontext_t const *context, uintptr_t address)
{
    uintptr_t const room = address - (uintptr_t)context->uc_stack.ss_sp;
    return room < context->uc_stack.ss_size ? room : SIZE_MAX;
}

/* Undoes a call whose target has not run a single instruction. The program counter is then within
 * the calling instruction. */
void pak_registers_undo_call(struct pak_registers *registers);

struct pak_system_call {
    long number; /* negative if unknown */
    uintptr_t arguments[6];
};

/* Returns whether the signal that gave these registers has interrupted a system call. If so it
 * describes the call, and leaves the program counter after it. */
bool pak_registers_show_call(struct pak_registers *registers, struct pak_system_call *call);

#endif
