/* The communicators as the files list them. The list is bounded: a freed one's entry is
 * reused, but not at once, since other ranks may still be stuck on that communicator. */
#ifndef PAK_INTERCEPT_MPI_COMM_ENTRIES_H
#define PAK_INTERCEPT_MPI_COMM_ENTRIES_H

#include "intercept/mpi/tracer.h"

/* Both need the tracer's lock. Adding returns NULL if the list is full. */
struct pak_comm_entry *pak_comm_entry_add(struct pak_comm_summary const *summary);
void pak_comm_entry_mark_freed(struct pak_comm_entry *entry);

/* Notes that the rank has taken or released a lock on the window. Both take the tracer's lock. */
void pak_comm_entry_add_lock(struct pak_comm_entry *entry, struct pak_window_lock lock);
void pak_comm_entry_remove_lock(struct pak_comm_entry *entry, int target);

/* Returns what was in the place of `seq`. It needs no lock, since MPI allows one collective at a
 * time on a communicator. */
static inline struct pak_recent_collective
pak_comm_entry_swap_collective(struct pak_comm_entry *entry, uint64_t seq,
                               struct pak_recent_collective collective, uint64_t new_count)
{
    struct pak_recent_collective *const place =
        &entry->summary.recent[seq % PAK_RECENT_COLLECTIVES];
    struct pak_recent_collective const displaced = *place;
    pak_sequence_begin_change(&entry->version);
    *place = collective;
    entry->summary.collectives = new_count;
    pak_sequence_end_change(&entry->version);
    return displaced;
}

#endif
