#include "analysis/hang/mismatch.h"

#include "analysis/hang/collectives.h"
#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

bool hang_member_calls_agree(struct hang_member_call const *a, struct hang_member_call const *b)
{
    return a->name == b->name && a->root == b->root && a->bytes == b->bytes;
}

PAK_DEFINE_ORDER(order_calls, hang_member_call,
                 PAK_BY(seq) || PAK_BY_FALLING(is_minority) || PAK_BY_TEXT(name) || PAK_BY(root) ||
                     PAK_BY(bytes) || PAK_BY(rank))

/* A member may have left a collective that the others are stuck in, so its recent ones count. */
static void add_calls(struct hang_mismatch *all, struct pak_comm_member const *member)
{
    struct pak_snapshot const *const pak = member->pak;
    struct pak_item_list const *const recent = &member->entry->recent;
    struct pak_item_list const *const bytes = &member->entry->recent_bytes;
    int64_t const end = pak_bounded(member->entry->collectives);
    int64_t const begin = end - (int64_t)recent->count;
    size_t const first = all->count;
    for (size_t i = 0; i < recent->count; i++)
        *PAK_APPEND(all->calls, all->count) = (struct hang_member_call){
            begin + (int64_t)i,
            recent->items[i].name,
            recent->items[i].number,
            bytes->count == recent->count ? bytes->items[i].number : PAK_NO_NUMBER,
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
                row->seq, row->name.text, row->peer, PAK_NO_NUMBER, member->process, row, false};
    }
}

enum difference { IN_NOTHING, IN_BYTES, IN_ROOT, IN_NAME };

/* An absent number differs from none: on an intercommunicator the root's fellows name no root. */
static enum difference difference_in(struct hang_member_call const *calls, size_t count)
{
    int64_t root = PAK_NO_NUMBER;
    int64_t bytes = PAK_NO_NUMBER;
    enum difference difference = IN_NOTHING;
    for (struct hang_member_call const *call = calls; call < calls + count; call++) {
        if (call->name != calls->name)
            return IN_NAME;
        root = root < 0 ? call->root : root;
        bytes = bytes < 0 ? call->bytes : bytes;
        if (call->root >= 0 && call->root != root)
            difference = IN_ROOT;
        else if (call->bytes >= 0 && call->bytes != bytes && difference == IN_NOTHING)
            difference = IN_BYTES;
    }
    return difference;
}

/* Copies the calls that show the difference, and only that of them. */
static struct hang_mismatch mismatch_of(int64_t comm, struct hang_member_call const *calls,
                                        size_t count, enum difference difference)
{
    struct hang_mismatch mismatch = {.comm = comm, .is_latent = difference == IN_BYTES};
    for (size_t i = 0; i < count; i++) {
        struct hang_member_call call = calls[i];
        call.root = difference == IN_ROOT ? call.root : PAK_NO_NUMBER;
        call.bytes = difference == IN_BYTES ? call.bytes : PAK_NO_NUMBER;
        mismatch.is_latent &= !call.row;
        if (difference == IN_NAME || call.root >= 0 || call.bytes >= 0)
            *PAK_APPEND(mismatch.calls, mismatch.count) = call;
    }
    PAK_SORT(mismatch.calls, mismatch.count, order_calls);
    return mismatch;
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

static bool is_settled(struct hang_mismatch const *found)
{
    return found->count > 0 && !found->is_latent;
}

static void examine(struct hang_mismatch *found, struct pak_comm const *comm)
{
    struct hang_mismatch all = {.comm = comm->id};
    for (size_t i = 0; i < comm->count; i++)
        add_calls(&all, &comm->members[i]);
    PAK_SORT(all.calls, all.count, order_calls);
    for (size_t begin = 0, end = 0; begin < all.count && !is_settled(found); begin = end) {
        while (end < all.count && all.calls[end].seq == all.calls[begin].seq)
            end++;
        enum difference const difference = difference_in(&all.calls[begin], end - begin);
        if (difference == IN_NOTHING)
            continue;
        struct hang_mismatch const next =
            mismatch_of(comm->id, &all.calls[begin], end - begin, difference);
        bool const is_better = found->count == 0 || !next.is_latent;
        free(is_better ? found->calls : next.calls);
        *found = is_better ? next : *found;
    }
    free(all.calls);
}

struct hang_mismatch hang_mismatch_find(struct hang_job const *job, struct hang_waits const *waits,
                                        bool const *in_trouble)
{
    struct pak_comms comms = hang_comms_new(job, waits);
    struct hang_mismatch found = {0};
    for (size_t i = 0; i < comms.count && !is_settled(&found); i++) {
        bool is_suspect = false;
        for (size_t k = 0; k < comms.items[i].count; k++)
            is_suspect |= in_trouble[comms.items[i].members[k].process];
        if (is_suspect)
            examine(&found, &comms.items[i]);
    }
    pak_comms_free(&comms);
    mark_minority(found.calls, found.count);
    return found;
}
