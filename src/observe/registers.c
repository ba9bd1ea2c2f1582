#include "observe/registers.h"

#include "base/compiler.h"
#include "observe/own_memory.h"

#include <errno.h>
#include <string.h>

#if defined(__x86_64__)

enum { RESULT = 0, CALL_NUMBER = 0 };
static int const call_arguments[] = {5, 4, 1, 10, 8, 9};
static unsigned char const call_instruction[] = {0x0F, 0x05};

void pak_registers_from_context(struct pak_registers *registers, ucontext_t const *context)
{
    static int const places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    registers->known = 0;
    for (int i = 0; i <= PAK_PROGRAM_COUNTER; i++)
        pak_registers_set(registers, i, (uintptr_t)context->uc_mcontext.gregs[places[i]]);
}

void pak_registers_undo_call(struct pak_registers *registers)
{
    uintptr_t return_address = 0;
    pak_read_memory(registers->values[PAK_STACK_POINTER], &return_address, sizeof return_address);
    registers->values[PAK_STACK_POINTER] += sizeof return_address;
    registers->values[PAK_PROGRAM_COUNTER] = return_address - 1;
}

#else

enum { RESULT = 0, CALL_NUMBER = 8, LINK_REGISTER = 30 };
static int const call_arguments[] = {0, 1, 2, 3, 4, 5};
static unsigned char const call_instruction[] = {0x01, 0x00, 0x00, 0xD4};

void pak_registers_from_context(struct pak_registers *registers, ucontext_t const *context)
{
    *registers = (struct pak_registers){0};
#if defined(__aarch64__)
    for (int i = 0; i <= LINK_REGISTER; i++)
        pak_registers_set(registers, i, context->uc_mcontext.regs[i]);
    pak_registers_set(registers, PAK_STACK_POINTER, context->uc_mcontext.sp);
    pak_registers_set(registers, PAK_PROGRAM_COUNTER, context->uc_mcontext.pc);
#else
    (void)context;
#endif
}

void pak_registers_undo_call(struct pak_registers *registers)
{
    registers->values[PAK_PROGRAM_COUNTER] = registers->values[LINK_REGISTER] - 1;
}

#endif

static bool is_call_instruction(uintptr_t address)
{
    unsigned char code[sizeof call_instruction];
    return pak_read_memory(address, code, sizeof code) == sizeof code &&
           memcmp(code, call_instruction, sizeof code) == 0;
}

/* The kernel either steps back to restart the call, or has it fail with EINTR. */
bool pak_registers_show_call(struct pak_registers *registers, struct pak_system_call *call)
{
    uintptr_t *const values = registers->values;
    *call = (struct pak_system_call){.number = -1};
    if (!is_call_instruction(values[PAK_PROGRAM_COUNTER]))
        return values[RESULT] == (uintptr_t)-EINTR &&
               is_call_instruction(values[PAK_PROGRAM_COUNTER] - sizeof call_instruction);
    values[PAK_PROGRAM_COUNTER] += sizeof call_instruction;
    call->number = (long)values[CALL_NUMBER];
    for (size_t i = 0; i < PAK_COUNT_OF(call_arguments); i++)
        call->arguments[i] = values[call_arguments[i]];
    return true;
}
