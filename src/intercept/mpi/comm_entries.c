#include "intercept/mpi/comm_entries.h"

#include "base/memory.h"

enum { MAX_ENTRIES = 1024, KEPT_AFTER_FREE = 64 };

static int entry_count;

/* A queue, oldest first. */
static struct pak_comm_entry *retired[MAX_ENTRIES];
static size_t retired_first;
static size_t retired_count;

struct pak_comm_entry *pak_comm_entry_add(struct pak_comm_summary const *summary)
{
    if (retired_count > (entry_count < MAX_ENTRIES ? KEPT_AFTER_FREE : 0)) {
        struct pak_comm_entry *const entry = retired[retired_first];
        retired_first = (retired_first + 1) % MAX_ENTRIES;
        retired_count--;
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

void pak_comm_entry_retire(struct pak_comm_entry *entry)
{
    pak_sequence_begin_change(&entry->version);
    entry->summary.is_freed = true;
    pak_sequence_end_change(&entry->version);
    retired[(retired_first + retired_count++) % MAX_ENTRIES] = entry;
}
