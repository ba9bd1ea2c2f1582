#include "analysis/hang/groups.h"

#include "analysis/hang/activity.h"
#include "analysis/hang/crashes.h"
#include "analysis/hang/stack_tree.h"
#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

/* Which ranks record the launcher's signal is down to chance, so all count as killed. */
static char const *state_of(struct hang_job const *job, struct hang_rank const *rank)
{
    static char const *const names[] = {
        [HANG_FINISHED] = "finished", [HANG_EXITED] = "exited",   [HANG_ACTIVE] = "running",
        [HANG_VANISHED] = "gone",     [HANG_KILLED] = "killed",   [HANG_UNKNOWN] = "unknown",
        [HANG_FAILED] = "crashed",    [HANG_ABORTED] = "aborted", [HANG_FAULTED] = "crashed",
        [HANG_LEFT] = "exited",       [HANG_CUT_OFF] = "aborted",
    };
    bool const died_with_job = rank->fate == HANG_ACTIVE && job->liveness == HANG_ENDED;
    return names[died_with_job ? HANG_KILLED : rank->fate];
}

static struct hang_member member_of(struct hang_diagnosis const *diagnosis, size_t index)
{
    struct hang_rank const *const rank = &diagnosis->job->ranks[index];
    bool const is_culprit = diagnosis->is_culprit[index];
    bool const went_first = is_culprit && diagnosis->verdict == HANG_VERDICT_CRASHED &&
                            hang_is_silent(diagnosis->job, rank);
    struct hang_member member = {rank, is_culprit,
                                 went_first ? "gone" : state_of(diagnosis->job, rank),
                                 .threads = *hang_threads_of(diagnosis->job, rank)};
    for (size_t k = 0; rank->fate != HANG_UNKNOWN && k < rank->pak_count; k++) {
        struct pak_snapshot const *const pak = rank->paks[k];
        for (size_t i = 0; i < pak->stack_count; i++)
            *PAK_APPEND(member.stack, member.depth) = (struct hang_frame){
                pak, &pak->open[i], hang_site_of(diagnosis->job, pak, &pak->open[i]),
                i == 0 || pak->open[i].thread != pak->open[i - 1].thread};
    }
    return member;
}

PAK_DEFINE_ORDER(order_frames, hang_frame,
                 PAK_BY(starts_thread) || PAK_BY(row->type) || PAK_BY_TEXT(row->name.text) ||
                     PAK_BY_ORDER(pak_order_texts(a->site ? a->site->text : "",
                                                  b->site ? b->site->text : "")) ||
                     PAK_BY_ORDER(PAK_ORDER(hang_has_stopped_polling(a->pak, a->row),
                                            hang_has_stopped_polling(b->pak, b->row))) ||
                     PAK_BY_TEXT(row->datetime.text))

static int order_places(struct hang_member const *a, struct hang_member const *b)
{
    int order = PAK_ORDER(a->is_culprit, b->is_culprit);
    order = order ? order : pak_order_texts(a->rank->component, b->rank->component);
    order = order ? order : pak_order_texts(a->state, b->state);
    order = order ? order : PAK_ORDER(a->depth, b->depth);
    for (size_t i = 0; !order && i < a->depth; i++)
        order = order_frames(&a->stack[i], &b->stack[i]);
    return order;
}

PAK_DEFINE_ORDER(by_events, hang_member,
                 PAK_BY_ORDER(order_places(a, b)) || PAK_BY(rank->world_rank))
PAK_DEFINE_ORDER(by_rank, hang_member, PAK_BY(rank->world_rank))
PAK_DEFINE_ORDER(by_place, hang_member, PAK_BY(place) || PAK_BY(rank->world_rank))

/* Each set of open events is a root of the tree. Ranks enter it in their order, which thus decides
 * between branches of one size. */
static void find_places(struct hang_member *members, size_t count, struct hang_stack_tree *tree,
                        struct pak_pool *pool)
{
    PAK_SORT(members, count, by_events);
    for (size_t i = 1; i < count; i++)
        members[i].place =
            order_places(&members[i - 1], &members[i]) == 0 ? members[i - 1].place : i;
    PAK_SORT(members, count, by_rank);
    for (size_t i = 0; i < count; i++)
        members[i].place = hang_stack_tree_add(tree, pool, members[i].place, &members[i].threads);
    PAK_SORT(members, count, by_place);
}

static int order_hosts(void const *a, void const *b)
{
    return strverscmp(*(char const *const *)a, *(char const *const *)b);
}

static struct hang_group group_of(struct hang_job const *job, struct hang_member const *members,
                                  size_t count)
{
    struct hang_group group = {.members = members,
                               .count = count,
                               .world_ranks = pak_allocate(count, sizeof(int)),
                               .hosts = pak_allocate(count, sizeof(char const *)),
                               .least_quiet = PAK_FOREVER};
    for (size_t i = 0; i < count; i++) {
        struct hang_rank const *const rank = members[i].rank;
        group.world_ranks[i] = rank->world_rank;
        if (rank->main->comments.header.host[0])
            group.hosts[group.host_count++] = rank->main->comments.header.host;
        group.least_quiet = pak_min(group.least_quiet, hang_quiet_time(job, rank));
        group.most_quiet = pak_max(group.most_quiet, hang_quiet_time(job, rank));
    }
    group.host_count = PAK_SORT_UNIQUE(group.hosts, group.host_count, order_hosts);
    return group;
}

/* Without pak run, ranks that wait in MPI are culprits too, but the cause lies with the others. */
static int interest_in(struct hang_member const *member)
{
    struct hang_thread const *const lead = hang_lead_thread(&member->threads);
    if (member->is_culprit)
        return lead && lead->activity == HANG_IN_MPI ? 2 : 3;
    return hang_rank_is_under_way(member->rank);
}

static int order_groups(void const *left, void const *right, void *tree)
{
    struct hang_member const *const a = ((struct hang_group const *)left)->members;
    struct hang_member const *const b = ((struct hang_group const *)right)->members;
    int const order = PAK_ORDER(interest_in(b), interest_in(a));
    return order ? order : hang_stack_tree_order(tree, a->place, b->place);
}

struct hang_groups hang_groups_form(struct hang_diagnosis const *diagnosis)
{
    size_t const count = diagnosis->job->rank_count;
    struct hang_member *const members = pak_allocate(count, sizeof *members);
    for (size_t i = 0; i < count; i++)
        members[i] = member_of(diagnosis, i);
    struct hang_stack_tree tree = {0};
    find_places(members, count, &tree, &diagnosis->job->run->pool);

    struct hang_groups groups = {.members = members, .member_count = count};
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && members[begin].place == members[end].place)
            end++;
        *PAK_APPEND(groups.items, groups.count) =
            group_of(diagnosis->job, &members[begin], end - begin);
    }
    if (groups.count > 0)
        qsort_r(groups.items, groups.count, sizeof *groups.items, order_groups, &tree);
    hang_stack_tree_free(&tree);
    return groups;
}

void hang_groups_free(struct hang_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        free(groups->items[i].hosts);
        free(groups->items[i].world_ranks);
    }
    for (size_t i = 0; i < groups->member_count; i++)
        free(groups->members[i].stack);
    free(groups->items);
    free(groups->members);
}
