#include "observe/ending.h"

#include "base/lock.h"
#include "observe/own_memory.h"
#include "observe/python.h"
#include "observe/unwinder.h"
#include "record/clock.h"

#include <string.h>

/* How far from the stack pointer a function may touch its stack without having moved that. */
enum { STACK_REACH = 64 * 1024 };

static enum pak_fault_kind arithmetic_fault(int code)
{
    static enum pak_fault_kind const kinds[] = {
        [FPE_INTDIV] = PAK_FAULT_INTEGER_DIVISION, [FPE_INTOVF] = PAK_FAULT_OVERFLOW,
        [FPE_FLTDIV] = PAK_FAULT_DIVISION_BY_ZERO, [FPE_FLTOVF] = PAK_FAULT_OVERFLOW,
        [FPE_FLTUND] = PAK_FAULT_UNDERFLOW,        [FPE_FLTRES] = PAK_FAULT_INEXACT,
        [FPE_FLTINV] = PAK_FAULT_INVALID_OPERATION};
    return (size_t)code < PAK_COUNT_OF(kinds) ? kinds[code] : PAK_FAULT_NONE;
}

/* All between the stack pointer and the outermost frame ought to be stack. A large array takes the
 * stack pointer far past the stack's end, so an overflow may strike anywhere in there. */
static bool is_stack_overflow(uintptr_t address, ucontext_t const *context,
                              struct pak_registers const *registers, uintptr_t stack_top)
{
    uintptr_t const stack_pointer = registers->values[PAK_STACK_POINTER];
    char byte = 0;
    if (pak_alternate_stack_room(context, stack_pointer) != SIZE_MAX)
        stack_top = stack_pointer; /* The outer frames are on another stack. */
    if (pak_read_memory(stack_pointer, &byte, sizeof byte) == 0 &&
        stack_top < stack_pointer + STACK_REACH)
        stack_top = stack_pointer + STACK_REACH;
    return address + STACK_REACH >= stack_pointer && address < stack_top &&
           address != registers->values[PAK_PROGRAM_COUNTER];
}

static enum pak_fault_kind kind_of(siginfo_t const *fault)
{
    if (fault->si_signo == SIGFPE)
        return arithmetic_fault(fault->si_code);
    if (fault->si_signo == SIGSEGV || fault->si_signo == SIGBUS)
        return PAK_FAULT_BAD_ADDRESS;
    return fault->si_signo == SIGILL ? PAK_FAULT_ILLEGAL_INSTRUCTION : PAK_FAULT_NONE;
}

void pak_take_ending_stack(struct pak_thread_stack *ending, ucontext_t const *context,
                           siginfo_t const *fault)
{
    memset(ending, 0, sizeof *ending);
    ending->tid = pak_own_tid();
    ending->state = PAK_THREAD_ENDING;
    ending->time = pak_clock_now_ns();
    ending->cpu_time = -1;
    struct pak_registers registers;
    pak_registers_from_context(&registers, context);
    uintptr_t stack_top = registers.values[PAK_STACK_POINTER];

    bool const has_room =
        pak_alternate_stack_room(context, (uintptr_t)&registers) >= PAK_ROOM_TO_UNWIND;
    struct pak_unwinder *const unwinder = has_room ? pak_unwinder_claim(PAK_UNWIND_FAULT) : NULL;
    if (unwinder) {
        ending->stack = *pak_unwind(unwinder, &registers, PAK_UNWIND_FAULT);
        stack_top = pak_unwinder_stack_top(unwinder);
        pak_unwinder_release(unwinder);
        pak_python_add_frames(&ending->stack, ending->tid);
    }
    if (!fault)
        return;
    ending->fault = kind_of(fault);
    ending->fault_address = (uintptr_t)fault->si_addr;
    /* The processor gives none for an address that no memory could have. */
    ending->has_fault_address = fault->si_code != SI_KERNEL;
    if (fault->si_signo == SIGSEGV &&
        is_stack_overflow(ending->fault_address, context, &registers, stack_top))
        ending->fault = PAK_FAULT_STACK_OVERFLOW;
}
