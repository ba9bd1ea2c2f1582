#include "output/files/thread_totals.h"

#include "format/comments.h"
#include "observe/task.h"

/* Metering costs two system calls. Any further call is taken to spin. */
enum { METERED_CALLS_PER_WRITE = 1000 };

/* Only the difference of two results has a meaning. */
static struct pak_thread_times times_of(struct pak_thread *thread, pak_ns_t now)
{
    struct pak_mpi_totals *const mpi = PAK_ACQUIRE(thread->mpi);
    int const tid = PAK_GET(thread->tid);
    struct pak_thread_times times = {
        .elapsed = now, .cpu = pak_ns_read(pak_task_clock(tid, PAK_USER_AND_SYSTEM_TIME))};
    times.asleep = now - times.cpu - pak_task_times(tid).queued;
    if (!mpi)
        return times;
    PAK_FOR_EACH_SITE (site, &mpi->sites)
        times.mpi_calls += PAK_GET(site->calls);
    times.mpi_cpu = pak_clock_scale(pak_thread_mpi_ticks(thread), pak_clock_mean_slope()) -
                    PAK_GET(mpi->off_core);
    return times;
}

static struct pak_thread_times times_in_standstill(struct pak_thread *thread, pak_ns_t now)
{
    struct pak_thread_times const times = times_of(thread, now);
    struct pak_thread_times *const baseline = &thread->history.baseline;
    if (!thread->history.has_baseline)
        *baseline = times;
    thread->history.has_baseline = true;
    return (struct pak_thread_times){
        times.elapsed - baseline->elapsed,
        times.asleep > baseline->asleep ? times.asleep - baseline->asleep : 0,
        times.cpu > baseline->cpu ? times.cpu - baseline->cpu : 0,
        times.mpi_cpu > baseline->mpi_cpu ? times.mpi_cpu - baseline->mpi_cpu : 0,
        times.mpi_calls - baseline->mpi_calls};
}

void pak_thread_totals_write(struct pak_recorder *recorder, pak_ns_t origin,
                             struct pak_stream *stream)
{
    struct pak_thread *const first = PAK_ACQUIRE(recorder->threads);
    bool const has_several = first && PAK_ACQUIRE(first->next);
    struct pak_thread *const main_thread = pak_recorder_find_thread(recorder, recorder->pid);
    bool const main_stands_still =
        main_thread && pak_thread_progress(main_thread) == main_thread->history.progress;
    pak_ns_t const now = pak_clock_now_ns();
    uint64_t count = 0;
    PAK_FOR_EACH_THREAD (thread, recorder) {
        struct pak_thread_history *const history = &thread->history;
        uint64_t const progress = pak_thread_progress(thread);
        if (progress != history->progress || history->last_event == 0)
            history->last_event = now;
        history->progress = progress;

        struct pak_mpi_totals *const mpi = PAK_ACQUIRE(thread->mpi);
        bool const is_alive = PAK_GET(thread->owner) != 0;
        struct pak_thread_totals totals = {.thread = PAK_GET(thread->number),
                                           .tid = is_alive ? PAK_GET(thread->tid) : -1,
                                           .last_event = history->last_event - origin,
                                           .misuse = mpi ? PAK_GET(mpi->misuse) : PAK_MISUSE_NONE};
        if (main_stands_still && is_alive && thread != main_thread)
            totals.times = times_in_standstill(thread, now);
        else
            history->has_baseline = false;
        if (mpi)
            PAK_SET(mpi->calls_to_meter, history->has_baseline ? METERED_CALLS_PER_WRITE : 0);
        if (has_several || totals.misuse != PAK_MISUSE_NONE)
            pak_stream_advance(stream, pak_put_thread_totals(stream->at, count++, &totals));
    }
}
