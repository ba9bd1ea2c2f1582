#include "record/thread.h"

void pak_thread_await_room(struct pak_thread *thread)
{
    uint64_t const head = PAK_GET(thread->ring.head);
    uint64_t const capacity = thread->ring.capacity;
    uint64_t const half = (capacity + 1) / 2;
    if (head - PAK_ACQUIRE(thread->progress.consumed) >= half)
        thread->listener.ring_fills(thread->listener.context, thread);
    /* If there is still no room, nobody is reading: overwrite for a lap before asking again. */
    uint64_t const consumed = PAK_ACQUIRE(thread->progress.consumed);
    uint64_t const used = head - consumed;
    thread->room_until =
        used < half ? consumed + half : (used < capacity ? consumed : head) + capacity;
}
