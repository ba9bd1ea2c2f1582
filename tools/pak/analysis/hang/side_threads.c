#include "analysis/hang/side_threads.h"

#include "analysis/hang/threads.h"
#include "model/couplings.h"
#include "util/text.h"

#include <stdlib.h>

/* pak's own part in an MPI call takes less than this. */
#define LEAST_WORK_PER_CALL (2 * PAK_MICROSECOND)

/* A heartbeat works for less than this part of its time. If its MPI calls are not traced, they
 * pass for work. */
enum { WORK_PARTS = 50, UNTRACED_WORK_PARTS = 4 };

static bool has_exchanged_lately(struct pak_snapshot const *pak, int64_t thread)
{
    for (size_t i = 0; i < pak->recent_count; i++)
        if (pak->recent[i].thread == thread && pak_waits_for_transfer(pak->recent[i].type))
            return true;
    return false;
}

/* It has gone on recording in the main thread's standstill, but has slept or been in MPI. */
static bool idles_along(struct pak_snapshot const *pak, struct pak_read_thread const *thread)
{
    pak_ns_t const seconds = pak_bounded(thread->seconds);
    pak_ns_t const cpu = pak_bounded(thread->cpu);
    pak_ns_t const work = cpu - pak_bounded(thread->mpi_cpu);
    /* The wait for a core is left out, so that a busy host changes nothing. */
    pak_ns_t const own_time = cpu + pak_bounded(thread->asleep);
    return seconds >= hang_pak_interval(pak) / 2 &&
           pak_bounded(thread->last_event) > pak_bounded(pak->comments.totals.updated) - seconds &&
           (work < own_time / (thread->mpi_calls > 0 ? WORK_PARTS : UNTRACED_WORK_PARTS) ||
            work / LEAST_WORK_PER_CALL < thread->mpi_calls) &&
           !has_exchanged_lately(pak, thread->thread);
}

bool hang_is_heartbeat(struct hang_rank const *rank, int64_t tid)
{
    struct pak_read_totals const *const totals = &rank->main->comments.totals;
    for (size_t i = 0; rank->has_heartbeat && i < totals->thread_count; i++)
        if (totals->threads[i].tid == tid)
            return idles_along(rank->main, &totals->threads[i]);
    return false;
}

static bool is_on_lock(struct hang_thread const *thread)
{
    return thread->activity == HANG_AWAITS_THREADS || pak_starts_with(thread->read->call, "futex");
}

static bool is_on_disk(struct hang_thread const *thread)
{
    return thread->read->file[0] == '/' && !pak_starts_with(thread->read->file, "/dev/");
}

/* An interpreter's thread has no frame of the model's, but none of MPI's or a library's either. */
static bool runs_model(struct hang_thread const *thread)
{
    return thread->activity != HANG_NOT_THE_MODELS ||
           !(hang_thread_is_within(thread, PAK_CODE_MPI) ||
             hang_thread_is_within(thread, PAK_CODE_OPENMP) ||
             hang_thread_is_within(thread, PAK_CODE_LIBRARY));
}

static bool works(struct hang_thread const *thread)
{
    return !thread->call && runs_model(thread) && !is_on_lock(thread) &&
           !hang_thread_is_within(thread, PAK_CODE_MPI) &&
           (thread->read->state == PAK_THREAD_BUSY || is_on_disk(thread));
}

static bool main_thread_waits(struct hang_rank const *rank)
{
    struct pak_snapshot const *const pak = rank->main;
    for (size_t i = 0; i < pak->stack_count; i++)
        if (hang_tid_of(pak, pak->open[i].thread) == pak->comments.header.pid &&
            (hang_call_waits(pak, &pak->open[i]) || hang_event_waits(&pak->open[i])))
            return true;
    return rank->own_call != NULL;
}

/* A thread that does no work itself may still serve those that do, or be all that a sleeping main
 * thread is there for. */
static bool may_matter(struct hang_job const *job, struct hang_rank const *rank)
{
    struct hang_threads const *const threads = hang_threads_of(job, rank);
    bool main_has_own_cause = main_thread_waits(rank);
    for (size_t i = 0; i < threads->count; i++) {
        struct hang_thread const *const thread = &threads->items[i];
        if (thread->read->tid == rank->main->comments.header.pid)
            main_has_own_cause |= !is_on_lock(thread) && !hang_thread_pauses(thread);
        else if (works(thread))
            return true;
    }
    return !main_has_own_cause;
}

void hang_discount_heartbeats(struct hang_job const *job, struct hang_rank *rank)
{
    struct pak_snapshot const *const pak = rank->main;
    struct pak_read_totals const *const totals = &pak->comments.totals;
    pak_ns_t last_event = pak_bounded(totals->group.time);
    for (size_t i = 0; rank->pak_count == 1 && i < totals->thread_count; i++) {
        if (idles_along(pak, &totals->threads[i]))
            rank->has_heartbeat = true;
        else
            last_event = pak_max(last_event, totals->threads[i].last_event);
    }
    if (rank->has_heartbeat && may_matter(job, rank)) {
        struct hang_threads **const out_of_date = &job->threads[rank - job->ranks];
        free(*out_of_date);
        *out_of_date = NULL;
        rank->has_heartbeat = false;
    }
    if (rank->has_heartbeat) {
        rank->last_activity = hang_time(pak, last_event);
        rank->counts_lag = false;
    }
}

/* A sleeper that has never recorded counts only if it has not woken: a loop of naps is a monitor.
 */
static bool may_act(struct hang_thread const *thread, bool is_main)
{
    if (thread->call ||
        (thread->activity != HANG_NOT_THE_MODELS && hang_thread_is_within(thread, PAK_CODE_MPI)))
        return true;
    if (!runs_model(thread) || is_on_lock(thread))
        return false;
    return works(thread) || is_main || thread->read->thread >= 0 ||
           (hang_thread_pauses(thread) && thread->read->cpu <= 0);
}

static bool is_free(struct hang_job const *job, struct hang_waits const *waits, size_t rank,
                    int64_t tid)
{
    for (size_t i = waits->first[rank]; i < waits->first[rank + 1]; i++)
        if (waits->items[i].tid == tid)
            return false;
    return !hang_is_heartbeat(&job->ranks[rank], tid);
}

static bool row_waits(struct hang_waits const *waits, size_t rank, struct pak_snapshot const *pak,
                      int64_t thread)
{
    for (size_t i = waits->first[rank]; i < waits->first[rank + 1]; i++)
        if (waits->items[i].pak == pak && waits->items[i].row->thread == thread)
            return true;
    return false;
}

/* Without a look, any thread may act that has called MPI and is not known to have ended. */
static enum hang_spare spare_by_totals(struct hang_job const *job, struct hang_waits const *waits,
                                       size_t rank)
{
    struct pak_snapshot const *const pak = job->ranks[rank].preloaded;
    for (size_t i = 0; pak && i < pak->comments.totals.function_count; i++) {
        int64_t const thread = pak->comments.totals.functions[i].thread;
        struct pak_read_thread const *const totals = hang_thread_totals(pak, thread);
        if (!(totals && totals->tid < 0) && !row_waits(waits, rank, pak, thread) &&
            (hang_tid_of(pak, thread) < 0 || is_free(job, waits, rank, hang_tid_of(pak, thread))))
            return HANG_SPARE_SIDE_THREAD;
    }
    return HANG_NO_SPARE;
}

enum hang_spare hang_find_spare(struct hang_job const *job, struct hang_waits const *waits,
                                size_t rank)
{
    struct hang_threads const *const threads = hang_threads_of(job, &job->ranks[rank]);
    if (!threads->look)
        return spare_by_totals(job, waits, rank);
    enum hang_spare spare = HANG_NO_SPARE;
    for (size_t i = 0; i < threads->count; i++) {
        struct hang_thread const *const thread = &threads->items[i];
        bool const is_main = thread->read->tid == thread->pak->comments.header.pid;
        if (!is_free(job, waits, rank, thread->read->tid) || !may_act(thread, is_main))
            continue;
        if (is_main)
            return HANG_SPARE_MAIN_THREAD;
        spare = HANG_SPARE_SIDE_THREAD;
    }
    return spare;
}
