#include "model/lost_rows.h"

#include "util/memory.h"

#include <stdlib.h>

struct roll_entry {
    int64_t thread;
    int64_t id;
    int64_t depth;
    pak_ns_t start;
};

/* Deeper than any thread's stack. */
enum { LONGEST_STACK = 1 << 16 };

static int order_entries(void const *left, void const *right)
{
    struct roll_entry const *const a = left;
    struct roll_entry const *const b = right;
    return a->thread != b->thread ? PAK_ORDER(a->thread, b->thread) : PAK_ORDER(a->id, b->id);
}

struct export_roll export_roll_new(struct pak_snapshot const *snapshot)
{
    struct pak_comments const *const comments = &snapshot->comments;
    bool const has_lost =
        comments->status.dropped > 0 || comments->status.write_error > 0 || comments->truncated[0];
    return (struct export_roll){
        .snapshot = snapshot,
        .entries = has_lost ? pak_sorter_new(sizeof(struct roll_entry), order_entries) : NULL};
}

void export_roll_add(struct export_roll *roll, struct pak_row const *row, bool is_unfinished)
{
    roll->finished_rows += !is_unfinished;
    if (roll->entries)
        pak_sorter_add(roll->entries,
                       &(struct roll_entry){row->thread, row->id, row->depth, row->tstart});
}

static struct roll_entry before_first(int64_t thread)
{
    return (struct roll_entry){.thread = thread, .id = -1, .start = INT64_MIN};
}

static pak_ns_t end_of_last_gap(struct pak_sorter *entries)
{
    pak_ns_t time = INT64_MIN;
    struct roll_entry before = before_first(0);
    for (struct roll_entry const *next; (next = pak_sorter_peek(entries));
         pak_sorter_pop(entries)) {
        if (next->thread != before.thread)
            before = before_first(next->thread);
        if (next->id - 1 != before.id && next->start > time)
            time = next->start;
        before = *next;
    }
    return time;
}

/* The events that enclosed the trace's last row have no rows, but do no harm. They are told from
 * real gaps by the depth of all rows after them. */
static pak_ns_t start_of_first_gap(struct pak_sorter *entries)
{
    pak_ns_t time = INT64_MAX;
    pak_ns_t *enclosing = NULL; /* for each of them, the start of the row before */
    size_t count = 0;
    struct roll_entry before = before_first(0);
    for (struct roll_entry const *next; (next = pak_sorter_peek(entries));
         pak_sorter_pop(entries)) {
        if (next->thread != before.thread) {
            before = before_first(next->thread);
            count = 0;
        }
        int64_t const depth = next->depth < LONGEST_STACK ? next->depth : 0;
        for (int64_t id = before.id; id < next->id - 1 && (int64_t)count <= depth; id++)
            *PAK_APPEND(enclosing, count) = before.start;
        for (; count > 0 && (int64_t)count > depth; count--)
            time = enclosing[count - 1] < time ? enclosing[count - 1] : time;
        before = *next;
    }
    free(enclosing);
    return time;
}

/* Only a ring is sure to have kept the newest rows. */
static bool has_newest_rows(struct export_roll const *roll)
{
    struct pak_comments const *const comments = &roll->snapshot->comments;
    return strcmp(comments->header.mode, "at_finalize") == 0 && !comments->truncated[0] &&
           comments->status.write_error <= 0 && roll->finished_rows == comments->totals.rows &&
           comments->totals.untotalled <= 0;
}

struct export_whole export_roll_finish(struct export_roll *roll, bool is_damaged)
{
    struct export_whole whole = {.since = INT64_MIN, .until = INT64_MAX};
    if (is_damaged || roll->snapshot->open_unknown ||
        roll->finished_rows < roll->snapshot->comments.totals.rows) {
        whole.until = INT64_MIN;
    } else if (roll->entries && has_newest_rows(roll)) {
        whole.since = end_of_last_gap(roll->entries);
        whole.lacks_start = true;
    } else if (roll->entries) {
        whole.until = start_of_first_gap(roll->entries);
        whole.lacks_end = true;
    }
    if (roll->entries)
        pak_sorter_free(roll->entries);
    return whole;
}
