#include "observe/threads.h"

#include "base/lock.h"
#include "record/sequence_lock.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct pak_observed_thread pak_observed_threads[PAK_MAX_OBSERVED_THREADS];
atomic_int pak_observed_thread_count;

static struct pak_lock lock;

bool pak_threads_lock(pak_ns_t timeout)
{
    return pak_lock_acquire(&lock, timeout);
}

void pak_threads_unlock(void)
{
    pak_lock_release(&lock);
}

static void take_entry(struct pak_observed_thread *thread, int tid)
{
    pak_sequence_begin_change(&thread->version);
    thread->seen.tid = 0;
    pak_sequence_end_change(&thread->version);
    thread->is_listed = true;
    thread->is_ours = false;
    PAK_SET(thread->awaits_signals, false);
    PAK_SET(thread->timer, -1);
    PAK_SET(thread->sample_period, 0);
    PAK_SET(thread->request, PAK_NOT_ASKED);
    PAK_PUBLISH(thread->tid, tid);
}

static void note_thread(int tid, void *context)
{
    struct pak_thread_changes *const changes = context;
    int const count = PAK_GET(pak_observed_thread_count);
    int free_entry = count;
    for (int i = count - 1; i >= 0; i--) {
        int const known = PAK_GET(pak_observed_threads[i].tid);
        if (known == tid) {
            pak_observed_threads[i].is_listed = true;
            return;
        }
        free_entry = known == 0 ? i : free_entry;
    }
    if (free_entry == PAK_MAX_OBSERVED_THREADS) {
        changes->omitted++;
        return;
    }
    take_entry(&pak_observed_threads[free_entry], tid);
    changes->added++;
    if (free_entry == count)
        PAK_PUBLISH(pak_observed_thread_count, count + 1);
}

/* A listing may skip a thread while others end, so the kernel is asked whether it is gone. */
static void drop_if_ended(struct pak_observed_thread *thread)
{
    int const tid = PAK_GET(thread->tid);
    if (tid == 0 || thread->is_listed || syscall(SYS_tgkill, getpid(), tid, 0) == 0)
        return;
    if (PAK_GET(thread->timer) >= 0)
        syscall(SYS_timer_delete, PAK_GET(thread->timer));
    PAK_SET(thread->tid, 0);
}

struct pak_thread_changes pak_threads_update(void)
{
    struct pak_thread_changes changes = {0};
    changes.has_failed = !pak_tasks_visit(note_thread, &changes);
    for (int i = 0; i < PAK_GET(pak_observed_thread_count); i++) {
        drop_if_ended(&pak_observed_threads[i]);
        pak_observed_threads[i].is_listed = false;
    }
    return changes;
}

void pak_thread_read_task(struct pak_observed_thread *thread, struct pak_task *task)
{
    pak_task_read(task, PAK_GET(thread->tid));
    thread->is_ours = task->is_ours;
    if (pak_task_awaits_signals(task))
        PAK_SET(thread->awaits_signals, true);
}

void pak_threads_forget(void)
{
    atomic_store(&pak_observed_thread_count, 0);
    memset(&lock, 0, sizeof lock);
}
