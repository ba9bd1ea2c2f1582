#include "observe/ending.h"

#include "base/lock.h"
#include "base/signal_mask.h"

#include "observe/unwinder.h"
#include "record/clock.h"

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
static enum pak_fault_kind kind_of(siginfo_t const *fault, struct pak_registers const *registers,
                                   uintptr_t stack_top)
{
    uintptr_t const address = (uintptr_t)fault->si_addr;
    uintptr_t const stack_pointer = registers->values[PAK_STACK_POINTER];
    bool const is_on_stack = address + STACK_REACH >= stack_pointer && address < stack_top &&
                             address != registers->values[PAK_PROGRAM_COUNTER];
    switch (fault->si_signo) {
    case SIGFPE:
        return arithmetic_fault(fault->si_code);
    case SIGSEGV:
        return is_on_stack ? PAK_FAULT_STACK_OVERFLOW : PAK_FAULT_BAD_ADDRESS;
    case SIGBUS:
        return PAK_FAULT_BAD_ADDRESS;
    case SIGILL:
        return PAK_FAULT_ILLEGAL_INSTRUCTION;
    default:
        return PAK_FAULT_NONE;
    }
}

void pak_take_ending_stack(struct pak_thread_stack *ending, ucontext_t const *context,
                           siginfo_t const *fault)
{
    *ending = (struct pak_thread_stack){.tid = pak_own_tid(),
                                        .state = PAK_THREAD_ENDING,
                                        .time = pak_clock_now_ns(),
                                        .cpu_time = -1};
    struct pak_registers registers;
    pak_registers_from_context(&registers, context);
    uintptr_t stack_top = registers.values[PAK_STACK_POINTER];

    sigset_t const own = pak_block_all_signals();
    struct pak_unwinder *const unwinder = pak_unwinder_claim();
    if (unwinder) {
        ending->stack = *pak_unwind(unwinder, &registers, PAK_UNWIND_FAULT);
        stack_top = pak_unwinder_stack_top(unwinder);
        pak_unwinder_release(unwinder);
    }
    pak_restore_signals(&own);
    if (fault) {
        ending->fault =
            kind_of(fault, &registers, stack_top + (ending->stack.depth > 1 ? 0 : STACK_REACH));
        ending->fault_address = (uintptr_t)fault->si_addr;
    }
}

void pak_take_exit_stack(struct pak_thread_stack *ending)
{
    ucontext_t context = {0};
    getcontext(&context);
    pak_take_ending_stack(ending, &context, NULL);
}
