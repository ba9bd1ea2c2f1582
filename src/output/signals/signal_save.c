#include "output/signals/signal_save.h"

#include "base/time_limits.h"
#include "observe/unwinder.h"
#include "output/files/looks.h"
#include "output/files/watchdog.h"

#include <unistd.h>

enum { ROOM_TO_LOOK = 2 * PAK_ROOM_TO_UNWIND };

/* If the lock is ours, the interrupted code is a flush, and will finish the job. */
static void save_here(struct pak_rank_files *files, struct pak_caught_signal const *signal,
                      bool looks)
{
    bool const may_kill = signal->is_fatal || signal->is_fault || signal->is_abort;
    if (!pak_rank_files_lock(files, pak_time_limit(PAK_LIMIT_STALL_IN_HANDLER)))
        return;
    if (may_kill)
        pak_watchdog_start();
    pak_writer_start_timing(&files->writer);
    pak_writer_write_all_open_file_first(&files->writer);
    if (looks && pak_alternate_stack_room(signal->context, (uintptr_t)&may_kill) >= ROOM_TO_LOOK)
        pak_look_after_signal(&files->writer);
    pak_writer_stop_timing(&files->writer);
    if (may_kill)
        pak_watchdog_stop();
    if (!signal->is_fatal)
        pak_rank_files_unlock_in_handler(files);
}

static void save(struct pak_signal_target *target, struct pak_caught_signal const *signal,
                 bool looks)
{
    if (target->helper->takes_jobs)
        pak_helper_perform_in_handler(target->helper,
                                      PAK_JOB_FOLLOW_NEED | PAK_JOB_SAVE_FOR_SIGNAL |
                                          (looks ? PAK_JOB_LOOK_AFTER_SIGNAL : 0) |
                                          (signal->is_fatal ? PAK_JOB_KEEP_LOCK : 0));
    else
        save_here(target->files, signal, looks);
}

/* A job that is ended while it advances must not have all its ranks on standby create files. */
static bool is_failure(struct pak_writer *writer, struct pak_caught_signal const *signal)
{
    if (signal->is_fault)
        return signal->is_fatal || !PAK_GET(writer->mends_faults);
    return signal->is_abort || signal->source == PAK_SOURCE_SELF || PAK_GET(writer->stands_still);
}

void pak_signal_save(struct pak_signal_target *target, struct pak_caught_signal const *signal)
{
    struct pak_writer *const writer = &target->files->writer;
    bool const may_write = PAK_GET(writer->has_files) || PAK_GET(writer->is_on_standby);
    if (target->pid != getpid() || !may_write || PAK_GET(writer->is_closed))
        return;

    /* The launcher's signal to a rank that is already aborting or exiting is only an effect. */
    if (PAK_ACQUIRE(writer->state) == PAK_STATE_RUNNING || signal->is_fault)
        pak_cause_enter_handler(&writer->cause, signal, pak_clock_now_ns());
    atomic_store(&writer->progress_at_signal, pak_recorder_progress(writer->plan->recorder));
    if (is_failure(writer, signal))
        PAK_SET(writer->has_failed, true);

    bool const never_resumes = signal->is_fatal || signal->is_fault;
    if (never_resumes && pak_lock_is_mine(&target->files->lock) &&
        !pak_rank_files_take_over(target->files))
        return;
    /* A look takes a moment, and serves all paks. So the last to be saved takes it. */
    save(target, signal,
         signal->context && !signal->is_fault && !signal->is_abort &&
             !atomic_load(&target->link.next));
}

void pak_signal_note_survived(struct pak_signal_target *target,
                              struct pak_caught_signal const *signal)
{
    struct pak_writer *const writer = &target->files->writer;
    if (target->pid != getpid() || !pak_cause_leave_handler(&writer->cause, signal))
        return;
    if (signal->is_fault) {
        atomic_store(&writer->progress_at_signal, UINT64_MAX);
        PAK_SET(writer->mends_faults, true);
    }
    bool const may_yet_end = pak_cause_is_active(&writer->cause, pak_clock_now_ns());
    if (!may_yet_end && PAK_ACQUIRE(writer->state) == PAK_STATE_RUNNING)
        PAK_SET(writer->has_failed, false);
    /* The files must not name a mended fault, nor this signal if another may end the rank. */
    if (signal->is_fault || may_yet_end)
        save(target, signal, false);
}
