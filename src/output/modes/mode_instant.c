/* The recording thread writes each change before its call returns. */
#include "output/modes/mode.h"

#include <errno.h>

static void write_change(void *context)
{
    struct pak_output *const output = context;
    struct pak_writer *const writer = &output->writer;
    /* The lock is already ours only under a signal handler of the model's. */
    if (!pak_writer_is_active(writer) || pak_lock_is_mine(&output->lock))
        return;

    int const saved_errno = errno;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pak_lock_acquire(&output->lock, PAK_FOREVER);
    pak_writer_begin(writer);
    pak_writer_update(writer);
    pak_writer_end(writer);
    pak_writer_tell_failure(writer);
    pak_output_unlock(output);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

struct pak_mode const pak_mode_instant = {
    .changed = write_change,
    .has_helper = true,
    .jobs_after_naming = PAK_JOB_DRAIN,
    .perform = pak_helper_perform,
};
