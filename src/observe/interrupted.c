#include "observe/interrupted.h"

#include "base/lock.h"
#include "observe/own_memory.h"

enum { MAX_LISTED = 64 };

static struct {
    atomic_int tid;
    _Atomic uintptr_t context;
} listed[MAX_LISTED];

int pak_interrupted_add(ucontext_t const *context)
{
    int const tid = pak_own_tid();
    int entry = 0;
    while (entry < MAX_LISTED &&
           !atomic_compare_exchange_strong(&listed[entry].tid, &(int){0}, tid))
        entry++;
    if (entry < MAX_LISTED)
        atomic_store(&listed[entry].context, (uintptr_t)context);
    return entry;
}

void pak_interrupted_remove(int entry)
{
    if (entry == MAX_LISTED)
        return;
    atomic_store(&listed[entry].context, 0);
    atomic_store(&listed[entry].tid, 0);
}

/* The thread may leave its handler meanwhile. */
bool pak_interrupted_registers(int tid, struct pak_registers *registers)
{
    static ucontext_t copy;
    size_t const bytes = offsetof(ucontext_t, uc_mcontext) + sizeof copy.uc_mcontext;
    for (int i = 0; i < MAX_LISTED; i++) {
        uintptr_t const context =
            atomic_load(&listed[i].tid) == tid ? atomic_load(&listed[i].context) : 0;
        if (context && pak_read_memory(context, &copy, bytes) == bytes &&
            atomic_load(&listed[i].context) == context) {
            pak_registers_from_context(registers, &copy);
            return true;
        }
    }
    return false;
}
