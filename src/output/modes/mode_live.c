/* The helper thread does all writing, so a stalled disk cannot hold the model for long. */
#include "output/modes/mode.h"

#include <errno.h>

static bool may_go_on(struct pak_output *output, void *subject)
{
    struct pak_thread *const thread = subject;
    return !pak_writer_is_active(&output->writer) ||
           PAK_GET(thread->ring.head) - PAK_ACQUIRE(thread->progress.consumed) <
               thread->ring.capacity;
}

static void wait_for_room(void *context, struct pak_thread *thread)
{
    struct pak_output *const output = context;
    struct pak_helper *const helper = &output->helper;
    if (!pak_writer_is_active(&output->writer))
        return;
    int const saved_errno = errno;
    if (!helper->exists) {
        pak_output_perform_here(output, PAK_JOB_REFRESH);
    } else {
        if (!(atomic_load(&helper->jobs) & PAK_JOB_DRAIN))
            pak_helper_ask(helper, PAK_JOB_DRAIN);
        pak_helper_await(output, may_go_on, thread);
    }
    errno = saved_errno;
}

struct pak_mode const pak_mode_live = {
    .ring_fills = wait_for_room,
    .has_helper = true,
    .writes_behind = true,
    .perform = pak_helper_perform,
};
