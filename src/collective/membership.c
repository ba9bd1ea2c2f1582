#include "collective/membership.h"

#include "base/hash.h"
#include "collective/cross_world_comms.h"
#include "collective/deferred_free.h"
#include "output/files/launch.h"

/* It avoids MPI_Comm_dup, which would run the callbacks of the model's attributes and, before
 * MPI 4, pass on its hints. A failure goes to the handler of `comm`, which by default aborts. */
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

/* The id is not made from world ranks, as they repeat in a spawned world. */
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

/* Takes the group's id from rank 0, and finds out whether this rank is of rank 0's world.
 * MPI forbids comparing a session's group with the world's, so that is done only on a sign of a
 * second world. Ranks that show none agree on the world's size, which collective steps rely on. */
static void compare_with_first_rank(struct pak_group *group)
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
    bool const may_be_from_other_world = first.world != world || parent != MPI_COMM_NULL ||
                                         group->place.size > group->place.world_size;
    group->is_from_other_world = may_be_from_other_world && !world_has_first_rank_of(group->comm);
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
    compare_with_first_rank(group);
    pak_deferred_free_collect(group);
    return 0;
}

void pak_group_merge_worlds(struct pak_group *group)
{
    struct pak_place *const place = &group->place;
    int const share = place->rank == 0 ? place->world_size : group->is_from_other_world;
    int up_to_here = 0;
    int all = 0;
    int const scanned = PMPI_Scan(&share, &up_to_here, 1, MPI_INT, MPI_SUM, group->comm);
    int const added = PMPI_Allreduce(&share, &all, 1, MPI_INT, MPI_SUM, group->comm);
    if (scanned == MPI_SUCCESS && added == MPI_SUCCESS) {
        place->world_rank = group->is_from_other_world ? up_to_here - 1 : place->world_rank;
        place->world_size = all;
    }
    group->spans_worlds = pak_cross_world_comm_add(group);
}

bool pak_group_is_finalized(struct pak_group const *group)
{
    return group->comm != MPI_COMM_NULL &&
           (!pak_mpi_is_running() ||
            (group->spans_worlds && !pak_cross_world_comm_exists(group->id)));
}

void pak_group_leave(struct pak_group *group)
{
    if (group->comm != MPI_COMM_NULL)
        pak_deferred_free_add(group);
    *group = pak_group_alone(group);
}
