/* What a preloaded pak keeps besides rows. As elsewhere, lists only grow and nodes never
 * move, so the helper thread and signal handlers read them without a lock. */
#ifndef PAK_RECORD_MPI_RECORD_H
#define PAK_RECORD_MPI_RECORD_H

#include "record/native_stack.h"
#include "record/open_events.h"
#include "record/site_totals.h"

enum {
    PAK_MAX_PEERS = 4096,
    PAK_PEER_BUCKETS = 251, /* a prime, since neighbours on a grid are powers of two apart */
    PAK_RECENT_COLLECTIVES = 8,
    PAK_MEMBERS_BYTES = 128,
    PAK_FILE_NAME_BYTES = 96,
    PAK_LISTED_LOCKS = 8
};

struct pak_peer_totals {
    int rank;
    atomic_int last_tag;
    _Atomic int64_t last_comm;
    _Atomic uint64_t sent;
    _Atomic uint64_t sent_bytes;
    _Atomic uint64_t received;
    _Atomic uint64_t received_bytes;
    _Atomic uint64_t sent_envelopes;
    _Atomic uint64_t received_envelopes;
    struct pak_peer_totals *next_in_bucket;
    struct pak_peer_totals *older;
};

struct pak_scratch {
    void *memory;
    size_t bytes;
};

struct pak_type_size {
    uintptr_t type;
    int64_t size;
    uint64_t types_freed; /* when the size was asked; it is valid until another is freed */
};

/* What a thread has done between its unsuccessful polls, since that was last reviewed. */
struct pak_poll_review {
    pak_ticks_t began;
    pak_ticks_t due;
    pak_ns_t cpu_time;
    uint64_t polls;
    pak_ticks_t between_polls;
    pak_ns_t has_computed_for; /* over the reviews in a row that found it computing */
};

/* It lies in the future, so no time has passed since. */
#define PAK_NO_PREVIOUS_CALL UINT64_MAX

/* The totals of one thread's MPI calls. */
struct pak_mpi_totals {
    struct pak_site_table sites;
    _Atomic(struct pak_peer_totals *) newest_peer;
    _Atomic enum pak_misuse misuse; /* by the wait that the thread is in */
    /* The writer asks the thread to measure how long its next calls leave the core. */
    atomic_int calls_to_meter;
    _Atomic pak_ns_t off_core;
    int peer_count;
    struct pak_peer_totals *buckets[PAK_PEER_BUCKETS];

    /* Only the owning thread uses these. */
    pak_ticks_t last_end;       /* of its previous call, or PAK_NO_PREVIOUS_CALL */
    struct pak_scratch scratch; /* for long arrays of requests */
    struct pak_type_size last_type;
    struct pak_poll_review review;
    uintptr_t code_begin; /* of the binary that has the last site that was not in the table */
    uintptr_t code_bytes;
};

PAK_INLINE struct pak_peer_totals **pak_mpi_totals_bucket(struct pak_mpi_totals *totals, int rank)
{
    return &totals->buckets[(unsigned)rank % PAK_PEER_BUCKETS];
}

PAK_COLD struct pak_peer_totals *pak_mpi_totals_add_peer(struct pak_mpi_totals *totals, int rank);

/* Creates it on first use. NULL past PAK_MAX_PEERS, or without memory. */
PAK_INLINE struct pak_peer_totals *pak_mpi_totals_peer(struct pak_mpi_totals *totals, int rank)
{
    for (struct pak_peer_totals *peer = *pak_mpi_totals_bucket(totals, rank); peer;
         peer = peer->next_in_bucket)
        if (PAK_LIKELY(peer->rank == rank))
            return peer;
    return pak_mpi_totals_add_peer(totals, rank);
}

void pak_mpi_totals_delete(struct pak_mpi_totals *totals);

enum pak_comm_kind {
    PAK_COMM_INTRA,
    PAK_COMM_INTER,
    PAK_COMM_WINDOW,
    PAK_COMM_FILE,
    PAK_COMM_KIND_COUNT
};

struct pak_recent_collective {
    struct pak_name const *function;
    int root;
    int64_t bytes; /* negative unless MPI demands the same of all members */
};

struct pak_window_lock {
    int target; /* negative for all */
    bool is_exclusive;
};

struct pak_comm_summary {
    _Alignas(16) int64_t id;
    uint64_t collectives;
    enum pak_comm_kind kind;
    int size;
    int rank;
    int remote_size; /* negative unless PAK_COMM_INTER */
    bool is_freed;
    struct pak_recent_collective recent[PAK_RECENT_COLLECTIVES]; /* by seq, modulo their number */
    char members[PAK_MEMBERS_BYTES];
    char remote_members[PAK_MEMBERS_BYTES];
    uintptr_t site; /* of the call that made a window or opened a file */
    char file_name[PAK_FILE_NAME_BYTES];
    int lock_count; /* may be more than are listed */
    struct pak_window_lock locks[PAK_LISTED_LOCKS];
};

struct pak_comm_entry {
    _Atomic uint64_t version; /* a sequence lock over the summary */
    struct pak_comm_summary summary;
    struct pak_comm_entry *older;
};

struct pak_module {
    uintptr_t base;
    uintptr_t begin;
    uintptr_t end;
    struct pak_module *older;
    char build_id[PAK_BUILD_ID_BYTES];
    char path[];
};

/* What all threads share. Writers take turns under a lock of their own. */
struct pak_mpi_record {
    struct pak_open_events requests;
    _Atomic(struct pak_comm_entry *) newest_comm;
    _Atomic(struct pak_module *) newest_module;
    struct pak_name const *functions[PAK_MAX_MPI_FUNCTIONS];
    /* The rank's elapsed time lies between these. Each is 0 until then. */
    _Atomic pak_ns_t init_ended;
    _Atomic pak_ns_t finalize_began;
};

void pak_mpi_record_delete(struct pak_mpi_record *record);

#endif
