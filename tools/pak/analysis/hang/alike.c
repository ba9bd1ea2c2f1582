#include "analysis/hang/alike.h"

#include "analysis/hang/threads.h"

/* Calls are alike if they have the same call site, role and obstacle, whatever their peers. */
static bool calls_alike(struct hang_job const *job, struct hang_wait const *a,
                        struct hang_wait const *b)
{
    if (!a->lead || !b->lead || a->lead->obstacle != b->lead->obstacle ||
        a->lead->row->role != b->lead->row->role ||
        hang_site_of(job, a->pak, a->row) != hang_site_of(job, b->pak, b->row))
        return false;
    struct pak_row const *const here = a->lead->row;
    struct pak_row const *const there = b->lead->row;
    return !pak_row_is_collective(here) || (here->comm == there->comm && here->seq == there->seq);
}

static bool events_alike(struct hang_wait const *a, struct hang_wait const *b)
{
    return a->component == b->component && a->row->type == b->row->type &&
           a->row->name.text == b->row->name.text && a->row->datetime.text == b->row->datetime.text;
}

bool hang_waits_alike(struct hang_job const *job, struct hang_wait const *a,
                      struct hang_wait const *b)
{
    if (a->cause.kind != b->cause.kind || !events_alike(a, b))
        return false;
    if (!pak_row_is_mpi(a->row))
        return a->cause.node == b->cause.node;
    return a->is_enclosed == b->is_enclosed && (!a->is_enclosed || events_alike(&a[-1], &b[-1])) &&
           calls_alike(job, a, b);
}

bool hang_is_told_with(struct hang_job const *job, struct hang_wait const *wait,
                       struct hang_wait const *other, bool const *within)
{
    return hang_waits_alike(job, wait, other) && (!within || within[other->node]);
}

struct hang_set hang_ranks_behind(struct hang_diagnosis const *diagnosis, size_t node,
                                  bool const *within)
{
    size_t const rank_count = diagnosis->job->rank_count;
    struct hang_search search = hang_search_new(&diagnosis->graph, within, rank_count);
    hang_search_from(&search, node);
    struct hang_set set = {0};
    for (size_t i = 0; i < rank_count; i++)
        if (search.seen[i])
            hang_set_add(&set, i);
    hang_search_free(&search);
    return set;
}

bool hang_wait_is_within(struct hang_wait const *wait, bool const *within)
{
    return wait->cause.kind != HANG_CAUSE_NONE && (!within || within[wait->node]);
}
