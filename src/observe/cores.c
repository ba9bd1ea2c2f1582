#include "observe/cores.h"

#include "observe/proc.h"
#include "observe/threads.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct reading {
    struct pak_cores *cores;
    pak_ns_t busy_time;
    int threads;
};

static void add_thread(int tid, void *context)
{
    struct reading *const reading = context;
    struct pak_cores *const cores = reading->cores;
    if (reading->threads++ >= PAK_MAX_OBSERVED_THREADS || pak_task_is_ours(tid))
        return;
    struct pak_task_times const times = pak_task_times(tid);
    bool const is_busy = times.running + times.queued >= reading->busy_time;
    cores->queued += times.queued;
    cores->busy_threads += is_busy;
    cpu_set_t own = {0};
    if ((is_busy || tid == getpid()) && syscall(SYS_sched_getaffinity, tid, sizeof own, &own) > 0)
        CPU_OR(&cores->allowed, &cores->allowed, &own);
}

/* The file has the time since boot and the idle time, each with two decimals. */
static pak_ns_t host_idle_time(void)
{
    char text[64];
    pak_proc_read_file("/proc/uptime", text, sizeof text);
    char const *idle = pak_proc_skip(text, 1);
    uint64_t const seconds = pak_proc_number(&idle, 10);
    /* A host with many cores may outgrow this. Only differences count, so it may wrap. */
    return (pak_ns_t)((100 * seconds + pak_proc_number(&idle, 10)) * (PAK_SECOND / 100) &
                      INT64_MAX);
}

void pak_cores_read(struct pak_cores *cores, pak_ns_t busy_time)
{
    memset(cores, 0, sizeof *cores);
    cores->host_idle = host_idle_time();
    pak_tasks_visit(add_thread, &(struct reading){cores, busy_time, 0});
}
