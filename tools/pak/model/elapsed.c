#include "model/elapsed.h"

#include "model/mpi_traits.h"
#include "model/time_axis.h"
#include "util/numbers.h"

static pak_ns_t on_axis(struct pak_snapshot const *pak, pak_ns_t time)
{
    return pak_axis_time(pak, pak_bounded(time));
}

static pak_ns_t time_in(struct pak_read_totals const *totals, enum pak_mpi_kind kind)
{
    pak_ns_t time = 0;
    for (size_t i = 0; i < totals->function_count; i++)
        if (pak_mpi_traits(totals->functions[i].name)->kind == kind)
            pak_add_figure(&time, totals->functions[i].seconds);
    return pak_bounded(time);
}

static pak_ns_t last_sign_of_life(struct pak_snapshot const *pak)
{
    pak_ns_t const written = pak_max(pak->comments.status.updated, pak->comments.totals.updated);
    return on_axis(pak, pak_max(written, pak->last_row_time));
}

/* Older files lack `init_ended`. If MPI_Init has no row either, it is taken to have begun at the
 * origin. */
static pak_ns_t start_of(struct pak_snapshot const *pak)
{
    struct pak_read_totals const *const totals = &pak->comments.totals;
    pak_ns_t const known =
        totals->init_ended != PAK_NO_TIME ? totals->init_ended : pak->init_row_end;
    return known != PAK_NO_TIME ? on_axis(pak, known)
                                : pak->offset + time_in(totals, PAK_KIND_INIT);
}

/* Returns PAK_NO_TIME unless the files tell that moment. */
static pak_ns_t start_of_finalize(struct pak_snapshot const *pak)
{
    pak_ns_t time = pak->comments.totals.finalize_began;
    for (size_t i = 0; time == PAK_NO_TIME && i < pak->stack_count; i++)
        if (pak_call_is(&pak->open[i], PAK_KIND_FINALIZE))
            time = pak->open[i].tstart;
    return time != PAK_NO_TIME ? on_axis(pak, time) : time;
}

static struct pak_span span_of(struct pak_snapshot const *pak)
{
    return (struct pak_span){start_of(pak), last_sign_of_life(pak) -
                                                time_in(&pak->comments.totals, PAK_KIND_FINALIZE)};
}

struct pak_span pak_process_span(struct pak_process const *process)
{
    struct pak_span span = span_of(process->paks[0]);
    for (size_t i = 1; i < process->pak_count; i++) {
        struct pak_span const other = span_of(process->paks[i]);
        span = (struct pak_span){pak_min(span.start, other.start), pak_max(span.end, other.end)};
    }
    /* The process's further paks share its origin, but see no MPI call. */
    if (process->preloaded) {
        pak_ns_t const finalize = start_of_finalize(process->preloaded);
        span.start = start_of(process->preloaded);
        span.end = finalize != PAK_NO_TIME ? finalize : span.end;
    }
    span.end = pak_max(span.end, span.start);
    return span;
}

pak_ns_t pak_time_in_finished_calls(struct pak_read_totals const *totals, int64_t thread)
{
    pak_ns_t time = 0;
    for (size_t i = 0; i < totals->function_count; i++)
        if (totals->functions[i].thread == thread &&
            pak_call_lies_within_run(totals->functions[i].name))
            pak_add_figure(&time, totals->functions[i].seconds);
    return time;
}

pak_ns_t pak_longest_elapsed(struct pak_snapshots const *snapshots)
{
    pak_ns_t longest = 0;
    for (size_t i = 0; i < snapshots->process_count; i++)
        longest = pak_max(longest, pak_process_elapsed(&snapshots->processes[i]));
    return longest;
}
