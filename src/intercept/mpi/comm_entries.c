#include "intercept/mpi/comm_entries.h"

#include "base/memory.h"

enum { MAX_ENTRIES = 1024, KEPT_AFTER_FREE = 64 };

static int entry_count;

/* The entries of freed communicators wait in this queue, oldest first. */
static struct pak_comm_entry *freed[MAX_ENTRIES];
static size_t freed_first;
static size_t freed_count;

struct pak_comm_entry *pak_comm_entry_add(struct pak_comm_summary const *summary)
{
    if (freed_count > (entry_count < MAX_ENTRIES ? KEPT_AFTER_FREE : 0)) {
        struct pak_comm_entry *const entry = freed[freed_first];
        freed_first = (freed_first + 1) % MAX_ENTRIES;
        freed_count--;
        pak_sequence_begin_change(&entry->version);
        entry->summary = *summary;
        pak_sequence_end_change(&entry->version);
        return entry;
    }
    struct pak_comm_entry *const entry =
        entry_count < MAX_ENTRIES ? pak_allocate_zeroed(1, sizeof *entry) : NULL;
    if (entry) {
        entry_count++;
        entry->summary = *summary;
        entry->older = PAK_GET(pak_tracer.record->newest_comm);
        PAK_PUBLISH(pak_tracer.record->newest_comm, entry);
    }
    return entry;
}

void pak_comm_entry_mark_freed(struct pak_comm_entry *entry)
{
    pak_sequence_begin_change(&entry->version);
    entry->summary.is_freed = true;
    pak_sequence_end_change(&entry->version);
    freed[(freed_first + freed_count++) % MAX_ENTRIES] = entry;
}

/* The last place stands for all locks that have none. */
void pak_comm_entry_add_lock(struct pak_comm_entry *entry, struct pak_window_lock lock)
{
    struct pak_comm_summary *const window = &entry->summary;
    pak_tracer_lock();
    pak_sequence_begin_change(&entry->version);
    if (window->lock_count < PAK_LISTED_LOCKS) {
        window->locks[window->lock_count] = lock;
    } else {
        struct pak_window_lock *const last = &window->locks[PAK_LISTED_LOCKS - 1];
        *last = (struct pak_window_lock){PAK_NOT_GIVEN, last->is_exclusive || lock.is_exclusive};
    }
    window->lock_count++;
    pak_sequence_end_change(&entry->version);
    pak_tracer_unlock();
}

void pak_comm_entry_remove_lock(struct pak_comm_entry *entry, int target)
{
    struct pak_comm_summary *const window = &entry->summary;
    pak_tracer_lock();
    int const listed =
        window->lock_count < PAK_LISTED_LOCKS ? window->lock_count : PAK_LISTED_LOCKS;
    pak_sequence_begin_change(&entry->version);
    for (int i = 0; i < listed; i++)
        if (window->locks[i].target == target)
            window->locks[i] = window->locks[listed - 1];
    window->lock_count -= window->lock_count > 0;
    pak_sequence_end_change(&entry->version);
    pak_tracer_unlock();
}
