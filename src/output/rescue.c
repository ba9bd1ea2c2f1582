#include "output/rescue.h"

#include "output/watchdog.h"

#include <unistd.h>

/* With another thread whose writes do not advance. */
#define PATIENCE (2 * PAK_SECOND)

/* The model's handler may take a while to end the process, while other threads record.
 * It may also jump away and never tell us that the model lives. */
#define STATE_HOLD (10 * PAK_SECOND)

/* If the lock is ours, the interrupted code is a flush, and will finish the job. */
static void save_here(struct pak_output *output, struct pak_caught_signal const *signal)
{
    bool const may_kill = signal->is_fatal || signal->is_fault || signal->is_abort;
    if (!pak_output_lock(output, PATIENCE))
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
        pak_helper_perform_in_handler(
            output, PAK_JOB_SIGNAL | (signal->is_fatal ? PAK_JOB_KEEP_LOCK : 0), PATIENCE);
    else
        save_here(output, signal);
}

void pak_rescue_save(struct pak_output *output, struct pak_caught_signal const *signal)
{
    struct pak_writer *const writer = &output->writer;
    if (output->pid != getpid() || !PAK_GET(writer->is_chosen) || PAK_GET(writer->is_closed))
        return;

    /* The first signal is the cause; an abort in the model's handler is only its effect. So is
     * the launcher's signal to a rank that is already aborting or exiting. */
    pak_ns_t const now = pak_clock_now_ns();
    bool const is_effect = PAK_GET(writer->state) != PAK_STATE_RUNNING && !signal->is_fault;
    pak_ns_t const hold = signal->is_fatal ? PAK_FOREVER : now + STATE_HOLD;
    if (!is_effect && now >= atomic_exchange(&writer->signal.held_until, hold)) {
        atomic_store(&writer->ended, now);
        atomic_store(&writer->signal.source_before,
                     atomic_exchange(&writer->signal.source, signal->source));
        atomic_store(&writer->signal.name_before,
                     atomic_exchange(&writer->signal.name, signal->name));
    }
    atomic_store(&writer->signal.progress, pak_recorder_progress(writer->plan->recorder));

    bool const never_resumes = signal->is_fatal || signal->is_fault;
    if (never_resumes && pak_lock_is_mine(&output->lock) && !pak_output_take_over(output))
        return;
    save(output, signal);
}

void pak_rescue_carry_on(struct pak_output *output, struct pak_caught_signal const *signal)
{
    struct pak_writer *const writer = &output->writer;
    if (output->pid != getpid())
        return;
    atomic_store(&writer->signal.held_until, 0);
    if (!signal->is_fault)
        return;
    /* A fault that the model mends, as a garbage collector does, must not pass for a crash. */
    atomic_store(&writer->signal.name, atomic_load(&writer->signal.name_before));
    atomic_store(&writer->signal.source, atomic_load(&writer->signal.source_before));
    atomic_store(&writer->signal.progress, UINT64_MAX);
    save(output, signal);
}
