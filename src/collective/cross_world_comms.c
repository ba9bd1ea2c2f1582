#include "collective/cross_world_comms.h"

#include <pthread.h>
#include <stdlib.h>

struct listed_comm {
    MPI_Comm comm;
    uint64_t id;
    struct listed_comm *older;
};

/* The lock is never held across an MPI call. */
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static struct listed_comm *newest;

static struct listed_comm **link_to(uint64_t id)
{
    struct listed_comm **link = &newest;
    while (*link && (*link)->id != id)
        link = &(*link)->older;
    return link;
}

bool pak_cross_world_comm_exists(uint64_t id)
{
    pthread_mutex_lock(&listing);
    bool const exists = *link_to(id) != NULL;
    pthread_mutex_unlock(&listing);
    return exists;
}

void pak_cross_world_comm_free(uint64_t id)
{
    pthread_mutex_lock(&listing);
    struct listed_comm **const link = link_to(id);
    struct listed_comm *const listed = *link;
    if (listed)
        *link = listed->older;
    pthread_mutex_unlock(&listing);
    if (listed)
        PMPI_Comm_free(&listed->comm);
    free(listed);
}

/* Members made them in one order, so they also free them in one. No other thread is in MPI. */
static int free_all(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    while (newest)
        pak_cross_world_comm_free(newest->id);
    return MPI_SUCCESS;
}

static void free_all_at_finalize(void)
{
    int key = MPI_KEYVAL_INVALID;
    if (PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_all, &key, NULL) != MPI_SUCCESS)
        return;
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
}

bool pak_cross_world_comm_add(struct pak_group const *group)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, free_all_at_finalize);
    struct listed_comm *const listed = malloc(sizeof *listed);
    if (!listed)
        return false;
    pthread_mutex_lock(&listing);
    *listed = (struct listed_comm){group->comm, group->id, newest};
    newest = listed;
    pthread_mutex_unlock(&listing);
    return true;
}
