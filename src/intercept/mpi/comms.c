#include "intercept/mpi/comms.h"

#include "base/hash.h"
#include "base/memory.h"
#include "format/mpi_text.h"
#include "intercept/mpi/comm_entries.h"
#include "intercept/mpi/fatal_errors.h"

#include <limits.h>

/* Ids have 48 bits, so that they survive a spreadsheet's 15 digits and a double. */
#define ID_MASK ((UINT64_C(1) << 48) - 1)

/* Translating a group costs up to its size times the world's. */
#define CHEAP_TRANSLATION (INT64_C(1) << 20)

enum { MEMBER_SET_SLOTS = 4096, SERIES_PER_MEMBER_SET = 32 };

struct pak_comm *pak_comm_world;

static MPI_Group world_group = MPI_GROUP_NULL;
static int world_size;

/* How many communicators have been named after each set of members. */
static struct {
    uint64_t members;
    uint64_t count;
} member_sets[MEMBER_SET_SLOTS];

static int translate(MPI_Group group, int rank)
{
    int world_rank = MPI_UNDEFINED;
    PMPI_Group_translate_ranks(group, 1, &rank, world_group, &world_rank);
    return world_rank == MPI_UNDEFINED ? PAK_NOT_GIVEN : world_rank;
}

static int size_of(MPI_Group group)
{
    int size = 0;
    if (group != MPI_GROUP_NULL)
        PMPI_Group_size(group, &size);
    return size;
}

int pak_group_only_member(MPI_Group group)
{
    /* The call has yet to check it. An invalid Fortran handle arrives as 0. */
    return PAK_KEY_OF(group) && size_of(group) == 1 ? translate(group, 0) : PAK_NOT_GIVEN;
}

static void free_group(MPI_Group group)
{
    if (group != MPI_GROUP_NULL)
        PMPI_Group_free(&group);
}

/* Members of other worlds are skipped, as they all look alike. Gives INT_MAX if none is left. */
static int first_member_of(MPI_Group group)
{
    int first = translate(group, 0);
    MPI_Group ours = MPI_GROUP_NULL;
    if (first < 0 && PMPI_Group_intersection(group, world_group, &ours) == MPI_SUCCESS &&
        size_of(ours) > 0)
        first = translate(ours, 0);
    if (ours != MPI_GROUP_EMPTY)
        free_group(ours);
    return first < 0 ? INT_MAX : first;
}

int pak_comm_look_up_peer(struct pak_comm *comm, int rank)
{
    int cached = PAK_GET(comm->peer_cache[rank]);
    if (PAK_UNLIKELY(cached == 0)) {
        cached = translate(comm->peers, rank) + 2;
        PAK_SET(comm->peer_cache[rank], cached);
    }
    return cached - 2;
}

/* Returns a hash of the members, whose text it also writes if `is_wanted` or it is cheap. */
static uint64_t list_members(MPI_Group group, bool is_wanted, char text[PAK_MEMBERS_BYTES])
{
    int const size = size_of(group);
    int *const ranks = size > 0 && (is_wanted || (int64_t)size * world_size <= CHEAP_TRANSLATION)
                           ? pak_allocate_zeroed(2 * (size_t)size, sizeof *ranks)
                           : NULL;
    if (!ranks)
        return 0;
    int *const world_ranks = ranks + size;
    for (int i = 0; i < size; i++)
        ranks[i] = i;
    PMPI_Group_translate_ranks(group, size, ranks, world_group, world_ranks);
    pak_format_members(text, world_ranks, size);
    uint64_t const hash = pak_hash_bytes(1, (char const *)world_ranks, size * sizeof *ranks);
    pak_free(ranks);
    return hash;
}

static int64_t as_id(uint64_t hash)
{
    return (int64_t)(hash & ID_MASK ? hash & ID_MASK : 1);
}

static int64_t id_by_members(uint64_t members)
{
    int64_t id = PAK_NOT_GIVEN;
    pak_tracer_lock();
    for (uint64_t i = 0; i < MEMBER_SET_SLOTS && id < 0; i++) {
        size_t const slot = (members + i) % MEMBER_SET_SLOTS;
        if (member_sets[slot].count > 0 && member_sets[slot].members != members)
            continue;
        member_sets[slot].members = members;
        id = as_id(pak_hash_word(members, ++member_sets[slot].count));
    }
    pak_tracer_unlock();
    return id;
}

static int64_t id_by_parent(struct pak_comm const *parent, int64_t seq, int first_member)
{
    if (!parent || parent->id < 0)
        return PAK_NOT_GIVEN;
    uint64_t const call = pak_hash_word(pak_hash_word(1, (uint64_t)parent->id), (uint64_t)seq);
    return as_id(pak_hash_word(call, (uint64_t)first_member));
}

/* How a communicator, window or file was made. */
struct origin {
    enum pak_object_kind kind;
    uintptr_t key;
    MPI_Comm members; /* a communicator that has the same ones */
    struct pak_comm const *parent;
    int64_t seq;
    bool keeps_group;
    bool named_by_members;
    uint64_t series; /* communicators with the same members are counted apart in each series */
};

static void name_and_list(struct pak_comm *comm, struct origin const *origin, MPI_Group local,
                          struct pak_comm_summary *summary)
{
    struct pak_comm const *const parent = origin->parent;
    if (origin->keeps_group && parent) {
        comm->id = id_by_parent(parent, origin->seq, 0);
        comm->is_world_order = parent->is_world_order;
        if (parent->entry) {
            memcpy(summary->members, parent->entry->summary.members, PAK_MEMBERS_BYTES);
            memcpy(summary->remote_members, parent->entry->summary.remote_members,
                   PAK_MEMBERS_BYTES);
        }
        return;
    }
    /* A sum, and the lower first member, are the same seen from either side. */
    uint64_t members = list_members(local, origin->named_by_members, summary->members);
    int first = first_member_of(local);
    if (comm->is_inter) {
        int const remote_first = first_member_of(comm->peers);
        members += list_members(comm->peers, origin->named_by_members, summary->remote_members);
        first = remote_first < first ? remote_first : first;
    }
    comm->id = origin->named_by_members ? id_by_members(members + origin->series)
                                        : id_by_parent(parent, origin->seq, first);
}

static struct pak_comm *describe(struct origin const *origin, struct pak_comm_summary *summary)
{
    static enum pak_comm_kind const kinds[] = {PAK_COMM_INTRA, PAK_COMM_WINDOW, PAK_COMM_FILE};
    int is_inter = 0;
    MPI_Group local = MPI_GROUP_NULL;
    struct pak_comm *const comm = pak_allocate_zeroed(1, sizeof *comm);
    if (!comm || PMPI_Comm_test_inter(origin->members, &is_inter) != MPI_SUCCESS ||
        PMPI_Comm_group(origin->members, &local) != MPI_SUCCESS) {
        pak_free(comm);
        return NULL;
    }
    *comm = (struct pak_comm){.handle = {origin->key, origin->kind, NULL},
                              .is_inter = is_inter,
                              .peers = local,
                              .epoch_peers = {PAK_NOT_GIVEN, PAK_NOT_GIVEN, PAK_NOT_GIVEN},
                              .holders = 1};
    if (is_inter)
        PMPI_Comm_remote_group(origin->members, &comm->peers);
    comm->peer_count = size_of(comm->peers);
    comm->peer_cache = pak_allocate_zeroed((size_t)comm->peer_count + 1, sizeof *comm->peer_cache);
    if (!comm->peer_cache)
        comm->peer_count = 0;

    *summary = (struct pak_comm_summary){.kind = is_inter ? PAK_COMM_INTER : kinds[origin->kind],
                                         .size = size_of(local),
                                         .remote_size = is_inter ? size_of(comm->peers) : -1};
    PMPI_Group_rank(local, &comm->rank);
    summary->rank = comm->rank;
    name_and_list(comm, origin, local, summary);
    if (is_inter)
        free_group(local);
    return comm;
}

static void list(struct pak_comm *comm, struct pak_comm_summary *summary)
{
    summary->id = comm->id;
    pak_tracer_lock();
    comm->entry = comm->id >= 0 ? pak_comm_entry_add(summary) : NULL;
    pak_tracer_unlock();
}

static struct pak_comm *enter(struct pak_comm *comm, struct pak_comm_summary *summary)
{
    if (!comm)
        return NULL;
    /* An entry with this handle was freed where we could not see it. */
    pak_comm_mark_freed(pak_comm_take(comm->handle.kind, comm->handle.key));
    list(comm, summary);
    pak_comm_put_back(comm);
    return comm;
}

static struct pak_comm *adopt(MPI_Comm handle)
{
    struct pak_comm_summary summary;
    struct origin const origin = {.key = PAK_KEY_OF(handle), .members = handle};
    struct pak_comm *const comm = describe(&origin, &summary);
    if (comm && handle == MPI_COMM_SELF)
        comm->id = id_by_parent(pak_comm_world, -1, translate(comm->peers, 0));
    return enter(comm, &summary);
}

uintptr_t pak_object_key(enum pak_object_kind kind, void const *address)
{
    if (!address)
        return 0;
    if (kind == PAK_OBJECT_WINDOW)
        return PAK_KEY_OF(*(MPI_Win const *)address);
    return kind == PAK_OBJECT_FILE ? PAK_KEY_OF(*(MPI_File const *)address)
                                   : PAK_KEY_OF(*(MPI_Comm const *)address);
}

/* Threads may create one group at once, with different tags or parents, and end in any order.
 * So each tag and parent has a series of its own. The series are few, since a model that takes a
 * new tag each time must not fill the table of member sets. */
static uint64_t series_of(struct pak_traced_call const *traced, struct pak_comm const *parent)
{
    int const position = traced->function->creation_tag;
    if (!position || !parent)
        return 0;
    return ((uint64_t)parent->id + (uint64_t)pak_int_argument(traced, position)) %
           SERIES_PER_MEMBER_SET;
}

/* Of a long name, the end says most. */
static void copy_file_name(char name[PAK_FILE_NAME_BYTES], char const *path)
{
    size_t const length = strlen(path);
    bool const fits = length < PAK_FILE_NAME_BYTES;
    (void)snprintf(name, PAK_FILE_NAME_BYTES, "%s%s", fits ? "" : "...",
                   fits ? path : path + length + sizeof "..." - PAK_FILE_NAME_BYTES);
}

void pak_comm_note_created(struct pak_traced_call const *traced, struct pak_comm const *parent,
                           int64_t seq)
{
    struct pak_mpi_function const *const function = traced->function;
    enum pak_object_kind const kind = function->created_object;
    uintptr_t const key = pak_object_key(kind, pak_argument(traced, function->created));
    if (kind == PAK_OBJECT_COMM && key == PAK_KEY_OF(MPI_COMM_NULL))
        return;
    if (kind == PAK_OBJECT_WINDOW)
        pak_fatal_errors_watch_window(PAK_AS_HANDLE(MPI_Win, key));
    /* An unknown parent may be a session's, whose groups must not be compared with the world's. */
    if (!parent && MPI_VERSION >= 4)
        return;
    /* MPI_Comm_idup's result may not be used yet, so the parent answers for it. */
    MPI_Comm members = function->keeps_group
                           ? PAK_AS_HANDLE(MPI_Comm, pak_argument(traced, function->comm))
                           : PAK_AS_HANDLE(MPI_Comm, key);
    struct origin const origin = {kind,
                                  key,
                                  members,
                                  parent,
                                  seq,
                                  function->keeps_group,
                                  function->named_by_members,
                                  series_of(traced, parent)};
    struct pak_comm_summary summary;
    struct pak_comm *const comm = describe(&origin, &summary);
    if (kind != PAK_OBJECT_COMM)
        summary.site = (uintptr_t)traced->call->site;
    if (kind == PAK_OBJECT_FILE)
        copy_file_name(summary.file_name, pak_argument(traced, 2));
    enter(comm, &summary);
}

struct pak_comm *pak_comm_new_series(struct pak_traced_call const *traced,
                                     struct pak_comm const *parent, int64_t seq)
{
    struct origin const origin = {
        .members = PAK_AS_HANDLE(MPI_Comm, pak_argument(traced, traced->function->comm)),
        .parent = parent,
        .seq = seq,
        .keeps_group = true};
    struct pak_comm_summary summary;
    struct pak_comm *const series = parent ? describe(&origin, &summary) : NULL;
    if (series)
        list(series, &summary);
    return series;
}

static struct pak_comm *comm_of(struct pak_handle *handle)
{
    return handle ? PAK_CONTAINER_OF(handle, struct pak_comm, handle) : NULL;
}

static struct pak_comm *look_up(enum pak_object_kind kind, uintptr_t key)
{
    pak_tracer_lock();
    struct pak_comm *const comm = comm_of(pak_handle_find(kind, key));
    pak_tracer_unlock();
    return comm;
}

/* Without the lock, a second thread would replace and free the entry that the first has made. */
static struct pak_comm *adopt_once(uintptr_t key)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    struct pak_comm *comm = look_up(PAK_OBJECT_COMM, key);
    if (!comm)
        comm = adopt(PAK_AS_HANDLE(MPI_Comm, key));
    pthread_mutex_unlock(&lock);
    return comm;
}

struct pak_comm *pak_comm_find(enum pak_object_kind kind, uintptr_t key)
{
    struct pak_comm *const comm = look_up(kind, key);
    if (comm || kind != PAK_OBJECT_COMM)
        return comm;

    /* Asking about an invalid handle would raise the model's error in the wrong call. So
     * only the two that exist without being created are adopted. */
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    bool const exists =
        key == PAK_KEY_OF(MPI_COMM_SELF) || (parent != MPI_COMM_NULL && key == PAK_KEY_OF(parent));
    return exists ? adopt_once(key) : NULL;
}

struct pak_comm *pak_comm_take(enum pak_object_kind kind, uintptr_t key)
{
    pak_tracer_lock();
    struct pak_comm *const comm = comm_of(pak_handle_take(kind, key));
    pak_tracer_unlock();
    return comm;
}

void pak_comm_put_back(struct pak_comm *comm)
{
    pak_tracer_lock();
    if (comm)
        pak_handle_put(&comm->handle);
    pak_tracer_unlock();
}

void pak_comm_mark_freed(struct pak_comm *comm)
{
    pak_tracer_lock();
    if (comm && comm->entry)
        pak_comm_entry_mark_freed(comm->entry);
    pak_tracer_unlock();
    pak_comm_release(comm);
}

struct pak_comm *pak_comm_hold(struct pak_comm *comm)
{
    if (comm && comm != pak_comm_world)
        atomic_fetch_add(&comm->holders, 1);
    return comm;
}

static void destroy(struct pak_comm *comm)
{
    free_group(comm->peers);
    pak_free(comm->peer_cache);
    pak_free(comm);
}

void pak_comm_release(struct pak_comm *comm)
{
    if (comm && comm != pak_comm_world && atomic_fetch_sub(&comm->holders, 1) == 1)
        destroy(comm);
}

int64_t pak_comm_begin_collective(struct pak_comm *comm, struct pak_recent_collective call)
{
    if (!comm)
        return PAK_NOT_GIVEN;
    uint64_t const seq = comm->collectives++;
    if (comm->entry)
        comm->displaced = pak_comm_entry_swap_collective(comm->entry, seq, call, seq + 1);
    return (int64_t)seq;
}

bool pak_comm_withdraw_collective(struct pak_comm *comm, int64_t seq)
{
    if (comm->collectives != (uint64_t)seq + 1)
        return false;
    comm->collectives--;
    if (comm->entry)
        pak_comm_entry_swap_collective(comm->entry, comm->collectives, comm->displaced,
                                       comm->collectives);
    return true;
}

bool pak_comms_start(void)
{
    if (PMPI_Comm_group(MPI_COMM_WORLD, &world_group) != MPI_SUCCESS)
        return false;
    world_size = size_of(world_group);
    struct pak_comm_summary summary;
    struct origin const origin = {.key = PAK_KEY_OF(MPI_COMM_WORLD), .members = MPI_COMM_WORLD};
    struct pak_comm *const world = describe(&origin, &summary);
    if (!world)
        return false;
    world->id = 0;
    world->is_world_order = true;
    if (world_size > 1)
        (void)snprintf(summary.members, sizeof summary.members, "0-%d", world_size - 1);
    pak_comm_world = enter(world, &summary);
    return true;
}

void pak_comms_stop(void)
{
    destroy(pak_comm_world);
    pak_comm_world = NULL;
    free_group(world_group);
}
