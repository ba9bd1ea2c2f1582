#include "analysis/hang/mismatch.h"

#include "analysis/hang/collectives.h"
#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

bool hang_member_calls_agree(struct hang_member_call const *a, struct hang_member_call const *b)
{
    return a->name == b->name && a->root == b->root;
}

PAK_DEFINE_ORDER(order_calls, hang_member_call,
                 PAK_BY(seq) || PAK_BY_FALLING(is_minority) || PAK_BY_TEXT(name) || PAK_BY(root) ||
                     PAK_BY(rank))

/* A member may have left a collective that the others are stuck in, so its recent ones count. */
static void add_calls(struct hang_mismatch *all, struct pak_comm_member const *member)
{
    struct pak_snapshot const *const pak = member->pak;
    struct pak_collective_list const *const recent = &member->entry->recent;
    int64_t const end = pak_bounded(member->entry->collectives);
    int64_t const begin = end - (int64_t)recent->count;
    size_t const first = all->count;
    for (size_t i = 0; i < recent->count; i++)
        *PAK_APPEND(all->calls, all->count) = (struct hang_member_call){begin + (int64_t)i,
                                                                        recent->calls[i].name,
                                                                        recent->calls[i].root,
                                                                        member->process,
                                                                        NULL,
                                                                        false};
    for (size_t i = 0; i < pak->open_count; i++) {
        struct pak_row const *const row = &pak->open[i];
        if (!pak_row_is_collective(row) || row->comm != all->comm || row->seq < 0)
            continue;
        if (row->seq >= begin && row->seq < end)
            all->calls[first + (size_t)(row->seq - begin)].row = row;
        else
            *PAK_APPEND(all->calls, all->count) = (struct hang_member_call){
                row->seq, row->name.text, row->peer, member->process, row, false};
    }
}

/* Keeps one collective's sorted calls if they disagree, and returns how many; else 0. Calls without
 * a root are ignored, as on an intercommunicator the root's fellow members name none. */
static size_t keep_differences(struct hang_member_call *calls, size_t count)
{
    if (calls[0].name != calls[count - 1].name) {
        for (size_t i = 0; i < count; i++)
            calls[i].root = PAK_NO_NUMBER;
        return count;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (calls[i].root >= 0)
            calls[kept++] = calls[i];
    return kept > 0 && calls[0].root != calls[kept - 1].root ? kept : 0;
}

static void mark_minority(struct hang_member_call *calls, size_t count)
{
    size_t winner = 0;
    size_t most = 0;
    bool is_tie = false;
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && hang_member_calls_agree(&calls[begin], &calls[end]))
            end++;
        if (end - begin >= most) {
            is_tie = end - begin == most;
            most = end - begin;
            winner = begin;
        }
    }
    for (size_t i = 0; i < count; i++)
        calls[i].is_minority = is_tie || !hang_member_calls_agree(&calls[i], &calls[winner]);
    PAK_SORT(calls, count, order_calls);
}

static struct hang_mismatch examine(struct pak_comm const *comm)
{
    struct hang_mismatch all = {.comm = comm->id};
    for (size_t i = 0; i < comm->count; i++)
        add_calls(&all, &comm->members[i]);
    PAK_SORT(all.calls, all.count, order_calls);
    for (size_t begin = 0, end = 0; begin < all.count; begin = end) {
        while (end < all.count && all.calls[end].seq == all.calls[begin].seq)
            end++;
        size_t const count = keep_differences(&all.calls[begin], end - begin);
        if (count == 0)
            continue;
        memmove(all.calls, &all.calls[begin], count * sizeof *all.calls);
        all.count = count;
        mark_minority(all.calls, count);
        return all;
    }
    free(all.calls);
    return (struct hang_mismatch){0};
}

static bool has_held_member(struct pak_comm const *comm, struct hang_waits const *waits,
                            bool const *held)
{
    for (size_t k = 0; k < comm->count; k++) {
        size_t const rank = comm->members[k].process;
        for (size_t i = waits->first[rank]; i < waits->first[rank + 1]; i++)
            if (waits->items[i].cause.kind != HANG_CAUSE_NONE && held[waits->items[i].node])
                return true;
    }
    return false;
}

struct hang_mismatch hang_mismatch_find(struct hang_job const *job, struct hang_waits const *waits,
                                        bool const *held)
{
    struct pak_comms comms = hang_comms_new(job, waits);
    struct hang_mismatch found = {0};
    for (size_t i = 0; i < comms.count && found.count == 0; i++)
        if (has_held_member(&comms.items[i], waits, held))
            found = examine(&comms.items[i]);
    pak_comms_free(&comms);
    return found;
}
