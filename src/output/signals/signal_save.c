#include "output/signals/signal_save.h"

#include "base/time_limits.h"
#include "output/files/watchdog.h"
#include "output/modes/standstill.h"

#include <unistd.h>

#define LOOK_PATIENCE (50 * PAK_MILLISECOND)

/* If the lock is ours, the interrupted code is a flush, and will finish the job. */
static bool save_here(struct pak_rank_files *files, struct pak_caught_signal const *signal,
                      bool keeps_lock)
{
    bool const may_kill = signal->is_fatal || signal->is_fault || signal->is_abort;
    if (!pak_rank_files_lock(files, pak_time_limit(PAK_LIMIT_STALL_IN_HANDLER)))
        return false;
    if (may_kill)
        pak_watchdog_start();
    pak_writer_start_timing(&files->writer);
    pak_writer_write_all_open_file_first(&files->writer);
    pak_writer_stop_timing(&files->writer);
    if (may_kill)
        pak_watchdog_stop();
    if (!keeps_lock)
        pak_rank_files_unlock_in_handler(files);
    return true;
}

static bool save(struct pak_signal_target *target, struct pak_caught_signal const *signal,
                 bool keeps_lock)
{
    return target->helper->exists
               ? pak_helper_perform_in_handler(
                     target->helper, PAK_JOB_SAVE_FOR_SIGNAL | (keeps_lock ? PAK_JOB_KEEP_LOCK : 0))
               : save_here(target->files, signal, keeps_lock);
}

void pak_signal_save(struct pak_signal_target *target, struct pak_caught_signal const *signal,
                     ucontext_t const *context)
{
    struct pak_writer *const writer = &target->files->writer;
    if (target->pid != getpid() || !PAK_GET(writer->is_chosen) || PAK_GET(writer->is_closed))
        return;

    /* The launcher's signal to a rank that is already aborting or exiting is only an effect. */
    if (PAK_ACQUIRE(writer->state) == PAK_STATE_RUNNING || signal->is_fault)
        pak_cause_enter_handler(&writer->cause, signal, pak_clock_now_ns());
    atomic_store(&writer->progress_at_signal, pak_recorder_progress(writer->plan->recorder));

    bool const never_resumes = signal->is_fatal || signal->is_fault;
    if (never_resumes && pak_lock_is_mine(&target->files->lock) &&
        !pak_rank_files_take_over(target->files))
        return;

    /* A signal from outside may be ending a hang, so it brings a look at the threads. That takes a
     * moment, in which the rank may be killed, and so it comes after a first save. */
    if (context && !signal->stack && writer->plan->options.records_stacks) {
        if (!save(target, signal, false))
            return;
        pak_look_for(writer,
                     (struct pak_look_request){.patience = LOOK_PATIENCE, .context = context});
    }
    save(target, signal, signal->is_fatal);
}

void pak_signal_note_survived(struct pak_signal_target *target,
                              struct pak_caught_signal const *signal)
{
    struct pak_writer *const writer = &target->files->writer;
    if (target->pid != getpid() || !pak_cause_leave_handler(&writer->cause, signal))
        return;
    if (signal->is_fault)
        atomic_store(&writer->progress_at_signal, UINT64_MAX);
    /* The files must not name a mended fault, nor this signal if another may end the rank. */
    if (signal->is_fault || pak_cause_is_active(&writer->cause, pak_clock_now_ns()))
        save(target, signal, false);
}
