#include "collective/retired.h"

#include "collective/bridges.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_PROPOSED = 8, MAX_KEPT = 64 };

struct retired {
    MPI_Comm comm;
    uint64_t id;
    int size;
    bool is_bridge;
};

/* Oldest first. The lock is never held across an MPI call. */
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static struct retired *list;
static int count;

static void append(struct retired entry)
{
    pthread_mutex_lock(&listing);
    struct retired *const longer = realloc(list, ((size_t)count + 1) * sizeof *list);
    if (longer) {
        list = longer;
        list[count++] = entry;
    }
    pthread_mutex_unlock(&listing);
}

void pak_retired_add(struct pak_group const *group)
{
    append((struct retired){group->comm, group->id, group->place.size, group->is_bridge});
}

static struct retired remove_at(int index)
{
    struct retired const entry = list[index];
    memmove(&list[index], &list[index + 1], (size_t)(--count - index) * sizeof *list);
    return entry;
}

/* Both give an entry of size 0 if there is none. */
static struct retired take(uint64_t id)
{
    struct retired entry = {0};
    pthread_mutex_lock(&listing);
    for (int i = 0; i < count && entry.size == 0; i++)
        if (list[i].id == id)
            entry = remove_at(i);
    pthread_mutex_unlock(&listing);
    return entry;
}

static struct retired take_surplus(void)
{
    pthread_mutex_lock(&listing);
    struct retired const entry = count > MAX_KEPT ? remove_at(0) : (struct retired){0};
    pthread_mutex_unlock(&listing);
    return entry;
}

static void propose_newest(uint64_t ids[MAX_PROPOSED])
{
    pthread_mutex_lock(&listing);
    for (int i = 0; i < MAX_PROPOSED && i < count; i++)
        ids[i] = list[count - 1 - i].id;
    pthread_mutex_unlock(&listing);
}

static void free_comm(struct retired entry)
{
    if (entry.is_bridge)
        pak_bridge_free(entry.id);
    else
        PMPI_Comm_free(&entry.comm);
}

static void free_if_all_are_done(struct pak_group const *group, uint64_t const ids[MAX_PROPOSED])
{
    struct retired entries[MAX_PROPOSED];
    int is_done[MAX_PROPOSED];
    int done[MAX_PROPOSED];
    for (int i = 0; i < MAX_PROPOSED; i++) {
        entries[i] = take(ids[i]);
        is_done[i] = entries[i].size > 0;
    }
    bool const is_counted =
        PMPI_Allreduce(is_done, done, MAX_PROPOSED, MPI_INT, MPI_SUM, group->comm) == MPI_SUCCESS;
    for (int i = MAX_PROPOSED - 1; i >= 0; i--) {
        if (is_done[i] && is_counted && done[i] == entries[i].size)
            free_comm(entries[i]);
        else if (is_done[i])
            append(entries[i]);
    }
}

void pak_retired_free(struct pak_group const *group)
{
    uint64_t ids[MAX_PROPOSED] = {0};
    propose_newest(ids);
    if (pak_group_broadcast(group, ids, sizeof ids) == 0 && ids[0] != 0)
        free_if_all_are_done(group, ids);

    /* The members of these have not met again. Rather than use up the model's communicators,
     * rely on what the standard expects: that freeing is local. */
    for (struct retired entry; (entry = take_surplus()).size > 0;)
        free_comm(entry);
}
