#include "analysis/hang/locks.h"

#include "util/memory.h"

/* With a lock on every rank of a large job, a few of them say enough. */
enum { MOST_HOLDERS = 64 };

struct hang_lock {
    size_t holder;
    int64_t target; /* negative for all */
    bool is_exclusive;
};

/* The files of the first release tell only how many locks a rank has taken and released. */
static bool holds_some_lock(struct pak_read_totals const *totals)
{
    int64_t held = 0;
    for (size_t i = 0; i < totals->function_count; i++) {
        int const kind = pak_mpi_traits(totals->functions[i].name)->kind;
        int64_t const calls = pak_bounded(totals->functions[i].calls);
        held += kind == PAK_KIND_LOCK ? calls : kind == PAK_KIND_UNLOCK ? -calls : 0;
        held = pak_clamp(held, -INT64_MAX / 2, INT64_MAX / 2);
    }
    return held > 0;
}

static void gather(struct hang_locks *locks, struct pak_comm const *window)
{
    for (size_t i = 0; i < window->count; i++) {
        struct pak_comm_member const *const member = &window->members[i];
        struct pak_item_list const *const held = &member->entry->locks;
        for (size_t k = 0; k < held->count; k++)
            *PAK_APPEND(locks->items, locks->count) =
                (struct hang_lock){member->process, held->items[k].number,
                                   strcmp(held->items[k].name, PAK_EXCLUSIVE_LOCK) == 0};
        if (member->entry->site < 0 && holds_some_lock(&member->pak->comments.totals))
            *PAK_APPEND(locks->items, locks->count) =
                (struct hang_lock){member->process, PAK_NO_NUMBER, false};
    }
    locks->are_known = true;
}

static bool covers(struct hang_lock const *lock, int64_t target)
{
    return lock->target < 0 || target < 0 || lock->target == target;
}

/* A call that is still taking its lock may be asking for an exclusive one. */
static bool may_be_exclusive(struct pak_snapshot const *pak, struct pak_row const *row)
{
    struct pak_read_comm const *const window = pak_totals_comm(&pak->comments.totals, row->comm);
    for (size_t i = 0; window && i < window->locks.count; i++)
        if (window->locks.items[i].number == row->peer)
            return strcmp(window->locks.items[i].name, PAK_EXCLUSIVE_LOCK) == 0;
    return pak_call_is(row, PAK_KIND_LOCK) && row->peer >= 0;
}

size_t hang_link_lock_holders(struct hang_linker const *linker, struct hang_locks *locks,
                              struct pak_comm const *window, size_t rank, struct pak_row const *row)
{
    if (!locks->are_known)
        gather(locks, window);
    bool const is_exclusive = may_be_exclusive(linker->job->ranks[rank].preloaded, row);
    size_t node = 0;
    size_t count = 0;
    for (size_t i = 0; i < locks->count && count < MOST_HOLDERS; i++) {
        struct hang_lock const *const lock = &locks->items[i];
        if (lock->holder == rank || !covers(lock, row->peer) ||
            !(is_exclusive || lock->is_exclusive))
            continue;
        node = count++ ? node : hang_graph_add_node(linker->graph, HANG_ANY_OF);
        hang_graph_add_edge(linker->graph, node, lock->holder);
    }
    if (node && (window->has_unseen_members || count == MOST_HOLDERS))
        hang_graph_add_edge(linker->graph, node, linker->anybody);
    return node;
}
