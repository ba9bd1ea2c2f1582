/* Does the work on a rank's files, under their lock, on whichever thread the mode has chosen. */
#include "output/modes/mode.h"
#include "output/signals/signals.h"

static struct {
    unsigned job;
    void (*perform)(struct pak_writer *writer);
} const writer_jobs[] = {
    {~(unsigned)(PAK_JOB_DRAIN | PAK_JOB_STEP), pak_writer_refresh_limits},
    {PAK_JOB_FOLLOW_COMPONENT, pak_writer_follow_component},
    {PAK_JOB_SIGNAL, pak_writer_flush_in_haste},
    {PAK_JOB_DRAIN, pak_writer_drain},
    {PAK_JOB_REFRESH, pak_writer_refresh},
    {PAK_JOB_FLUSH, pak_writer_flush},
    {PAK_JOB_CONFIRM, pak_writer_confirm},
    {PAK_JOB_CLOSE, pak_writer_close},
};

bool pak_output_lock(struct pak_output *output, pak_ns_t patience)
{
    struct pak_pulse *const pulse = &output->writer.trace.pulse;
    if (pak_lock_is_mine(&output->lock))
        return false;
    for (pak_ns_t left = patience; left > 0;) {
        uint32_t const beat = atomic_load(&pulse->beats);
        if (pak_lock_acquire(&output->lock, PAK_PATIENCE_SLICE)) {
            pak_file_use_pulse(pulse);
            return true;
        }
        left = atomic_load(&pulse->beats) != beat ? patience : left - PAK_PATIENCE_SLICE;
    }
    return false;
}

void pak_output_release(struct pak_output *output)
{
    pak_file_use_pulse(NULL);
    pak_lock_release(&output->lock);
}

void pak_output_unlock(struct pak_output *output)
{
    pak_output_release(output);
    pak_signals_deliver_deferred();
}

bool pak_output_take_over(struct pak_output *output)
{
    if (!pak_writer_recover(&output->writer))
        return false;
    pak_output_release(output);
    return true;
}

static void write_csv_files(struct pak_output *output, unsigned jobs)
{
    struct pak_writer *const writer = &output->writer;
    struct pak_step_file *const steps = &output->steps;
    if (jobs & PAK_JOB_SIGNAL) /* it does both, and later rows would cut its trailer off */
        jobs &= ~(unsigned)(PAK_JOB_DRAIN | PAK_JOB_REFRESH);
    pak_writer_begin(writer);
    if (jobs & PAK_JOB_STEP)
        pak_step_file_write(steps, writer->plan);
    for (size_t i = 0; i < PAK_COUNT_OF(writer_jobs); i++)
        if (jobs & writer_jobs[i].job)
            writer_jobs[i].perform(writer);
    pak_writer_end(writer);
    pak_writer_tell_failure(writer);
    if (jobs & PAK_JOB_CONFIRM)
        pak_step_file_check(steps, writer->plan, pak_file_confirm(&steps->file));
    if (jobs & PAK_JOB_CLOSE)
        pak_step_file_check(steps, writer->plan, pak_file_close(&steps->file));
}

static void write_json_files(struct pak_output *output, unsigned jobs)
{
    struct pak_writer *const writer = &output->writer;
    struct pak_document *const report =
        jobs & PAK_JOB_REPORT ? atomic_exchange(&output->report, NULL) : NULL;
    if (report) {
        output->report_status = pak_document_write(report, writer->plan);
        pak_document_delete(report);
    }
    if (jobs & PAK_JOB_METADATA)
        pak_metadata_write(writer->plan, PAK_GET(writer->state) == PAK_STATE_FINISHED,
                           writer->flush_time);
}

static int sync_file(struct pak_output *output, struct pak_file const *file)
{
    atomic_store(&output->helper.syncing_since, pak_ns_monotonic());
    int const error = pak_file_sync(file);
    atomic_store(&output->helper.syncing_since, 0);
    pak_pulse_beat_quietly(&output->writer.trace.pulse);
    return error;
}

/* Outside the lock, which an instant event must not have to wait so long for. Only the helper
 * opens and closes files, so they stay. */
static void sync_files(struct pak_output *output)
{
    struct pak_writer *const writer = &output->writer;
    uint64_t const rows = PAK_GET(writer->trace.rows);
    int const of_open_file = sync_file(output, &writer->open.file);
    int const of_trace = sync_file(output, &writer->trace.file);
    pak_step_file_check(&output->steps, writer->plan, sync_file(output, &output->steps.file));
    if (!of_trace)
        writer->synced_rows = rows;
    if ((of_trace || of_open_file) && pak_output_lock(output, PAK_FOREVER)) {
        pak_writer_begin(writer);
        pak_writer_take_late_results(writer, of_trace, of_open_file);
        pak_writer_end(writer);
        pak_writer_tell_failure(writer);
        pak_output_unlock(output);
    }
}

bool pak_output_perform_here(struct pak_output *output, unsigned jobs)
{
    if (!pak_output_lock(output, pak_time_limit(PAK_LIMIT_STALL)))
        return false;
    write_csv_files(output, jobs);
    write_json_files(output, jobs);
    if (jobs & PAK_JOB_KEEP_LOCK)
        return true;
    pak_output_unlock(output);
    if ((jobs & PAK_JOB_SYNC) && pak_writer_is_active(&output->writer))
        sync_files(output);
    return true;
}
