/* A rank makes its files as it enters MPI_Init. So while none has left that call, a rank without
 * files has not reached it, unless it is not under pak run. */
#include "analysis/hang/edges.h"
#include "util/memory.h"

#include <stdlib.h>

static bool is_in_init(struct hang_rank const *rank)
{
    return rank->preloaded && rank->fate != HANG_UNKNOWN &&
           rank->preloaded->comments.totals.function_count == 0;
}

int *hang_unstarted_ranks(struct hang_job const *job, size_t *count)
{
    int *ranks = NULL;
    *count = 0;
    for (int rank = 0; rank < job->run->unstarted_ranks; rank++)
        *PAK_APPEND(ranks, *count) = rank;
    if (job->rank_count != job->run->file_count ||
        hang_count_ranks(job, is_in_init) != job->rank_count)
        return ranks;
    for (size_t i = 0; i < job->absent.count; i++)
        for (size_t k = 0; k < job->absent.components[i].missing_rank_count; k++)
            *PAK_APPEND(ranks, *count) = job->absent.components[i].missing_ranks[k];
    return ranks;
}

static struct hang_operation link_unstarted(struct hang_graph *graph, struct hang_job const *job)
{
    size_t count = 0;
    free(hang_unstarted_ranks(job, &count));
    if (count > 0)
        return (struct hang_operation){NULL, HANG_RANKS_NOT_STARTED,
                                       hang_graph_add_node(graph, HANG_DEAD_END)};
    bool const sees_all = job->absent.untraced == 0 && job->absent.left_out == 0;
    return (struct hang_operation){NULL, sees_all ? HANG_ALL_ENTERED : HANG_UNSEEN_PEER,
                                   hang_graph_add_node(graph, HANG_OPAQUE)};
}

void hang_add_init_edges(struct hang_graph *graph, struct hang_job const *job,
                         struct hang_waits *waits)
{
    struct hang_operation operation = {0};
    for (size_t i = 0; i < waits->count; i++) {
        struct hang_wait *const wait = &waits->items[i];
        if (!wait->is_stuck || !pak_call_is(wait->row, PAK_KIND_INIT))
            continue;
        if (!operation.row)
            operation = link_unstarted(graph, job);
        operation.row = wait->row;
        hang_wait_depends_on(wait, operation);
    }
}
