/* The instant mode: the recording thread writes each change before its call returns. */
#include "output/modes/mode.h"

#include "base/cancellation.h"

#include <errno.h>

static void write_change(void *context)
{
    struct pak_rank_files *const files = context;
    struct pak_writer *const writer = &files->writer;
    /* The lock is already ours only under a signal handler of the model's. */
    if (!pak_writer_is_active(writer) || pak_lock_is_mine(&files->lock))
        return;

    int const saved_errno = errno;
    struct pak_cancellation const cancellation = pak_hold_cancellation();
    pak_ns_t const began = pak_clock_now_ns();
    pak_lock_acquire(&files->lock, PAK_FOREVER);
    pak_writer_start_timing(writer);
    pak_writer_write_events(writer);
    pak_writer_stop_timing(writer);
    pak_writer_log_failure(writer);
    _Atomic pak_ns_t *const writing = &writer->plan->recorder->writing;
    PAK_SET(*writing, PAK_GET(*writing) + pak_clock_now_ns() - began);
    pak_rank_files_unlock(files);
    pak_restore_cancellation(cancellation);
    errno = saved_errno;
}

static struct pak_listener listener(struct pak_helper *helper)
{
    return (struct pak_listener){.changed = write_change, .context = helper->files};
}

struct pak_mode const pak_mode_instant = {
    .listener = listener,
    .helper_duty = PAK_HELPER_WRITES,
    .jobs_after_naming = PAK_JOB_WRITE_ROWS,
};
