#include "output/output.h"

#include "base/log.h"
#include "output/modes/mode.h"
#include "output/signals/signal_stack.h"
#include "output/signals/signals.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static struct pak_mode const *const modes[PAK_MODE_COUNT] = {
    [PAK_MODE_AT_FINALIZE] = &pak_mode_at_finalize,
    [PAK_MODE_INSTANT] = &pak_mode_instant,
    [PAK_MODE_LIVE] = &pak_mode_live,
};

struct pak_output *pak_output_new(struct pak_output_plan *plan)
{
    struct pak_output *const output = calloc(1, sizeof *output);
    if (!output)
        return NULL;
    struct pak_mode const *const mode = modes[plan->settings.write_mode];
    output->mode = mode;
    output->pid = getpid();
    pak_writer_init(&output->writer, plan);
    pthread_mutex_init(&output->stepping, NULL);
    pak_step_file_init(&output->steps);
    plan->recorder->options.listener =
        (struct pak_listener){mode->changed, mode->ring_fills, output};

    int const error = mode->has_helper ? pak_helper_start(output) : 0;
    if (error)
        pak_log(plan->place.world_rank,
                "cannot start the helper thread: %s; no row is lost, but the files may not show a "
                "hang; raise ulimit -u",
                strerror(error));
    mode->perform(output, PAK_JOB_FOLLOW_COMPONENT | PAK_JOB_METADATA);
    if (plan->settings.signals) {
        plan->recorder->options.prepare_thread = pak_signal_stack_provide;
        pak_signals_watch(output);
    }
    return output;
}

/* After a failure or a stall the files may be unable to say what they lack. */
static void tell_unwritten_rows(struct pak_output *output, bool is_done)
{
    struct pak_writer *const writer = &output->writer;
    int const rank = writer->plan->place.world_rank;
    uint64_t const unwritten = pak_writer_unwritten(writer);
    uint64_t const doubtful = PAK_GET(writer->doubtful_rows);
    bool const has_stalled = !is_done || atomic_load(&output->helper.stalled_at) != 0;
    if ((has_stalled || PAK_GET(writer->error) != 0) && unwritten > 0)
        pak_log(rank, "%" PRIu64 " rows were not written", unwritten);
    if (doubtful > 0)
        pak_log(rank, "the last %" PRIu64 " rows that were written may not have reached the disk",
                doubtful);
}

bool pak_output_delete(struct pak_output *output)
{
    /* Called from the model's signal handler: the interrupted write needs the output. */
    if (pak_lock_is_mine(&output->lock))
        return false;
    PAK_SET(output->writer.state, PAK_STATE_FINISHED);
    bool const is_closed = output->mode->perform(output, PAK_JOB_CLOSE | PAK_JOB_METADATA);
    tell_unwritten_rows(output, is_closed);
    bool const is_unwatched = !output->writer.plan->settings.signals || pak_signals_unwatch(output);
    if (!pak_helper_stop(output) || !is_closed || !is_unwatched)
        return false;
    pak_document_delete(atomic_load(&output->report));
    pak_step_file_destroy(&output->steps);
    pthread_mutex_destroy(&output->stepping);
    free(output);
    return true;
}

void pak_output_end(struct pak_output *output, enum pak_state state, int status)
{
    if (PAK_GET(output->writer.state) == PAK_STATE_ABORTED) /* MPI_Abort may go on to exit */
        return;
    if (pak_lock_is_mine(&output->lock) && !pak_output_take_over(output))
        return;
    pak_ns_t const now = pak_clock_now_ns();
    if (!pak_cause_is_held(&output->writer.cause, now))
        atomic_store(&output->writer.cause.ended, now);
    PAK_SET(output->writer.exit_status, status);
    PAK_PUBLISH(output->writer.state, state); /* from here on a handler may save it */
    /* The metadata needs the heap, which an exit from a signal handler may find locked. */
    bool const updates_metadata =
        output->writer.plan->settings.flush_time && !PAK_GET(output->writer.cause.name);
    unsigned const jobs =
        PAK_JOB_FLUSH | PAK_JOB_CONFIRM | (updates_metadata ? PAK_JOB_METADATA : 0);
    tell_unwritten_rows(output, output->mode->perform(output, jobs));
}

void pak_output_follow_component(struct pak_output *output)
{
    output->mode->perform(output, PAK_JOB_FOLLOW_COMPONENT | output->mode->jobs_after_naming);
}

static void hand_over(struct pak_output *output, unsigned jobs)
{
    if (output->mode->writes_behind && output->helper.exists)
        pak_helper_ask(&output->helper, jobs);
    else
        output->mode->perform(output, jobs);
}

void pak_output_follow_metadata(struct pak_output *output)
{
    /* A refresh would also write the rings, which only a mode with a helper promises. */
    hand_over(output, PAK_JOB_METADATA | (output->mode->has_helper ? PAK_JOB_REFRESH : 0));
}

bool pak_output_wants_steps(struct pak_output *output)
{
    return pak_step_file_is_wanted(&output->steps, output->writer.plan);
}

static bool is_step_written(struct pak_output *output, void *unused)
{
    (void)unused;
    return !PAK_ACQUIRE(output->steps.is_pending);
}

int pak_output_add_step(struct pak_output *output, struct pak_step_row step)
{
    pthread_mutex_lock(&output->stepping);
    if (output->helper.exists)
        pak_helper_await(output, is_step_written, NULL);
    int const status = pak_step_file_compose(&output->steps, output->writer.plan, step);
    hand_over(output, PAK_JOB_STEP);
    pthread_mutex_unlock(&output->stepping);
    return status;
}

int pak_output_write_report(struct pak_output *output, char const *name, cJSON *json)
{
    struct pak_document *const report = pak_document_new(name, json);
    if (!report)
        return PAK_ERR_NO_MEMORY;
    pak_document_delete(atomic_exchange(&output->report, report));
    return output->mode->perform(output, PAK_JOB_REPORT) ? output->report_status : PAK_ERR_IO;
}

int pak_output_flush(struct pak_output *output)
{
    bool const done = output->mode->perform(output, PAK_JOB_FLUSH);
    return done && PAK_GET(output->writer.error) == 0 ? 0 : PAK_ERR_IO;
}

void pak_output_add_clock_check(struct pak_output *output, struct pak_clock_offset measured)
{
    struct pak_writer *const writer = &output->writer;
    struct pak_clock_reading const check = {
        .time = pak_clock_now_ns() - writer->context.origin,
        .value = measured.offset,
        .uncertainty = measured.uncertainty,
    };
    /* One check less is better than a report that waits for a stalled disk. */
    if (!pak_lock_acquire(&output->lock, pak_time_limit(PAK_LIMIT_CLOCK_CHECK)))
        return;
    pak_clock_log_add(&writer->clock_checks, check);
    pak_output_unlock(output);
}

struct pak_output_losses pak_output_losses(struct pak_output *output)
{
    return (struct pak_output_losses){
        .dropped = pak_writer_dropped(&output->writer),
        .has_failed = PAK_GET(output->writer.error) != 0,
        .is_left_out = !PAK_GET(output->writer.is_chosen),
    };
}
