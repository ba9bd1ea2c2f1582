/* A rank in a collective setup call waits for the ranks that have never made such a call. */
#include "analysis/hang/edges.h"

#include "format/row.h"
#include "model/lost_rows.h"

#include <pak.h>

/* Setup comes first in a trace, so a rank with more rows than this is taken to be past it. */
enum { SETUP_ROWS = 10000 };

/* The later calls imply the earlier ones, and an exchange implies them all. */
static bool is_at_or_past(int64_t type, int64_t call)
{
    return type >= call && type < PAK_EVENT_TYPE_COUNT && type != PAK_EVENT_TYPE_REGION;
}

/* Earlier releases do not say how far a rank has come, which leaves only its rows. */
static bool has_never_begun(struct pak_run *run, struct pak_snapshot const *pak, int64_t call)
{
    char const *const furthest = pak->comments.totals.furthest_setup;
    for (int type = (int)call; pak_event_type_is_setup(type); type++)
        if (strcmp(furthest, pak_event_type_name(type)) == 0)
            return false;
    if (furthest[0])
        return true;
    if (!pak->files.trace || pak_has_dropped_rows(&pak->comments))
        return false;
    struct pak_reader reader;
    struct pak_read_options const options = {.pool = &run->pool};
    bool lacks = pak_reader_open(&reader, run->directory, pak->files.trace, options);
    struct pak_row row;
    for (int count = 0; lacks && pak_reader_next(&reader, &row); count++)
        lacks = !is_at_or_past(row.type, call) && count < SETUP_ROWS;
    lacks = lacks && reader.damaged_lines == 0;
    pak_reader_close(&reader);
    return lacks;
}

static bool is_late(struct hang_job const *job, struct hang_rank const *rank, int64_t call)
{
    if (rank->fate == HANG_UNKNOWN)
        return false;
    for (size_t k = 0; k < rank->pak_count; k++) {
        struct pak_snapshot const *const pak = rank->paks[k];
        /* Couplers pair different setup calls with each other. */
        for (size_t i = 0; i < pak->open_count; i++)
            if (hang_is_collective_setup(pak->open[i].type) ||
                is_at_or_past(pak->open[i].type, call))
                return false;
        if (pak->comments.totals.field_count > 0 || !has_never_begun(job->run, pak, call))
            return false;
    }
    return true;
}

/* If no rank is late, the call is merely slow, and the wait gets no cause. */
static struct hang_cause find_late_ranks(struct hang_graph *graph, struct hang_job const *job,
                                         int64_t call)
{
    struct hang_cause cause = {.kind = HANG_CAUSE_NONE};
    for (size_t i = 0; i < job->rank_count; i++) {
        if (!is_late(job, &job->ranks[i], call))
            continue;
        if (cause.kind == HANG_CAUSE_NONE)
            cause = (struct hang_cause){.kind = HANG_PEERS_ARE_LATE,
                                        .node = hang_graph_add_node(graph, HANG_ALL_OF)};
        hang_graph_add_edge(graph, cause.node, i);
    }
    return cause;
}

void hang_add_setup_edges(struct hang_graph *graph, struct hang_job const *job,
                          struct hang_waits *waits)
{
    struct hang_cause causes[PAK_EVENT_TYPE_COUNT];
    bool is_known[PAK_EVENT_TYPE_COUNT] = {false};
    for (size_t i = 0; i < waits->count; i++) {
        struct hang_wait *const wait = &waits->items[i];
        int64_t const call = wait->row->type;
        /* A traced coupler's MPI calls show whom it needs, which may not be every rank. */
        if (!wait->is_stuck || !hang_is_collective_setup(call) || pak_has_coupler(wait->pak))
            continue;
        if (!is_known[call])
            causes[call] = find_late_ranks(graph, job, call);
        is_known[call] = true;
        wait->cause = causes[call];
    }
}
