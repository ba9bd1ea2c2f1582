#include "analysis/hang/awaited_transfer.h"

#include <pak.h>

/* One rank's transfers of the awaited field by event type, those in progress included. */
struct usage {
    int64_t begun[PAK_EVENT_TYPE_COUNT];
    unsigned types; /* a bit for each that it uses */
};

static void count_use(struct usage *usage, struct hang_wait const *wait,
                      struct pak_field_use const *use)
{
    struct pak_row const *const row = wait->row;
    if (use->field != row->name.text || use->component != wait->component || use->type < 0 ||
        use->type >= PAK_EVENT_TYPE_COUNT)
        return;
    usage->types |= 1U << use->type;
    bool const is_other_grid = row->grid.length > 0 && use->grid[0] && use->grid != row->grid.text;
    bool const is_other_target = use->type == PAK_EVENT_TYPE_PUT && row->put_idx >= 0 &&
                                 use->put_idx >= 0 && use->put_idx != row->put_idx;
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
        for (size_t i = 0; i < pak_use_count(rank->paks[k]); i++) {
            struct pak_field_use const use = pak_use_at(rank->paks[k], i);
            /* Another thread's GET may be for a later transfer than ours. */
            if (!use.row || use.row == wait->row || use.type == PAK_EVENT_TYPE_AGET)
                count_use(&usage, wait, &use);
        }
    return usage;
}

struct hang_awaited_transfer hang_awaited_transfer_of(struct hang_job const *job,
                                                      struct hang_wait const *wait)
{
    struct pak_row const *const row = wait->row;
    struct usage const usage = usage_of(&job->ranks[wait->rank], wait);
    bool const gets = usage.types & (1U << PAK_EVENT_TYPE_GET | 1U << PAK_EVENT_TYPE_AGET);
    bool const puts = pak_is_putting_side(row->type, usage.types);

    int64_t const *const begun = usage.begun;
    int64_t needed = begun[PAK_EVENT_TYPE_GET] + begun[PAK_EVENT_TYPE_AGET];
    if (puts)
        needed = begun[PAK_EVENT_TYPE_PUT];
    else if (row->type == PAK_EVENT_TYPE_WAIT && !gets)
        needed = begun[PAK_EVENT_TYPE_WAIT];
    else if (row->type == PAK_EVENT_TYPE_WAIT) /* of several AGETs in flight, the oldest */
        needed = pak_min(needed, begun[PAK_EVENT_TYPE_GET] + begun[PAK_EVENT_TYPE_WAIT]);

    return (struct hang_awaited_transfer){
        .own = {row->name.text, puts, wait->component,
                .put_idx = puts ? row->put_idx : PAK_NO_NUMBER},
        .number = pak_max(needed, 1),
        .does_both = gets && (usage.types & 1U << PAK_EVENT_TYPE_PUT),
    };
}
