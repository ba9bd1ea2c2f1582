#include "collective/deferred_free.h"

#include "collective/cross_world_comms.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_PROPOSED = 8, MAX_KEPT = 64 };

struct unused_comm {
    MPI_Comm comm;
    uint64_t id;
    int size;
    bool spans_worlds;
};

/* The list has the oldest first. The lock is never held across an MPI call. */
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static struct unused_comm *list;
static int count;

static void append(struct unused_comm entry)
{
    pthread_mutex_lock(&listing);
    struct unused_comm *const longer = realloc(list, ((size_t)count + 1) * sizeof *list);
    if (longer) {
        list = longer;
        list[count++] = entry;
    }
    pthread_mutex_unlock(&listing);
}

void pak_deferred_free_add(struct pak_group const *group)
{
    append((struct unused_comm){group->comm, group->id, group->place.size, group->spans_worlds});
}

static struct unused_comm remove_at(int index)
{
    struct unused_comm const entry = list[index];
    memmove(&list[index], &list[index + 1], (size_t)(--count - index) * sizeof *list);
    return entry;
}

/* Both give an entry of size 0 if there is none. */
static struct unused_comm take(uint64_t id)
{
    struct unused_comm entry = {0};
    pthread_mutex_lock(&listing);
    for (int i = 0; i < count && entry.size == 0; i++)
        if (list[i].id == id)
            entry = remove_at(i);
    pthread_mutex_unlock(&listing);
    return entry;
}

static struct unused_comm take_surplus(void)
{
    pthread_mutex_lock(&listing);
    struct unused_comm const entry = count > MAX_KEPT ? remove_at(0) : (struct unused_comm){0};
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

static void free_comm(struct unused_comm entry)
{
    if (entry.spans_worlds)
        pak_cross_world_comm_free(entry.id);
    else
        PMPI_Comm_free(&entry.comm);
}

static void free_if_all_are_done(struct pak_group const *group, uint64_t const ids[MAX_PROPOSED])
{
    struct unused_comm entries[MAX_PROPOSED];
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

void pak_deferred_free_collect(struct pak_group const *group)
{
    uint64_t ids[MAX_PROPOSED] = {0};
    propose_newest(ids);
    if (pak_group_broadcast(group, ids, sizeof ids) == 0 && ids[0] != 0)
        free_if_all_are_done(group, ids);

    /* The members of the oldest have not been in one pak_new since. Rather than use up the model's
     * communicators, we free those and rely on what the standard expects: that freeing is local. */
    for (struct unused_comm entry; (entry = take_surplus()).size > 0;)
        free_comm(entry);
}
