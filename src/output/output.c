#include "output/output.h"

#include "base/log.h"
#include "base/time_limits.h"
#include "format/number.h"
#include "observe/cpu_timer.h"
#include "observe/python.h"
#include "observe/unwinder.h"
#include "output/modes/mode.h"
#include "output/modes/sampler_thread.h"
#include "output/signals/signal_stack.h"
#include "output/signals/signals.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* One is for the thread that looks, and one for those that answer. */
enum { UNWINDERS_FOR_LOOKS = 2 };

enum { MAX_SPARING_STEP_BYTES = 256 * 1024 };

struct pak_output {
    struct pak_output_plan *plan;
    struct pak_mode const *mode;
    struct pak_helper helper;
    struct pak_signal_target signal_target;
    pthread_mutex_t stepping; /* lets one thread at a time compose a step */
    struct pak_rank_files files;
};

/* The process may yet fail after its last pak is gone. */
static struct {
    struct pak_lock lock;
    int pid;
    char path[PATH_MAX];
} last_closed;

static struct pak_mode const *const modes[PAK_MODE_COUNT] = {
    [PAK_MODE_AT_FINALIZE] = &pak_mode_at_finalize,
    [PAK_MODE_INSTANT] = &pak_mode_instant,
    [PAK_MODE_LIVE] = &pak_mode_live,
    [PAK_MODE_FLIGHT] = &pak_mode_flight,
};

static bool keeps_files_up(struct pak_mode const *mode)
{
    return mode->helper_duty >= PAK_HELPER_WRITES;
}

struct pak_output *pak_output_new(struct pak_output_plan *plan)
{
    struct pak_output *const output = calloc(1, sizeof *output);
    if (!output)
        return NULL;
    struct pak_mode const *const mode = modes[plan->options.write_mode];
    plan->options.is_sparing = plan->recorder->options.keeps_start = mode->is_sparing;
    uint64_t *const max_step_bytes = &plan->options.max_step_bytes;
    if (mode->is_sparing && (*max_step_bytes == 0 || *max_step_bytes > MAX_SPARING_STEP_BYTES))
        *max_step_bytes = MAX_SPARING_STEP_BYTES;
    output->plan = plan;
    output->mode = mode;
    output->signal_target = (struct pak_signal_target){
        .files = &output->files, .helper = &output->helper, .pid = getpid()};
    pthread_mutex_init(&output->stepping, NULL);
    pak_rank_files_init(&output->files, plan);
    pak_helper_init(&output->helper, &output->files);
    if (mode->listener)
        plan->recorder->options.listener = mode->listener(&output->helper);

    if (plan->options.records_stacks) {
        pak_unwinders_provide(UNWINDERS_FOR_LOOKS);
        pak_cpu_timers_prepare();
        pak_python_prepare();
    }

    int const error = pak_helper_start(&output->helper, mode->helper_duty);
    if (error)
        pak_log(plan->place.world_rank,
                "cannot start the helper thread: %s; no row is lost, but %s; raise ulimit -u",
                strerror(error),
                keeps_files_up(mode) ? "the files may not show a hang"
                                     : "the history will be coarse");
    if (plan->options.sample_rate > 0)
        pak_sampler_thread_acquire(plan->options.sample_rate, plan->place.world_rank);
    pak_helper_perform(&output->helper, PAK_JOB_FOLLOW_COMPONENT | PAK_JOB_METADATA);
    return output;
}

void pak_output_catch_signals(struct pak_output *output)
{
    if (!output->plan->options.catches_signals)
        return;
    output->plan->recorder->options.prepare_thread = pak_signal_stack_provide;
    pak_signals_watch(&output->signal_target);
}

void pak_output_withdraw(struct pak_output *output)
{
    PAK_SET(output->files.writer.is_withdrawn, true);
}

/* After a failure or a stall the files may be unable to say what they lack. */
static void log_unwritten_rows(struct pak_output *output, bool is_done)
{
    struct pak_writer *const writer = &output->files.writer;
    int const rank = writer->plan->place.world_rank;
    uint64_t const unwritten = pak_writer_unwritten(writer);
    uint64_t const unconfirmed = PAK_GET(writer->unconfirmed_rows);
    bool const has_stalled = !is_done || atomic_load(&output->helper.stalled_at) != 0;
    if ((has_stalled || PAK_GET(writer->error) != 0) && unwritten > 0)
        pak_log(rank, "%" PRIu64 " rows were not written", unwritten);
    if (unconfirmed > 0)
        pak_log(rank, "the last %" PRIu64 " rows that were written may not have reached the disk",
                unconfirmed);
}

static void remember_closed_trace(struct pak_writer *writer)
{
    if (!PAK_GET(writer->has_files) || PAK_GET(writer->error) != 0 ||
        !pak_lock_acquire(&last_closed.lock, 0))
        return;
    last_closed.pid = getpid();
    memcpy(last_closed.path, writer->trace.file.path, sizeof last_closed.path);
    pak_lock_release(&last_closed.lock);
}

void pak_output_end_after_delete(struct pak_end end)
{
    if ((end.status <= 0 && !end.skipped_finalize) || !pak_lock_acquire(&last_closed.lock, 0))
        return;
    char text[64 + PAK_FORMAT_SLACK];
    if (last_closed.pid == getpid())
        pak_file_append(last_closed.path, text,
                        (size_t)(pak_put_exit(text, end.status, end.skipped_finalize) - text));
    pak_lock_release(&last_closed.lock);
}

bool pak_output_delete(struct pak_output *output)
{
    struct pak_writer *const writer = &output->files.writer;
    /* A signal handler of the model's has interrupted a write, which still needs the output. */
    if (pak_lock_is_mine(&output->files.lock))
        return false;
    if (output->plan->options.sample_rate > 0)
        pak_sampler_thread_release();
    PAK_SET(writer->state, PAK_STATE_FINISHED);
    PAK_SET(writer->is_complete, !PAK_GET(writer->is_withdrawn));
    bool const is_closed =
        pak_helper_perform(&output->helper, PAK_JOB_FOLLOW_NEED | PAK_JOB_CLOSE | PAK_JOB_METADATA);
    log_unwritten_rows(output, is_closed);
    if (is_closed)
        remember_closed_trace(writer);
    bool const is_unwatched =
        !PAK_GET(writer->own_handler) || pak_signals_unwatch(&output->signal_target);
    if (!pak_helper_stop(&output->helper) || !is_closed || !is_unwatched)
        return false;
    pak_rank_files_destroy(&output->files);
    pthread_mutex_destroy(&output->stepping);
    free(output);
    return true;
}

void pak_output_end(struct pak_output *output, struct pak_end end)
{
    struct pak_writer *const writer = &output->files.writer;
    if (PAK_GET(writer->state) == PAK_STATE_ABORTED || PAK_GET(writer->is_closed))
        return;
    if (pak_lock_is_mine(&output->files.lock) && !pak_rank_files_take_over(&output->files))
        return;
    bool const closes = end.state == PAK_STATE_FINISHED;
    bool const is_clean = closes && end.status <= 0;
    pak_ns_t const now = pak_clock_now_ns();
    if (!is_clean && !pak_cause_is_active(&writer->cause, now)) {
        atomic_store(&writer->cause.ended, now);
        if (output->plan->options.records_stacks &&
            (pak_writer_is_active(writer) || PAK_GET(writer->is_on_standby)))
            pak_cause_take_exit_stack(&writer->cause);
    }
    bool const answers_signal = pak_cause_is_active(&writer->cause, now) &&
                                PAK_GET(writer->cause.source) == PAK_SOURCE_OTHER;
    if ((end.status > 0 || end.skipped_finalize || end.state == PAK_STATE_ABORTED) &&
        !answers_signal)
        PAK_SET(writer->has_failed, true);
    PAK_SET(writer->exit_status, is_clean ? -1 : end.status);
    PAK_SET(writer->skipped_finalize, end.skipped_finalize);
    PAK_SET(writer->mpi_error, end.mpi_error);
    PAK_PUBLISH(writer->state, end.state); /* from here on a handler may save it */
    /* The metadata needs the heap, which an exit from a signal handler may find locked. */
    bool const updates_metadata = output->plan->options.measures_flush_time &&
                                  !end.may_be_in_handler && !PAK_GET(writer->cause.name);
    unsigned const jobs = PAK_JOB_FOLLOW_NEED |
                          (closes ? PAK_JOB_CLOSE : PAK_JOB_WRITE_ALL | PAK_JOB_CONFIRM) |
                          (updates_metadata ? PAK_JOB_METADATA : 0);
    log_unwritten_rows(output, pak_helper_perform(&output->helper, jobs));
}

void pak_output_resume(struct pak_output *output)
{
    struct pak_writer *const writer = &output->files.writer;
    PAK_SET(writer->exit_status, -1);
    PAK_SET(writer->has_failed, false);
    PAK_PUBLISH(writer->state, PAK_STATE_RUNNING);
    pak_helper_perform(&output->helper, PAK_JOB_FOLLOW_NEED | PAK_JOB_WRITE_ALL);
}

void pak_output_follow_component(struct pak_output *output)
{
    pak_helper_perform(&output->helper, PAK_JOB_FOLLOW_COMPONENT | output->mode->jobs_after_naming);
}

static bool writes_behind(struct pak_output const *output)
{
    return output->mode->writes_behind && output->helper.takes_jobs;
}

static void hand_over(struct pak_output *output, unsigned jobs)
{
    if (writes_behind(output))
        pak_helper_ask(&output->helper, jobs);
    else
        pak_helper_perform(&output->helper, jobs);
}

void pak_output_follow_metadata(struct pak_output *output)
{
    /* The totals hold the metadata too. Writing them also writes the rings, which not every
     * mode promises. */
    hand_over(output, PAK_JOB_METADATA |
                          (keeps_files_up(output->mode) ? PAK_JOB_WRITE_EVENTS_AND_TOTALS : 0));
}

bool pak_output_wants_steps(struct pak_output *output)
{
    return pak_step_file_is_wanted(&output->files.steps, output->plan);
}

static bool is_step_written(struct pak_helper *helper, void *unused)
{
    (void)unused;
    return !PAK_ACQUIRE(helper->files->steps.is_pending);
}

int pak_output_add_step(struct pak_output *output, struct pak_step_row step)
{
    pthread_mutex_lock(&output->stepping);
    if (output->helper.takes_jobs)
        pak_helper_await(&output->helper, is_step_written, NULL);
    int const status =
        pak_step_file_compose(&output->files.steps, output->plan, step, writes_behind(output));
    hand_over(output, PAK_JOB_STEP);
    pthread_mutex_unlock(&output->stepping);
    return status;
}

int pak_output_write_report(struct pak_output *output, char const *name, cJSON *json)
{
    struct pak_document *const report = pak_document_new(name, json);
    if (!report)
        return PAK_ERR_NO_MEMORY;
    pak_document_delete(atomic_exchange(&output->files.report, report));
    return pak_helper_perform(&output->helper, PAK_JOB_REPORT) ? output->files.report_status
                                                               : PAK_ERR_IO;
}

void pak_output_follow_totals(struct pak_output *output)
{
    if (keeps_files_up(output->mode))
        hand_over(output, PAK_JOB_WRITE_EVENTS_AND_TOTALS);
}

void pak_output_complete(struct pak_output *output)
{
    PAK_SET(output->files.writer.is_complete, true);
    pak_helper_perform(&output->helper, PAK_JOB_WRITE_ALL | PAK_JOB_METADATA);
}

int pak_output_flush(struct pak_output *output)
{
    bool const done = pak_helper_perform(&output->helper, PAK_JOB_WRITE_ALL);
    return done && PAK_GET(output->files.writer.error) == 0 ? 0 : PAK_ERR_IO;
}

void pak_output_add_clock_check(struct pak_output *output, struct pak_clock_offset measured)
{
    struct pak_writer *const writer = &output->files.writer;
    struct pak_clock_reading const check = {
        .time = pak_clock_now_ns() - writer->context.origin,
        .value = measured.offset,
        .uncertainty = measured.uncertainty,
    };
    /* The check is left out rather than make a report wait for a stalled disk. */
    if (!pak_lock_acquire(&output->files.lock, pak_time_limit(PAK_LIMIT_CLOCK_CHECK)))
        return;
    pak_clock_log_add(&writer->clock_checks, check);
    pak_rank_files_unlock(&output->files);
}

struct pak_output_losses pak_output_losses(struct pak_output *output)
{
    struct pak_writer *const writer = &output->files.writer;
    /* Only writing the newest rows shows how many of them fit. */
    if (pak_writer_is_active(writer) &&
        pak_trace_file_is_behind(&writer->trace, output->plan->recorder))
        pak_helper_perform(&output->helper, PAK_JOB_WRITE_NEWEST);
    return (struct pak_output_losses){
        .dropped = pak_writer_dropped(writer),
        .has_failed = PAK_GET(writer->error) != 0,
        .is_left_out = !PAK_GET(writer->has_files) || PAK_GET(writer->is_on_standby),
    };
}
