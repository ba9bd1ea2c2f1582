#include "output/output.h"

#include "base/log.h"
#include "output/metadata.h"
#include "output/mode.h"

#include <inttypes.h>
#include <stdlib.h>

static struct pak_mode const *const modes[PAK_MODE_COUNT] = {
    [PAK_MODE_AT_FINALIZE] = &pak_mode_at_finalize,
    [PAK_MODE_INSTANT] = &pak_mode_instant,
};

bool pak_output_perform_here(struct pak_output *output, unsigned jobs)
{
    struct pak_writer *const writer = &output->writer;
    if (pak_lock_is_mine(&output->lock))
        return false;
    pak_lock_acquire(&output->lock, PAK_FOREVER);
    pak_writer_begin(writer);
    pak_writer_refresh_limits(writer);
    if (jobs & PAK_JOB_FOLLOW_COMPONENT)
        pak_writer_follow_component(writer);
    if (jobs & PAK_JOB_UPDATE)
        pak_writer_update(writer);
    if (jobs & PAK_JOB_FLUSH)
        pak_writer_flush(writer);
    if (jobs & PAK_JOB_CLOSE)
        pak_writer_close(writer);
    pak_writer_end(writer);
    pak_writer_tell_failure(writer);
    if ((jobs & PAK_JOB_METADATA) && writer->plan->place.rank == 0)
        pak_metadata_write(writer->plan, PAK_GET(writer->state) == PAK_STATE_FINISHED,
                           writer->flush_time);
    pak_lock_release(&output->lock);
    return true;
}

struct pak_output *pak_output_new(struct pak_output_plan *plan)
{
    struct pak_output *const output = calloc(1, sizeof *output);
    if (!output)
        return NULL;
    output->mode = modes[plan->settings.write_mode];
    pak_writer_init(&output->writer, plan);
    plan->recorder->options.listener = (struct pak_listener){output->mode->changed, NULL, output};
    pak_output_perform_here(output, PAK_JOB_FOLLOW_COMPONENT | PAK_JOB_METADATA);
    return output;
}

/* After a failure the files may be unable to say what they lack. */
static void tell_unwritten_rows(struct pak_writer *writer)
{
    uint64_t const dropped = pak_writer_dropped(writer);
    if (PAK_GET(writer->error) != 0 && dropped > 0)
        pak_log(writer->plan->place.world_rank, "%" PRIu64 " rows were not written", dropped);
}

bool pak_output_delete(struct pak_output *output)
{
    PAK_SET(output->writer.state, PAK_STATE_FINISHED);
    if (!output->mode->perform(output, PAK_JOB_CLOSE | PAK_JOB_METADATA))
        return false;
    tell_unwritten_rows(&output->writer);
    free(output);
    return true;
}

void pak_output_exit(struct pak_output *output, int status)
{
    PAK_SET(output->writer.exit_status, status);
    PAK_SET(output->writer.state, PAK_STATE_EXITED);
    output->mode->perform(output, PAK_JOB_FLUSH | PAK_JOB_METADATA);
    tell_unwritten_rows(&output->writer);
}

void pak_output_follow_component(struct pak_output *output)
{
    output->mode->perform(output, PAK_JOB_FOLLOW_COMPONENT | output->mode->jobs_after_naming);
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
        .value = measured.offset - writer->plan->alignment.offset,
        .uncertainty = measured.uncertainty,
    };
    /* One check less is better than a report that waits for a stalled disk. */
    if (!pak_lock_acquire(&output->lock, PAK_SECOND))
        return;
    pak_clock_log_add(&writer->clock_checks, check);
    pak_lock_release(&output->lock);
}

struct pak_output_losses pak_output_losses(struct pak_output *output)
{
    return (struct pak_output_losses){
        .dropped = pak_writer_dropped(&output->writer),
        .has_failed = PAK_GET(output->writer.error) != 0,
        .is_left_out = !PAK_GET(output->writer.is_chosen),
    };
}
