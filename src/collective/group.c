#include "collective/group.h"

#include "base/hash.h"
#include "collective/bridges.h"
#include "collective/retired.h"
#include "output/files/launch.h"

/* One is enough: all ranks take the same steps, and a pair's messages keep their order. */
enum { TAG = 1 };

bool pak_mpi_is_running(void)
{
    int initialized = 0;
    int finalized = 0;
    PMPI_Initialized(&initialized);
    PMPI_Finalized(&finalized);
    return initialized && !finalized;
}

bool pak_mpi_is_callable(void)
{
    if (!pak_mpi_is_running())
        return false;
    int level = MPI_THREAD_SINGLE;
    int is_main = 0;
    PMPI_Query_thread(&level);
    PMPI_Is_thread_main(&is_main);
    return is_main || level == MPI_THREAD_MULTIPLE;
}

void pak_mpi_describe(char *text, size_t size)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    PMPI_Get_library_version(version, &length);
    (void)snprintf(text, size, "%.*s", (int)strcspn(version, "\n"), version);
}

/* Not MPI_Comm_dup, which would run the callbacks of the model's attributes and, before MPI 4,
 * pass on its hints. A failure goes to the handler of `comm`, which by default aborts. */
static MPI_Comm make_private_copy(MPI_Comm comm)
{
    MPI_Errhandler models_handler = MPI_ERRHANDLER_NULL;
    if (PMPI_Comm_get_errhandler(comm, &models_handler) != MPI_SUCCESS)
        return MPI_COMM_NULL;
    PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);

    int is_inter = 0;
    MPI_Group members = MPI_GROUP_NULL;
    MPI_Comm copy = MPI_COMM_NULL;
    if (PMPI_Comm_test_inter(comm, &is_inter) == MPI_SUCCESS && !is_inter &&
        PMPI_Comm_group(comm, &members) == MPI_SUCCESS) {
        if (PMPI_Comm_create(comm, members, &copy) == MPI_SUCCESS)
            PMPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
        else
            copy = MPI_COMM_NULL;
        PMPI_Group_free(&members);
    }
    PMPI_Comm_set_errhandler(comm, models_handler);
    PMPI_Errhandler_free(&models_handler);
    return copy;
}

/* World ranks would not do: they repeat in a spawned world. */
static uint64_t new_id(void)
{
    static atomic_uint groups;
    char const *const process = pak_launch()->process;
    uint64_t const id =
        pak_hash_word(pak_hash_bytes(1, process, strlen(process)), atomic_fetch_add(&groups, 1));
    return id ? id : 1;
}

static bool world_has_first_rank_of(MPI_Comm comm)
{
    MPI_Group members = MPI_GROUP_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    int const first = 0;
    int found = 0;
    if (PMPI_Comm_group(comm, &members) != MPI_SUCCESS)
        return true;
    if (PMPI_Comm_group(MPI_COMM_WORLD, &world) == MPI_SUCCESS) {
        PMPI_Group_translate_ranks(members, 1, &first, world, &found);
        PMPI_Group_free(&world);
    }
    PMPI_Group_free(&members);
    return found != MPI_UNDEFINED;
}

/* A session's group must not meet the world's, so they are compared only on a sign of a second
 * world. Ranks that show none agree on the world's size, on which collective steps depend. */
static void meet_first_rank(struct pak_group *group)
{
    char const *const token = pak_launch()->token;
    uint64_t const world = pak_hash_bytes((uint64_t)group->place.world_size, token, strlen(token));
    struct {
        uint64_t id;
        uint64_t world;
    } first = {new_id(), world};
    pak_group_broadcast(group, &first, sizeof first);
    group->id = first.id;

    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    bool const may_be_guest = first.world != world || parent != MPI_COMM_NULL ||
                              group->place.size > group->place.world_size;
    group->is_guest = may_be_guest && !world_has_first_rank_of(group->comm);
}

int pak_group_join(struct pak_group *group, MPI_Comm comm, struct pak_place launched)
{
    struct pak_place *const place = &group->place;
    *group = (struct pak_group){.comm = MPI_COMM_NULL,
                                .place = {0, 1, launched.world_rank, launched.world_size}};
    if (comm == MPI_COMM_NULL ? !pak_mpi_is_callable() : !pak_mpi_is_running())
        return 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &place->world_rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &place->world_size);
    if (comm == MPI_COMM_NULL)
        return 0;

    group->comm = make_private_copy(comm);
    if (group->comm == MPI_COMM_NULL)
        return PAK_ERR_MPI;
    PMPI_Comm_rank(group->comm, &place->rank);
    PMPI_Comm_size(group->comm, &place->size);
    meet_first_rank(group);
    pak_retired_free(group);
    return 0;
}

void pak_group_admit_guests(struct pak_group *group)
{
    struct pak_place *const place = &group->place;
    int const share = place->rank == 0 ? place->world_size : group->is_guest;
    int up_to_here = 0;
    int all = 0;
    int const scanned = PMPI_Scan(&share, &up_to_here, 1, MPI_INT, MPI_SUM, group->comm);
    int const added = PMPI_Allreduce(&share, &all, 1, MPI_INT, MPI_SUM, group->comm);
    if (scanned == MPI_SUCCESS && added == MPI_SUCCESS) {
        place->world_rank = group->is_guest ? up_to_here - 1 : place->world_rank;
        place->world_size = all;
    }
    group->is_bridge = pak_bridge_add(group);
}

bool pak_group_is_finalized(struct pak_group const *group)
{
    return group->comm != MPI_COMM_NULL &&
           (!pak_mpi_is_running() || (group->is_bridge && !pak_bridge_stands(group->id)));
}

void pak_group_leave(struct pak_group *group)
{
    if (group->comm != MPI_COMM_NULL)
        pak_retired_add(group);
    *group = pak_group_alone(group);
}

bool pak_group_send(struct pak_group const *group, int peer, void const *bytes, int length)
{
    return PMPI_Send(bytes, length, MPI_BYTE, peer, TAG, group->comm) == MPI_SUCCESS;
}

bool pak_group_receive(struct pak_group const *group, int peer, void *bytes, int length)
{
    return PMPI_Recv(bytes, length, MPI_BYTE, peer, TAG, group->comm, MPI_STATUS_IGNORE) ==
           MPI_SUCCESS;
}

int pak_group_minimum(struct pak_group const *group, int value)
{
    int minimum = value;
    if (group->comm == MPI_COMM_NULL)
        return value;
    return PMPI_Allreduce(&value, &minimum, 1, MPI_INT, MPI_MIN, group->comm) == MPI_SUCCESS
               ? minimum
               : 0;
}

/* Not MPI_Bcast: Open MPI 4.1 has the root send the settings to each of 128 ranks in turn. */
int pak_group_broadcast(struct pak_group const *group, void *bytes, int length)
{
    int const rank = group->place.rank;
    int64_t const span = pak_group_span(group);
    bool ok = rank == 0 || pak_group_receive(group, (int)(rank - span), bytes, length);
    for (int64_t distance = span / 2; distance > 0; distance /= 2)
        if (rank + distance < group->place.size)
            ok = pak_group_send(group, (int)(rank + distance), bytes, length) && ok;
    return ok ? 0 : PAK_ERR_MPI;
}
