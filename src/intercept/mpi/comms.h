/* Communicators, and windows and files, which are groups with collectives too.
 *
 * Members agree on an id without a message. It is a hash of the parent's id, the creating
 * call's place among the parent's collectives, and the first member. Where the members have
 * no parent in common, it is a hash of them all and of how many they have made before. */
#ifndef PAK_INTERCEPT_MPI_COMMS_H
#define PAK_INTERCEPT_MPI_COMMS_H

#include "intercept/mpi/handles.h"

struct pak_comm {
    struct pak_handle handle;
    int64_t id;
    uint64_t collectives;
    bool is_inter;
    bool is_world_order; /* a peer's rank is its world rank */
    int rank;
    int peer_count;
    MPI_Group peers;        /* the remote group, if there is one */
    atomic_int *peer_cache; /* 0 until looked up; then the world rank, plus 2 */
    int epoch_peers[PAK_EPOCH_COUNT];
    atomic_int holders;
    struct pak_comm_entry *entry;           /* may be NULL */
    struct pak_recent_collective displaced; /* what the latest collective replaced in the entry */
};

extern PAK_HIDDEN struct pak_comm *pak_comm_world;

bool pak_comms_start(void);
void pak_comms_stop(void);

/* Returns NULL if it is not known and cannot be asked about. */
struct pak_comm *pak_comm_find(enum pak_object_kind kind, uintptr_t key);

PAK_INLINE struct pak_comm *pak_comm_of(MPI_Comm comm)
{
    return comm == MPI_COMM_WORLD ? pak_comm_world
                                  : pak_comm_find(PAK_OBJECT_COMM, PAK_KEY_OF(comm));
}

/* Takes it out of the table before a call that frees it, and gives the caller the table's
 * reference. After the call it is put back if that has failed, and else marked as freed. */
struct pak_comm *pak_comm_take(enum pak_object_kind kind, uintptr_t key);
void pak_comm_put_back(struct pak_comm *comm);
void pak_comm_mark_freed(struct pak_comm *comm);

/* A request holds its communicator, which may be freed before it completes. */
struct pak_comm *pak_comm_hold(struct pak_comm *comm);
void pak_comm_release(struct pak_comm *comm);

int pak_comm_look_up_peer(struct pak_comm *comm, int rank);

/* Gives PAK_NOT_GIVEN for a special value, or a process outside the world. */
PAK_INLINE int pak_comm_world_rank(struct pak_comm *comm, int rank)
{
    if (!comm || rank < 0 || rank >= comm->peer_count)
        return PAK_NOT_GIVEN;
    return comm->is_world_order ? rank : pak_comm_look_up_peer(comm, rank);
}

/* Returns the world rank of the group's only member, or PAK_NOT_GIVEN. */
int pak_group_only_member(MPI_Group group);

/* Returns the collective's sequence number. */
int64_t pak_comm_begin_collective(struct pak_comm *comm, struct pak_recent_collective call);

/* Takes back a collective that never began. Returns false if another has come since. */
bool pak_comm_withdraw_collective(struct pak_comm *comm, int64_t seq);

/* Notes what the call, the `seq`th collective of `parent`, has created. */
void pak_comm_note_created(struct pak_traced_call const *traced, struct pak_comm const *parent,
                           int64_t seq);

/* MPI lets ranks start their persistent collectives in different orders. So each gets a
 * communicator of its own, which has no handle. Marking that as freed ends it. May return NULL. */
struct pak_comm *pak_comm_new_series(struct pak_traced_call const *traced,
                                     struct pak_comm const *parent, int64_t seq);

/* Returns the key of the handle that lies at an address. */
uintptr_t pak_object_key(enum pak_object_kind kind, void const *address);

#endif
