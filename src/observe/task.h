/* What the kernel says of one of this process's threads. Async-signal-safe. */
#ifndef PAK_OBSERVE_TASK_H
#define PAK_OBSERVE_TASK_H

#include "observe/registers.h"
#include "record/native_stack.h"

/* pak's own threads have these names, and are not observed. */
#define PAK_HELPER_NAME "pak-helper"
#define PAK_SAMPLER_NAME "pak-sampler"

struct pak_task {
    char name[16];
    bool is_gone; /* or cannot be read */
    bool is_ours; /* a thread of pak's */
    bool is_asleep;
    uint32_t blocked_signals; /* signal N is bit N - 1 */
    /* The rest is for a sleeping thread. Of its registers, two are known, or none. */
    struct pak_system_call call;
    struct pak_registers registers;
};

/* Calls `visit` for each thread, but may skip one while others end. False without /proc. */
bool pak_tasks_visit(void (*visit)(int tid, void *context), void *context);

void pak_task_read(struct pak_task *task, int tid);
bool pak_task_is_ours(int tid);

/* Returns whether it sleeps in a call that may let in, or take, a signal which it blocks. */
bool pak_task_awaits_signals(struct pak_task const *task);

/* Names the call, and finds the file that it is about. */
void pak_describe_sleep(struct pak_sleep *sleep, int tid, struct pak_system_call const *call);
void pak_find_kernel_function(struct pak_sleep *sleep, int tid);

/* For how long the thread has run, and has waited for a core. They are 0 without the kernel's
 * statistics. */
struct pak_task_times {
    pak_ns_t running, queued;
};

struct pak_task_times pak_task_times(int tid);

enum pak_cpu_clock { PAK_USER_TIME = 1, PAK_USER_AND_SYSTEM_TIME = 2 };

/* The kernel's encoding, since pthread_getcpuclockid needs a pthread_t. */
static inline clockid_t pak_task_clock(int tid, enum pak_cpu_clock clock)
{
    return (clockid_t)(~(unsigned)tid << 3 | 4U | clock);
}

#endif
