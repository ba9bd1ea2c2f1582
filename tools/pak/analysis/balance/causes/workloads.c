#include "analysis/balance/causes/workloads.h"

#include "model/mpi_traits.h"
#include "model/rank_components.h"
#include "model/time_axis.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

/* These two bound what is kept of a rank. */
static double const notable_share = 0.01;
enum { DEEPEST_REGION = 32 };

/* A thread with fewer MPI calls only starts and ends the rank, if another makes more. */
enum { CALLS_OF_A_LEADER = 10 };

struct reading {
    struct workloads *component;
    struct workload *rank;
    struct pak_snapshot const *pak;
    struct pak_read_totals const *totals;
    int64_t thread;
    pak_ns_t cut_off; /* from its last event to its totals */
};

static int64_t leading_thread(struct pak_read_totals const *totals)
{
    int64_t leader = 0;
    int64_t most = 0;
    int64_t calls = 0;
    for (size_t i = 0; i < totals->function_count; i++) {
        struct pak_read_function const *const function = &totals->functions[i];
        calls = i > 0 && function->thread == function[-1].thread ? calls : 0;
        pak_add_figure(&calls, function->calls);
        if (function->thread == 0 && calls >= CALLS_OF_A_LEADER)
            return 0;
        leader = calls > most ? function->thread : leader;
        most = pak_max(most, calls);
    }
    return leader;
}

static void visit(struct reading const *reading, enum place_kind kind, size_t id, pak_ns_t time,
                  int64_t calls)
{
    struct workloads *const component = reading->component;
    struct workload *const rank = reading->rank;
    size_t number = 0;
    if (pak_number(&component->index, &(struct pak_key){.numbers = {kind, (int64_t)id}}, &number)) {
        component->places = pak_grow(component->places, number, sizeof *component->places);
        component->places[number] = (struct place){.kind = kind, .id = id};
        component->visits = pak_grow(component->visits, number, sizeof *component->visits);
    }
    struct place *const place = &component->places[number];
    if (place->last_visitor != component->count) {
        place->last_visitor = component->count;
        place->visitors++;
        place->last_visit = rank->time_count++;
        component->visits[place->last_visit] = (struct place_time){.place = (uint32_t)number};
    }
    component->visits[place->last_visit].seconds += (float)pak_seconds(pak_max(time, 0));
    component->visits[place->last_visit].calls += (float)pak_max(calls, 0);
}

static void keep_notable_times(struct workload *rank, struct place_time *visits)
{
    size_t kept = 0;
    for (size_t i = 0; i < rank->time_count; i++)
        if (visits[i].seconds >= notable_share * rank->elapsed)
            visits[kept++] = visits[i];
    rank->times = pak_allocate(kept, sizeof *rank->times);
    for (rank->time_count = 0; rank->time_count < kept; rank->time_count++)
        rank->times[rank->time_count] = visits[rank->time_count];
}

/* The time since its last event may be a hang, or the wait for a rank that was killed. */
static void cut_at_last_event(struct reading *reading, struct pak_span span)
{
    struct pak_snapshot const *const pak = reading->pak;
    pak_ns_t last = 0;
    for (size_t i = 0; i < pak->recent_count; i++)
        last = pak_max(last, pak->recent[i].tend);
    for (size_t i = 0; i < pak->stack_count; i++) {
        struct pak_row const *const row = &pak->open[i];
        last = pak_max(last, pak_max(row->tstart, row->last_poll));
        /* The totals have these polls already. */
        if (row->last_poll != PAK_NO_TIME)
            reading->rank->doubt +=
                pak_seconds(pak_bounded(row->last_poll - pak_bounded(row->tstart)));
    }
    pak_ns_t const taken = pak_bounded(reading->totals->updated);
    reading->cut_off = last > 0 ? pak_max(taken - last, 0) : 0;
    pak_ns_t const end = pak_min(pak_axis_time(pak, taken - reading->cut_off), span.end);
    reading->rank->elapsed = pak_seconds(pak_max(end - span.start, 0));

    pak_ns_t longest = 0;
    for (size_t i = 0; i < reading->totals->function_count; i++)
        if (pak_call_lies_within_run(reading->totals->functions[i].name))
            longest = pak_max(longest, reading->totals->functions[i].longest);
    for (size_t i = 0; i < reading->totals->field_count; i++)
        longest = pak_max(longest, reading->totals->fields[i].longest);
    reading->rank->longest_wait = pak_seconds(longest);
    /* Totals from before that event lack the call that was then open. */
    reading->rank->doubt += last > taken ? reading->rank->longest_wait : 0;
}

static double time_in_exchanges(struct pak_read_totals const *totals)
{
    double seconds = 0;
    for (size_t i = 0; i < totals->field_count; i++) {
        struct pak_read_field const *const field = &totals->fields[i];
        if (pak_event_type_waits((int)field->type))
            seconds += pak_seconds(pak_max(field->seconds, 0) - pak_max(field->local_seconds, 0));
    }
    return fmax(seconds, 0);
}

static bool is_in_call(struct reading const *reading)
{
    struct pak_snapshot const *const pak = reading->pak;
    for (size_t i = 0; i < pak->stack_count; i++)
        if (pak->open[i].thread == reading->thread && pak->open[i].type == PAK_EVENT_TYPE_MPI &&
            pak->open[i].last_poll == PAK_NO_TIME)
            return true;
    return false;
}

static int64_t id_of_timer(struct pak_read_totals const *totals, int const *nodes, int64_t number)
{
    struct pak_read_timer const *const timer =
        PAK_FIND(totals->timers, totals->timer_count, &number, pak_order_int64s);
    return timer ? nodes[timer - totals->timers] : PAK_NO_NUMBER;
}

/* A child comes after its parent, so going backwards adds up the work below each. */
static void add_regions(struct reading const *reading, struct pak_profile *paths)
{
    struct pak_read_totals const *const totals = reading->totals;
    int *const nodes = pak_timer_nodes(paths, pak_path_node(paths, PAK_NO_NODE, ""), totals);
    pak_ns_t *const work = pak_allocate(totals->timer_count, sizeof *work);
    pak_ns_t cut_off = reading->cut_off;
    for (size_t i = totals->timer_count; i-- > 0;) {
        struct pak_read_timer const *const timer = &totals->timers[i];
        if (timer->thread != reading->thread)
            continue;
        struct pak_timer_figures figures = pak_timer_figures_of(timer);
        if (figures.running && cut_off > 0) {
            figures.exclusive -= cut_off;
            figures.mpi -= is_in_call(reading) ? cut_off : 0;
            cut_off = 0;
        }
        pak_ns_t const waiting = pak_timer_waiting(&figures);
        pak_add_figure(&work[i], pak_bounded(figures.exclusive) - pak_bounded(waiting));
        struct pak_read_timer const *const parent = pak_totals_parent(totals, i);
        if (parent)
            pak_add_figure(&work[parent - totals->timers], work[i]);
        if (paths->nodes[nodes[i]].depth <= DEEPEST_REGION)
            visit(reading, PLACE_REGION, (size_t)nodes[i], work[i], timer->calls);
        if (waiting > 0)
            visit(reading, PLACE_WAIT_IN_REGION, (size_t)nodes[i], waiting, timer->calls);
    }
    struct pace *const pace = &reading->rank->pace;
    if (pace->lost > 0)
        pace->timer.number = id_of_timer(totals, nodes, pace->timer.number);
    free(work);
    free(nodes);
}

static int64_t id_of_site(struct pak_read_totals const *totals, struct pak_sites *sites,
                          int64_t number)
{
    struct pak_read_site const *const site = pak_totals_site(totals, number);
    return site ? (int64_t)pak_sites_number(sites, totals, site) : PAK_NO_NUMBER;
}

static void add_sites(struct reading const *reading, struct pak_sites *sites)
{
    struct pak_read_totals const *const totals = reading->totals;
    struct workload *const rank = reading->rank;
    for (size_t i = 0; i < totals->site_count; i++) {
        struct pak_read_site const *const site = &totals->sites[i];
        if (site->thread != reading->thread)
            continue;
        size_t const id = pak_sites_number(sites, totals, site);
        pak_ns_t const gaps = pak_bounded(site->between_polls);
        pak_ns_t const idle = site->computes > 0 ? 0 : gaps;
        rank->idle_polling += pak_seconds(idle);
        /* One routine may poll both between work and while it waits. */
        rank->doubt += pak_seconds(gaps - idle);
        visit(reading, PLACE_BEFORE_SITE, id, pak_bounded(site->before) + gaps - idle, site->calls);
        if (pak_call_lies_within_run(site->name))
            visit(reading, PLACE_WAIT_AT_SITE, id, pak_bounded(site->seconds) + idle, site->calls);
    }
    /* Sites may be older than the other totals, and the rank may have polled all the time since. */
    if (rank->idle_polling > 0)
        rank->doubt += pak_sites_age(totals);
    if (rank->pace.lost > 0) {
        rank->pace.before.number = id_of_site(totals, sites, rank->pace.before.number);
        rank->pace.site.number = id_of_site(totals, sites, rank->pace.site.number);
    }
}

static void add_functions(struct reading const *reading, struct pak_samples const *samples)
{
    for (size_t i = 0; i < samples->latest.count; i++) {
        struct pak_sampled_path const *const path = &samples->latest.paths[i];
        enum pak_code_kind const kind = samples->functions.all[path->function].kind;
        if (path->self > 0 && kind != PAK_CODE_MPI && kind != PAK_CODE_OPENMP)
            visit(reading, PLACE_FUNCTION, path->function, path->self, 0);
    }
}

static struct workloads *component_named(struct run_workloads *run, char const *name)
{
    size_t number = 0;
    if (pak_number(&run->index, &(struct pak_key){.texts = {name}}, &number))
        *PAK_APPEND(run->components, run->count) =
            (struct workloads){.name = name, .sees_mpi = true};
    return &run->components[number];
}

void workloads_add(struct run_workloads *run, struct pak_process const *process,
                   struct pak_sites *sites, struct pak_samples const *samples)
{
    struct pak_snapshot const *const pak = pak_main_pak(process);
    struct pak_read_totals const *const totals = &pak->comments.totals;
    if (totals->updated == PAK_NO_TIME)
        return;
    struct workloads *const component = component_named(run, pak_naming_header(process)->component);
    struct workload *const rank = PAK_APPEND(component->ranks, component->count);
    struct pak_span const span = pak_process_span(process);
    *rank = (struct workload){.rank = process->rank,
                              .is_unfinished = !pak_has_closed(pak),
                              .host = pak->comments.header.host,
                              .elapsed = pak_seconds(span.end - span.start),
                              .pace = pace_of(pak),
                              .memory = pak_memory_growth_of(pak)};
    component->sees_mpi &= process->preloaded != NULL;

    struct reading reading = {component, rank, pak, totals, leading_thread(totals), 0};
    if (rank->is_unfinished)
        cut_at_last_event(&reading, span);
    add_regions(&reading, &run->paths);
    add_sites(&reading, sites);
    add_functions(&reading, samples);
    keep_notable_times(rank, component->visits);

    double const in_mpi = pak_seconds(pak_time_in_finished_calls(totals, reading.thread));
    double const waiting = fmax(in_mpi + rank->idle_polling, time_in_exchanges(totals));
    rank->work = fmax(rank->elapsed - waiting, 0);
    rank->cores = core_use_of(totals, waiting - in_mpi);
    rank->cores.held_up = fmin(rank->cores.held_up, rank->work);
}

/* A rank that stopped earlier may lack the wait that would have ended its step. */
static void scale_rank(struct workload *rank, double time, double longest_wait)
{
    double const scale = time / rank->elapsed;
    rank->doubt += scale * fmin(time - rank->elapsed, longest_wait);
    rank->elapsed *= scale;
    rank->work *= scale;
    rank->idle_polling *= scale;
    rank->cores.held_up *= scale;
    for (size_t i = 0; i < rank->time_count; i++) {
        rank->times[i].seconds *= (float)scale;
        rank->times[i].calls *= (float)scale;
    }
}

static void find_common_time(struct workloads *component)
{
    struct pak_spread elapsed = {0};
    bool is_unfinished = false;
    double longest_wait = 0;
    for (size_t i = 0; i < component->count; i++) {
        pak_spread_add(&elapsed, component->ranks[i].elapsed, 0);
        is_unfinished |= component->ranks[i].is_unfinished;
        longest_wait = fmax(longest_wait, component->ranks[i].longest_wait);
    }
    component->time = is_unfinished && elapsed.min <= elapsed.max / 2 ? 0 : elapsed.max;
    for (size_t i = 0; is_unfinished && component->time > 0 && i < component->count; i++)
        scale_rank(&component->ranks[i], component->time, longest_wait);
}

void workloads_finish(struct run_workloads *run)
{
    for (size_t i = 0; i < run->count; i++)
        find_common_time(&run->components[i]);
}

void workloads_discount(struct workloads const *component, struct workload *rank, double seconds)
{
    if (seconds <= 0 || rank->work <= 0)
        return;
    double const share = fmax(1 - seconds / rank->work, 0);
    rank->work *= share;
    for (struct place_time *time = rank->times; time < rank->times + rank->time_count; time++)
        if (!place_is_wait(&component->places[time->place]))
            time->seconds *= (float)share;
}

void workloads_free(struct run_workloads *run)
{
    for (size_t k = 0; k < run->count; k++) {
        struct workloads *const component = &run->components[k];
        for (size_t i = 0; i < component->count; i++)
            free(component->ranks[i].times);
        free(component->ranks);
        free(component->places);
        free(component->visits);
        pak_numbering_free(&component->index);
    }
    free(run->components);
    pak_numbering_free(&run->index);
    pak_profile_destroy(&run->paths);
}
