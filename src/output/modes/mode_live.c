/* The live mode: the helper thread does all writing, so a stalled disk cannot hold up the model
 * for long. */
#include "output/modes/mode.h"

#include <errno.h>

static bool may_go_on(struct pak_helper *helper, void *subject)
{
    struct pak_thread *const thread = subject;
    return !pak_writer_takes_rows(&helper->files->writer) ||
           PAK_GET(thread->ring.head) - PAK_ACQUIRE(thread->progress.consumed) <
               thread->ring.capacity;
}

static void wait_for_room(void *context, struct pak_thread *thread)
{
    struct pak_helper *const helper = context;
    if (!pak_writer_takes_rows(&helper->files->writer))
        return;
    int const saved_errno = errno;
    if (!helper->takes_jobs) {
        pak_rank_files_perform(helper->files, PAK_JOB_WRITE_EVENTS_AND_TOTALS);
    } else {
        if (!(atomic_load(&helper->jobs) & PAK_JOB_WRITE_ROWS))
            pak_helper_ask(helper, PAK_JOB_WRITE_ROWS);
        pak_helper_await(helper, may_go_on, thread);
    }
    errno = saved_errno;
}

static struct pak_listener listener(struct pak_helper *helper)
{
    return (struct pak_listener){.ring_fills = wait_for_room, .context = helper};
}

struct pak_mode const pak_mode_live = {
    .listener = listener,
    .helper_duty = PAK_HELPER_EMPTIES_RINGS,
    .writes_behind = true,
};
