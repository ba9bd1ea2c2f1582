/* Efficiencies and traffic, from the totals of traced MPI calls. */
#include "analysis/balance/stages.h"
#include "model/elapsed.h"
#include "model/mpi_traits.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

struct summary_open_call summary_open_call(struct pak_snapshot const *snapshot, int64_t thread)
{
    for (size_t i = 0; i < snapshot->stack_count; i++) {
        struct pak_row const *const row = &snapshot->open[i];
        if (row->thread != thread || row->type != PAK_EVENT_TYPE_MPI || row->tstart == PAK_NO_TIME)
            continue;
        if (pak_call_is(row, PAK_KIND_FINALIZE))
            break;
        /* A loop of polls may have been left long ago. */
        pak_ns_t const end =
            row->last_poll != PAK_NO_TIME ? row->last_poll : snapshot->comments.status.updated;
        return (struct summary_open_call){row, pak_max(end, row->tstart) - row->tstart};
    }
    return (struct summary_open_call){0};
}

static pak_ns_t time_in_mpi(struct pak_snapshot const *snapshot, int64_t thread)
{
    pak_ns_t time = pak_time_in_finished_calls(&snapshot->comments.totals, thread);
    pak_add_figure(&time, summary_open_call(snapshot, thread).time);
    return time;
}

static pak_ns_t longest_time_in_mpi(struct pak_snapshot const *snapshot)
{
    struct pak_read_totals const *const totals = &snapshot->comments.totals;
    pak_ns_t longest = 0;
    for (size_t i = 0; i < totals->function_count; i++)
        if (i == 0 || totals->functions[i].thread != totals->functions[i - 1].thread)
            longest = pak_max(longest, time_in_mpi(snapshot, totals->functions[i].thread));
    for (size_t i = 0; i < snapshot->stack_count; i++)
        if (snapshot->open[i].type == PAK_EVENT_TYPE_MPI)
            longest = pak_max(longest, time_in_mpi(snapshot, snapshot->open[i].thread));
    return longest;
}

void summary_add_mpi_time(struct pak_summary *summary, struct pak_process const *process,
                          struct summary_process *kept, double elapsed)
{
    struct pak_snapshot const *const pak = process->preloaded;
    if (!pak || pak->comments.totals.updated == PAK_NO_TIME)
        return;
    double const outside = fmax(elapsed - pak_seconds(longest_time_in_mpi(pak)), 0);
    pak_spread_add(&summary->mpi.outside, outside, process->rank);
    pak_spread_add(&summary->components[kept->component].mpi.outside, outside, process->rank);
    kept->traced = &pak->comments.totals;
}

static void rate(struct summary_efficiency *efficiency, double run_time)
{
    struct pak_spread const *const outside = &efficiency->outside;
    efficiency->load_balance = outside->max > 0 ? pak_spread_mean(outside) / outside->max : NAN;
    efficiency->communication = outside->count && run_time > 0 ? outside->max / run_time : NAN;
    efficiency->parallel = efficiency->load_balance * efficiency->communication;
}

static struct summary_process const *find(struct summary_processes const *processes, int rank)
{
    return PAK_FIND(processes->all, processes->count, &rank, pak_order_ints);
}

static void add_flow(struct summary_traffic *traffic, int from, int to, int64_t messages,
                     int64_t bytes)
{
    if (messages <= 0)
        return;
    *PAK_APPEND(traffic->ranks, traffic->rank_count) =
        (struct summary_flow){from, to, messages, pak_max(bytes, 0)};
    pak_add_figure(&traffic->messages, messages);
    pak_add_figure(&traffic->bytes, bytes);
}

/* A message is counted by its sender, or by its receiver if the sender left no figures. */
static void add_peers(struct summary_traffic *traffic, struct summary_processes const *processes,
                      struct pak_read_totals const *totals, int rank)
{
    for (size_t i = 0; i < totals->peer_count; i++) {
        struct pak_read_peer const *const peer = &totals->peers[i];
        if (peer->rank < 0 || peer->rank > INT32_MAX)
            continue;
        add_flow(traffic, rank, (int)peer->rank, peer->sent, peer->sent_bytes);
        struct summary_process const *const sender = find(processes, (int)peer->rank);
        if (!sender || !sender->traced)
            add_flow(traffic, (int)peer->rank, rank, peer->received, peer->received_bytes);
    }
}

PAK_DEFINE_ORDER(by_ends, summary_flow, PAK_BY(from) || PAK_BY(to))

PAK_DEFINE_ORDER(by_bytes, summary_flow, PAK_BY_FALLING(bytes) || PAK_BY_ORDER(by_ends(a, b)))

/* Adds up flows with the same ends, and sorts them. Returns how many remain. */
static size_t merge(struct summary_flow *flows, size_t count)
{
    PAK_SORT(flows, count, by_ends);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && by_ends(&flows[kept - 1], &flows[i]) == 0) {
            pak_add_figure(&flows[kept - 1].messages, flows[i].messages);
            pak_add_figure(&flows[kept - 1].bytes, flows[i].bytes);
        } else {
            flows[kept++] = flows[i];
        }
    }
    PAK_SORT(flows, kept, by_bytes);
    return kept;
}

static int component_of(struct summary_processes const *processes, int rank)
{
    struct summary_process const *const process = find(processes, rank);
    return process ? process->component : -1;
}

static void sum_traffic(struct summary_traffic *traffic, struct summary_processes const *processes)
{
    traffic->rank_count = merge(traffic->ranks, traffic->rank_count);
    struct pak_numbering pairs = {0};
    for (size_t i = 0; i < traffic->rank_count; i++) {
        struct summary_flow const *const flow = &traffic->ranks[i];
        int const from = component_of(processes, flow->from);
        int const to = component_of(processes, flow->to);
        size_t pair = 0;
        if (pak_number(&pairs, &(struct pak_key){.numbers = {from, to}}, &pair))
            *PAK_APPEND(traffic->components, traffic->component_count) =
                (struct summary_flow){from, to, 0, 0};
        pak_add_figure(&traffic->components[pair].messages, flow->messages);
        pak_add_figure(&traffic->components[pair].bytes, flow->bytes);
    }
    pak_numbering_free(&pairs);
    PAK_SORT(traffic->components, traffic->component_count, by_bytes);
}

void summary_measure_mpi(struct pak_summary *summary, struct summary_processes const *processes)
{
    for (size_t i = 0; i < processes->count; i++)
        if (processes->all[i].traced)
            add_peers(&summary->traffic, processes, processes->all[i].traced,
                      processes->all[i].rank);
    struct summary_coverage const *const coverage = &summary->coverage;
    rate(&summary->mpi, summary->run_time);
    summary->mpi.is_exact = summary->mpi.outside.count == coverage->ranks && !coverage->unfinished;
    for (size_t i = 0; i < summary->component_count; i++) {
        struct summary_component *const component = &summary->components[i];
        rate(&component->mpi, summary->run_time);
        component->mpi.is_exact =
            component->mpi.outside.count == component->size && component->unfinished == 0;
    }
    sum_traffic(&summary->traffic, processes);
    summary->traffic.is_exact = summary->mpi.is_exact && coverage->untotalled == 0;
}
