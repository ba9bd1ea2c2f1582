/* What the kernel says of one of this process's threads. Async-signal-safe. */
#ifndef PAK_OBSERVE_TASK_H
#define PAK_OBSERVE_TASK_H

#include "observe/registers.h"
#include "record/native_stack.h"

struct pak_task {
    char name[16];
    bool has_ended;
    bool is_asleep;
    uint32_t blocked_signals; /* signal N is bit N - 1 */
    /* The rest is for a sleeping thread. Of its registers, two are known, or none. */
    struct pak_system_call call;
    struct pak_registers registers;
};

void pak_task_read(struct pak_task *task, int tid);

/* Returns false also if the thread sleeps in a call that changes its mask for the while. */
bool pak_task_takes_signal(struct pak_task const *task, int signal);

/* Names the call, and finds the file that it is about. */
void pak_describe_sleep(struct pak_sleep *sleep, int tid, struct pak_system_call const *call);

enum pak_cpu_clock { PAK_USER_TIME = 1, PAK_USER_AND_SYSTEM_TIME = 2 };

/* The kernel's encoding, since pthread_getcpuclockid needs a pthread_t. */
static inline clockid_t pak_task_clock(int tid, enum pak_cpu_clock clock)
{
    return (clockid_t)(~(unsigned)tid << 3 | 4U | clock);
}

#endif
