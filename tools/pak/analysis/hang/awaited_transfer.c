#include "analysis/hang/awaited_transfer.h"

#include "util/memory.h"
#include "util/sort.h"
#include "util/text.h"

#include <pak.h>

/* One rank's transfers of the awaited field by event type, those in progress included. */
struct usage {
    int64_t begun[PAK_EVENT_TYPE_COUNT];
    bool is_used[PAK_EVENT_TYPE_COUNT];
};

static void count_use(struct usage *usage, struct hang_wait const *wait, struct hang_use const *use)
{
    struct pak_row const *const row = wait->row;
    if (use->port.field != row->name.text || use->port.component != wait->component ||
        use->type < 0 || use->type >= PAK_EVENT_TYPE_COUNT)
        return;
    usage->is_used[use->type] = true;
    bool const is_other_grid =
        row->grid.length > 0 && use->port.grid[0] && use->port.grid != row->grid.text;
    bool const is_other_target = use->type == PAK_EVENT_TYPE_PUT && row->put_idx >= 0 &&
                                 use->port.put_idx >= 0 && use->port.put_idx != row->put_idx;
    if (is_other_grid || is_other_target)
        return;
    /* One WAIT covers the puts to all targets, so these are not added up. */
    int64_t *const begun = &usage->begun[use->type];
    if (use->type == PAK_EVENT_TYPE_PUT && row->type == PAK_EVENT_TYPE_WAIT)
        *begun = pak_max(*begun, use->transfers);
    else
        *begun = pak_bounded(*begun + use->transfers);
}

static struct usage usage_of(struct hang_rank const *rank, struct hang_wait const *wait)
{
    struct usage usage = {0};
    for (size_t k = 0; k < rank->pak_count; k++)
        for (size_t i = 0; i < hang_count_uses(rank->paks[k]); i++) {
            struct hang_use const use = hang_use_at(rank, rank->paks[k], i);
            /* Another thread's GET may be for a later transfer than ours. */
            if (!use.open || use.open == wait->row || use.type == PAK_EVENT_TYPE_AGET)
                count_use(&usage, wait, &use);
        }
    return usage;
}

static struct hang_awaited_transfer question_of(struct hang_job const *job, struct hang_wait *wait)
{
    struct pak_row const *const row = wait->row;
    struct usage const usage = usage_of(&job->ranks[wait->rank], wait);
    bool const gets = usage.is_used[PAK_EVENT_TYPE_GET] || usage.is_used[PAK_EVENT_TYPE_AGET];
    bool const puts = row->type == PAK_EVENT_TYPE_PUT ||
                      (row->type == PAK_EVENT_TYPE_WAIT && usage.is_used[PAK_EVENT_TYPE_PUT] &&
                       !usage.is_used[PAK_EVENT_TYPE_AGET]);

    int64_t const *const begun = usage.begun;
    int64_t needed = begun[PAK_EVENT_TYPE_GET] + begun[PAK_EVENT_TYPE_AGET];
    if (puts)
        needed = begun[PAK_EVENT_TYPE_PUT];
    else if (row->type == PAK_EVENT_TYPE_WAIT && !gets)
        needed = begun[PAK_EVENT_TYPE_WAIT];
    else if (row->type == PAK_EVENT_TYPE_WAIT) /* of several AGETs in flight, the oldest */
        needed = pak_min(needed, begun[PAK_EVENT_TYPE_GET] + begun[PAK_EVENT_TYPE_WAIT]);

    return (struct hang_awaited_transfer){
        .port = {row->name.text, puts, wait->component, "", puts ? row->put_idx : PAK_NO_NUMBER},
        .needed = pak_max(needed, 1),
        .does_both = gets && usage.is_used[PAK_EVENT_TYPE_PUT],
        .wait = wait,
    };
}

static int order_questions(void const *left, void const *right)
{
    struct hang_awaited_transfer const *const a = left;
    struct hang_awaited_transfer const *const b = right;
    int order = pak_order_texts(a->port.field, b->port.field);
    order = order ? order : pak_order_texts(a->port.component, b->port.component);
    order = order ? order : PAK_ORDER(a->port.puts, b->port.puts);
    order = order ? order : PAK_ORDER(a->port.put_idx, b->port.put_idx);
    order = order ? order : PAK_ORDER(a->does_both, b->does_both);
    return order ? order : PAK_ORDER(a->needed, b->needed);
}

bool hang_questions_equal(struct hang_awaited_transfer const *a,
                          struct hang_awaited_transfer const *b)
{
    return order_questions(a, b) == 0;
}

struct hang_awaited_transfer *hang_questions(struct hang_job const *job, struct hang_waits *waits,
                                             size_t *count)
{
    struct hang_awaited_transfer *const questions = pak_allocate(waits->count, sizeof *questions);
    *count = 0;
    for (size_t i = 0; i < waits->count; i++) {
        struct hang_wait *const wait = &waits->items[i];
        int64_t const type = wait->row->type;
        if (wait->is_stuck && (type == PAK_EVENT_TYPE_GET || type == PAK_EVENT_TYPE_WAIT ||
                               type == PAK_EVENT_TYPE_PUT))
            questions[(*count)++] = question_of(job, wait);
    }
    PAK_SORT(questions, *count, order_questions);
    return questions;
}
