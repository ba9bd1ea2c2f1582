#include "output/signals/rescue.h"

#include "output/files/watchdog.h"

#include <unistd.h>

/* If the lock is ours, the interrupted code is a flush, and will finish the job. */
static void save_here(struct pak_output *output, struct pak_caught_signal const *signal)
{
    bool const may_kill = signal->is_fatal || signal->is_fault || signal->is_abort;
    if (!pak_output_lock(output, pak_time_limit(PAK_LIMIT_STALL_IN_HANDLER)))
        return;
    if (may_kill)
        pak_watchdog_start();
    pak_writer_begin(&output->writer);
    pak_writer_flush_in_haste(&output->writer);
    pak_writer_end(&output->writer);
    if (may_kill)
        pak_watchdog_stop();
    if (!signal->is_fatal)
        pak_output_release(output);
}

static void save(struct pak_output *output, struct pak_caught_signal const *signal)
{
    if (output->helper.exists)
        pak_helper_perform_in_handler(output,
                                      PAK_JOB_SIGNAL | (signal->is_fatal ? PAK_JOB_KEEP_LOCK : 0),
                                      pak_time_limit(PAK_LIMIT_STALL_IN_HANDLER));
    else
        save_here(output, signal);
}

void pak_rescue_save(struct pak_output *output, struct pak_caught_signal const *signal)
{
    struct pak_writer *const writer = &output->writer;
    if (output->pid != getpid() || !PAK_GET(writer->is_chosen) || PAK_GET(writer->is_closed))
        return;

    /* The launcher's signal to a rank that is already aborting or exiting is only an effect. */
    if (PAK_ACQUIRE(writer->state) == PAK_STATE_RUNNING || signal->is_fault)
        pak_cause_suspect(&writer->cause, signal, pak_clock_now_ns());
    atomic_store(&writer->progress_at_signal, pak_recorder_progress(writer->plan->recorder));

    bool const never_resumes = signal->is_fatal || signal->is_fault;
    if (never_resumes && pak_lock_is_mine(&output->lock) && !pak_output_take_over(output))
        return;
    save(output, signal);
}

void pak_rescue_carry_on(struct pak_output *output, struct pak_caught_signal const *signal)
{
    struct pak_writer *const writer = &output->writer;
    if (output->pid != getpid() || !pak_cause_acquit(&writer->cause, signal))
        return;
    if (signal->is_fault)
        atomic_store(&writer->progress_at_signal, UINT64_MAX);
    /* The files must not name a mended fault, nor this signal if another may end the rank. */
    if (signal->is_fault || pak_cause_is_held(&writer->cause, pak_clock_now_ns()))
        save(output, signal);
}
