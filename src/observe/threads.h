/* The table of this process's threads, whether or not they have ever called pak. Whoever holds its
 * lock may change it. A thread's own timer handler uses its entry too, as cpu_timer.h describes; an
 * entry is reused only after its thread has ended. Async-signal-safe. */
#ifndef PAK_OBSERVE_THREADS_H
#define PAK_OBSERVE_THREADS_H

#include "base/compiler.h"
#include "observe/task.h"

enum { PAK_MAX_OBSERVED_THREADS = 512 };

enum pak_stack_request { PAK_NOT_ASKED, PAK_ASKED, PAK_ANSWERING, PAK_ANSWERED };

struct pak_observed_thread {
    atomic_int tid; /* 0: the entry is free */
    bool is_listed;
    bool is_ours;
    bool awaits_look;
    atomic_bool awaits_signals; /* it has been seen to, so ours could end one of its calls */

    atomic_int timer; /* the kernel's id, or negative */
    _Atomic enum pak_stack_request request;
    _Atomic pak_ns_t sample_period; /* 0: it is not sampled */
    _Atomic pak_ns_t sampled_until; /* on its CPU clock, as is the next */
    _Atomic pak_ns_t next_sample;

    pak_ns_t first_cpu_time;
    pak_ns_t seen_cpu_time;
    pak_ns_t nap_load;            /* between the last two looks, if it slept at one place in both */
    _Atomic uint64_t version;     /* a sequence lock over `seen` */
    struct pak_thread_stack seen; /* by the latest look; without a tid if by none */
    struct pak_stack answer;
};

extern PAK_HIDDEN struct pak_observed_thread pak_observed_threads[PAK_MAX_OBSERVED_THREADS];
extern PAK_HIDDEN atomic_int pak_observed_thread_count; /* with the free entries among them */

#define PAK_FOR_EACH_OBSERVED(thread)                                                              \
    for (struct pak_observed_thread * (thread) = pak_observed_threads;                             \
         (thread) < pak_observed_threads + PAK_ACQUIRE(pak_observed_thread_count); (thread)++)     \
        if (PAK_GET((thread)->tid) != 0 && !(thread)->is_ours)

/* Signals must be blocked while it is held. Returns false if it does not come free in time. */
bool pak_threads_lock(pak_ns_t timeout);
void pak_threads_unlock(void);

struct pak_thread_changes {
    int added;
    int omitted; /* for lack of room */
    bool has_failed;
};

/* Adds the threads that have started, and drops those that have ended. Needs the lock. */
struct pak_thread_changes pak_threads_update(void);

/* Reads what the kernel says of the thread, and notes what lasts of that. Needs the lock. */
void pak_thread_read_task(struct pak_observed_thread *thread, struct pak_task *task);

/* A forked child calls this, as it inherits no other thread and no timer. */
void pak_threads_forget(void);

#endif
