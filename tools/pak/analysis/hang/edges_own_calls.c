/* Ranks that are done early sit in pak_report by design, so it is held only if none of the late
 * ranks advances. */
#include "analysis/hang/edges.h"
#include "util/memory.h"
#include "util/numbering.h"

#include <stdlib.h>

static bool is_late(struct hang_rank const *rank, struct pak_read_group const *group)
{
    for (size_t k = 0; k < rank->pak_count; k++) {
        struct pak_read_group const *const own = &rank->paks[k]->comments.totals.group;
        if (own->id == group->id && own->reports < group->reports)
            return true;
    }
    return false;
}

/* The members of a pak that is still being made are not known. */
static struct hang_cause link_late(struct hang_graph *graph, struct hang_job const *job,
                                   struct pak_read_group const *group)
{
    struct hang_cause cause = {.kind = HANG_PEERS_ARE_LATE,
                               .node = hang_graph_add_node(graph, HANG_ANY_OF)};
    bool const is_report = strcmp(group->call, PAK_REPORT_CALL) == 0;
    size_t late = 0;
    for (size_t i = 0; is_report && i < job->rank_count; i++) {
        if (is_late(&job->ranks[i], group)) {
            hang_graph_add_edge(graph, cause.node, i);
            late++;
        }
    }
    if (late > 0)
        return cause;
    cause = (struct hang_cause){.kind = HANG_PEERS_UNKNOWN, .node = hang_graph_add_unsure(graph)};
    for (size_t i = 0; i < job->rank_count; i++)
        hang_graph_add_edge(graph, cause.node, i);
    return cause;
}

void hang_add_own_call_edges(struct hang_graph *graph, struct hang_job const *job,
                             struct hang_waits *waits)
{
    struct pak_numbering known = {0};
    struct hang_cause *const causes = pak_allocate(waits->count, sizeof *causes);
    for (size_t i = 0; i < waits->count; i++) {
        struct hang_wait *const wait = &waits->items[i];
        if (!wait->is_stuck || wait->row != job->ranks[wait->rank].own_call)
            continue;
        struct pak_read_group const *const group = &wait->pak->comments.totals.group;
        size_t number = 0;
        if (pak_number(&known, &(struct pak_key){{group->call}, {group->id, group->reports}},
                       &number))
            causes[number] = link_late(graph, job, group);
        wait->cause = causes[number];
    }
    free(causes);
    pak_numbering_free(&known);
}
