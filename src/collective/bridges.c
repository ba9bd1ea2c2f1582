#include "collective/bridges.h"

#include <pthread.h>
#include <stdlib.h>

struct bridge {
    MPI_Comm comm;
    uint64_t id;
    struct bridge *older;
};

/* The lock is never held across an MPI call. */
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static struct bridge *newest;

static struct bridge **link_to(uint64_t id)
{
    struct bridge **link = &newest;
    while (*link && (*link)->id != id)
        link = &(*link)->older;
    return link;
}

bool pak_bridge_stands(uint64_t id)
{
    pthread_mutex_lock(&listing);
    bool const stands = *link_to(id) != NULL;
    pthread_mutex_unlock(&listing);
    return stands;
}

void pak_bridge_free(uint64_t id)
{
    pthread_mutex_lock(&listing);
    struct bridge **const link = link_to(id);
    struct bridge *const bridge = *link;
    if (bridge)
        *link = bridge->older;
    pthread_mutex_unlock(&listing);
    if (bridge)
        PMPI_Comm_free(&bridge->comm);
    free(bridge);
}

/* Members made them in one order, so they also free them in one. No other thread is in MPI. */
static int free_all(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    while (newest)
        pak_bridge_free(newest->id);
    return MPI_SUCCESS;
}

static void await_finalize(void)
{
    int key = MPI_KEYVAL_INVALID;
    if (PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_all, &key, NULL) != MPI_SUCCESS)
        return;
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
}

bool pak_bridge_add(struct pak_group const *group)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, await_finalize);
    struct bridge *const bridge = malloc(sizeof *bridge);
    if (!bridge)
        return false;
    pthread_mutex_lock(&listing);
    *bridge = (struct bridge){group->comm, group->id, newest};
    newest = bridge;
    pthread_mutex_unlock(&listing);
    return true;
}
