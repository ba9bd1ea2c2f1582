/* The communicators as the files list them. The list is bounded: a freed one's entry is
 * reused, but not at once, since other ranks may still be stuck on that communicator. */
#ifndef PAK_PMPI_COMM_ENTRIES_H
#define PAK_PMPI_COMM_ENTRIES_H

#include "pmpi/tracer.h"

/* Both need the tracer's lock. NULL if the list is full. */
struct pak_comm_entry *pak_comm_entry_add(struct pak_comm_summary const *summary);
void pak_comm_entry_retire(struct pak_comm_entry *entry);

/* Needs no lock, since MPI allows one collective at a time on a communicator. */
static inline void pak_comm_entry_note_collective(struct pak_comm_entry *entry,
                                                  struct pak_name const *function, int root)
{
    struct pak_comm_summary *const summary = &entry->summary;
    size_t const place = summary->collectives % PAK_RECENT_COLLECTIVES;
    pak_sequence_begin_change(&entry->version);
    summary->recent[place].function = function;
    summary->recent[place].root = root;
    summary->collectives++;
    pak_sequence_end_change(&entry->version);
}

#endif
