#include "output/files/rank_files.h"

#include "base/time_limits.h"
#include "output/files/deferred_signals.h"
#include "output/files/looks.h"

static struct {
    unsigned job;
    void (*perform)(struct pak_writer *writer);
} const writer_jobs[] = {
    {~(unsigned)(PAK_JOB_WRITE_ROWS | PAK_JOB_STEP), pak_writer_read_size_limit},
    {PAK_JOB_MEASURE, pak_writer_measure},
    {PAK_JOB_FOLLOW_COMPONENT, pak_writer_follow_component},
    {PAK_JOB_FOLLOW_NEED, pak_writer_follow_need},
    {PAK_JOB_UPDATE | PAK_JOB_WRITE_EVENTS_AND_TOTALS | PAK_JOB_WRITE_NEWEST | PAK_JOB_WRITE_ALL |
         PAK_JOB_CLOSE,
     pak_writer_check_directory},
    {PAK_JOB_SAVE_FOR_SIGNAL, pak_writer_write_all_open_file_first},
    {PAK_JOB_LOOK_AFTER_SIGNAL, pak_look_after_signal},
    {PAK_JOB_WRITE_ROWS, pak_writer_write_rows},
    {PAK_JOB_UPDATE, pak_writer_update},
    {PAK_JOB_WRITE_EVENTS_AND_TOTALS, pak_writer_write_events_and_totals},
    {PAK_JOB_WRITE_NEWEST, pak_writer_write_newest},
    {PAK_JOB_WRITE_ALL, pak_writer_write_all},
    {PAK_JOB_CONFIRM, pak_writer_confirm},
    {PAK_JOB_CLOSE, pak_writer_close},
};

void pak_rank_files_init(struct pak_rank_files *files, struct pak_output_plan *plan)
{
    pak_writer_init(&files->writer, plan);
    pak_step_file_init(&files->steps);
}

void pak_rank_files_destroy(struct pak_rank_files *files)
{
    pak_document_delete(atomic_load(&files->report));
    pak_step_file_destroy(&files->steps);
}

/* Once MPI has ended, a model is free to close all descriptors. */
static void reclaim_files(struct pak_rank_files *files)
{
    pak_file_reclaim(&files->writer.open.file);
    pak_file_reclaim(&files->writer.trace.file);
    pak_file_reclaim(&files->steps.file);
}

bool pak_rank_files_lock(struct pak_rank_files *files, pak_ns_t limit)
{
    struct pak_write_progress *const progress = pak_rank_files_progress(files);
    if (pak_lock_is_mine(&files->lock))
        return false;
    for (pak_ns_t left = limit; left > 0;) {
        uint32_t const seen = atomic_load(&progress->count);
        if (pak_lock_acquire(&files->lock, PAK_WAIT_SLICE)) {
            pak_file_count_progress_in(progress);
            if (PAK_UNLIKELY(PAK_GET(files->writer.is_complete)))
                reclaim_files(files);
            return true;
        }
        left = atomic_load(&progress->count) != seen ? limit : left - PAK_WAIT_SLICE;
    }
    return false;
}

static void release(struct pak_rank_files *files)
{
    pak_file_count_progress_in(NULL);
    pak_lock_release(&files->lock);
}

void pak_rank_files_unlock(struct pak_rank_files *files)
{
    release(files);
    pak_deferred_signals_deliver();
}

void pak_rank_files_unlock_in_handler(struct pak_rank_files *files)
{
    release(files);
}

bool pak_rank_files_take_over(struct pak_rank_files *files)
{
    if (!pak_writer_recover(&files->writer))
        return false;
    release(files);
    return true;
}

static void write_csv_files(struct pak_rank_files *files, unsigned jobs)
{
    struct pak_writer *const writer = &files->writer;
    struct pak_step_file *const steps = &files->steps;
    /* The save includes these, and rows written after it would cut its trailer off. */
    if (jobs & PAK_JOB_SAVE_FOR_SIGNAL)
        jobs &= ~(unsigned)(PAK_JOB_WRITE_ROWS | PAK_JOB_UPDATE | PAK_JOB_WRITE_EVENTS_AND_TOTALS |
                            PAK_JOB_WRITE_NEWEST);
    pak_writer_start_timing(writer);
    if (jobs & PAK_JOB_STEP)
        pak_step_file_write(steps, writer->plan);
    for (size_t i = 0; i < PAK_COUNT_OF(writer_jobs); i++)
        if (jobs & writer_jobs[i].job)
            writer_jobs[i].perform(writer);
    /* The helper has some other job at least once an interval. */
    if (jobs & ~(unsigned)(PAK_JOB_WRITE_ROWS | PAK_JOB_STEP))
        pak_step_file_flush(steps, writer->plan);
    pak_writer_stop_timing(writer);
    pak_writer_log_failure(writer);
    if (jobs & PAK_JOB_CONFIRM)
        pak_step_file_check(steps, writer->plan, pak_file_confirm(&steps->file));
    if (jobs & PAK_JOB_CLOSE)
        pak_step_file_check(steps, writer->plan, pak_file_close(&steps->file));
}

static void write_json_files(struct pak_rank_files *files, unsigned jobs)
{
    struct pak_writer *const writer = &files->writer;
    struct pak_document *const report =
        jobs & PAK_JOB_REPORT ? atomic_exchange(&files->report, NULL) : NULL;
    if (report) {
        files->report_status = pak_document_write(report, writer->plan);
        pak_document_delete(report);
    }
    if (jobs & PAK_JOB_METADATA)
        pak_metadata_write(writer->plan, PAK_GET(writer->is_complete), writer->flush_time);
}

static int sync_file(struct pak_rank_files *files, struct pak_file const *file)
{
    atomic_store(&files->syncing_since, pak_ns_monotonic());
    int const error = pak_file_sync(file);
    atomic_store(&files->syncing_since, 0);
    pak_write_progress_note(pak_rank_files_progress(files));
    return error;
}

/* This runs outside the lock, as an instant event must not wait as long as a sync takes. Only
 * the helper opens and closes files, so the descriptors stay valid. */
static void sync_files(struct pak_rank_files *files)
{
    struct pak_writer *const writer = &files->writer;
    uint64_t const rows = PAK_GET(writer->trace.rows);
    int const of_open_file = sync_file(files, &writer->open.file);
    int const of_trace = sync_file(files, &writer->trace.file);
    pak_step_file_check(&files->steps, writer->plan, sync_file(files, &files->steps.file));
    if (!of_trace)
        writer->synced_rows = rows;
    if ((of_trace || of_open_file) && pak_rank_files_lock(files, PAK_FOREVER)) {
        pak_writer_start_timing(writer);
        pak_writer_take_late_results(writer, of_trace, of_open_file);
        pak_writer_stop_timing(writer);
        pak_writer_log_failure(writer);
        pak_rank_files_unlock(files);
    }
}

bool pak_rank_files_perform(struct pak_rank_files *files, unsigned jobs)
{
    if (!pak_rank_files_lock(files, pak_time_limit(PAK_LIMIT_STALL)))
        return false;
    write_csv_files(files, jobs);
    write_json_files(files, jobs);
    if (jobs & PAK_JOB_KEEP_LOCK)
        return true;
    pak_rank_files_unlock(files);
    if ((jobs & PAK_JOB_SYNC) && pak_writer_is_active(&files->writer))
        sync_files(files);
    return true;
}
