/* What each rank of a synthetic run does. */
#include "synthetic_rank.h"

#include <err.h>
#include <stdlib.h>

enum { YEAR_2000 = 946684800, GRID_WIDTH = 250, HALO_BYTES = 4096, CALL_TIME = 1000, NOBODY = -1 };

struct pak_name const *synthetic_name(struct generator *generator, char const *text)
{
    struct pak_name const *name = NULL;
    if (pak_names_intern(&generator->names, text, &name) < 0)
        errx(EXIT_FAILURE, "out of memory");
    return name;
}

struct pak_name const *synthetic_numbered_name(struct generator *generator, char const *prefix,
                                               int number)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%s_%d", prefix, number);
    return synthetic_name(generator, text);
}

static struct pak_event *start(struct rank *rank, int type, struct pak_name const *name)
{
    struct pak_name const *const empty = rank->generator->names.empty;
    struct pak_event *const event = &rank->open[rank->depth];
    event->core = (struct pak_event_core){.start = (pak_ticks_t)rank->now,
                                          .id = rank->started++,
                                          .name = name,
                                          .component = empty,
                                          .grid = empty,
                                          .put_idx = -1,
                                          .action = -1,
                                          .depth = (uint16_t)rank->depth++,
                                          .type = (uint8_t)type,
                                          .flags = PAK_EVENT_IN_NS};
    return event;
}

static void start_region(struct rank *rank, char const *name)
{
    start(rank, PAK_EVENT_TYPE_REGION, synthetic_name(rank->generator, name));
}

size_t synthetic_date(char text[DATE_BYTES], int step)
{
    time_t const seconds = YEAR_2000 + (time_t)step * 3600;
    struct tm date;
    return strftime(text, DATE_BYTES, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &date));
}

static void set_date(struct pak_event *event, int step)
{
    event->core.flags |= PAK_EVENT_HAS_DATE;
    event->date.copied.length = (uint8_t)synthetic_date(event->date.copied.text, step);
}

static void start_exchange(struct rank *rank, struct pak_label const *label)
{
    struct pak_event *const event = start(rank, label->type, label->name);
    event->core.grid = label->grid;
    event->core.put_idx = label->put_idx;
    event->core.action = PAK_ACTION_COUPLING;
    set_date(event, rank->step);
}

static struct pak_event *end_after(struct rank *rank, pak_ns_t time)
{
    struct pak_event *const event = &rank->open[--rank->depth];
    rank->now += time;
    event->core.end = (pak_ticks_t)rank->now;
    return event;
}

static struct pak_event const *write_row(struct rank *rank, struct pak_event const *event)
{
    rank->finished++;
    pak_stream_advance(&rank->stream, pak_put_finished_row(rank->stream.at, &rank->context, event));
    return event;
}

static struct pak_event const *stop_after(struct rank *rank, pak_ns_t time)
{
    return write_row(rank, end_after(rank, time));
}

static void exchange(struct rank *rank, struct pak_field *field, pak_ns_t time)
{
    start_exchange(rank, &field->label);
    pak_field_count(field, stop_after(rank, time), (pak_ticks_t)time);
}

static struct pak_mpi_details *start_call(struct rank *rank, enum function function,
                                          enum pak_role role)
{
    struct pak_event *const event =
        start(rank, PAK_EVENT_TYPE_MPI, rank->generator->functions[function]);
    event->core.flags |= PAK_EVENT_HAS_MPI;
    event->mpi = pak_no_mpi_details();
    event->mpi.role = (uint8_t)role;
    event->mpi.site = synthetic_base(rank) + 0x1000 + (uintptr_t)function * 0x40;
    rank->sites[function].address = event->mpi.site;
    return &event->mpi;
}

static struct pak_event *end_call(struct rank *rank, enum function function, pak_ns_t time)
{
    struct pak_function_totals *const totals = &rank->functions[function];
    struct pak_event *const event = end_after(rank, time);
    totals->calls++;
    totals->ticks += (pak_ticks_t)time;
    totals->bytes += event->mpi.bytes > 0 ? (uint64_t)event->mpi.bytes : 0;
    if ((pak_ticks_t)time > totals->longest)
        totals->longest = (pak_ticks_t)time;
    struct pak_site_totals *const site = &rank->sites[function];
    site->calls = totals->calls;
    site->ticks = totals->ticks;
    site->bytes = totals->bytes;
    site->before += event->core.start - (pak_ticks_t)rank->last_call_end;
    rank->last_call_end = rank->now;
    return event;
}

static void plain_call(struct rank *rank, enum function function)
{
    start_call(rank, function, PAK_ROLE_NONE);
    write_row(rank, end_call(rank, function, CALL_TIME));
}

/* Neighbours come in opposite pairs, so what goes to number n comes from number n ^ 1. */
static struct pak_event *transfer(struct rank *rank, enum function function, int neighbour)
{
    bool const sends = function == ISEND;
    struct pak_mpi_details *const mpi =
        start_call(rank, function, sends ? PAK_ROLE_ISEND : PAK_ROLE_IRECV);
    mpi->peer = rank->peers[neighbour].rank;
    mpi->tag = sends ? neighbour : neighbour ^ 1;
    mpi->comm = rank->world.id;
    mpi->bytes = HALO_BYTES;
    mpi->awaited_by = 0;
    return end_call(rank, function, CALL_TIME);
}

static void send_halo(struct rank *rank, int neighbour)
{
    struct pak_event *const event = transfer(rank, ISEND, neighbour);
    struct pak_peer_totals *const peer = &rank->peers[neighbour];
    event->mpi.later = event->core.end;
    write_row(rank, event);
    peer->sent++;
    peer->sent_bytes += HALO_BYTES;
    peer->last_tag = event->mpi.tag;
}

/* Returns whether it ends, which it does not if `absent` is a neighbour. */
static bool exchange_halos(struct rank *rank, pak_ns_t until, int absent)
{
    struct pak_event receives[NEIGHBOURS];
    for (int i = 0; i < NEIGHBOURS; i++)
        receives[i] = *transfer(rank, IRECV, i);
    for (int i = 0; i < NEIGHBOURS; i++)
        send_halo(rank, i);
    start_call(rank, WAITALL, PAK_ROLE_WAIT_ALL);
    for (int i = 0; i < NEIGHBOURS; i++) {
        if (rank->peers[i].rank == absent) {
            rank->requests[rank->request_count++] = receives[i];
            continue;
        }
        receives[i].mpi.later = (pak_ticks_t)until;
        write_row(rank, &receives[i]);
        rank->peers[i].received++;
        rank->peers[i].received_bytes += HALO_BYTES;
    }
    if (rank->request_count == 0)
        write_row(rank, end_call(rank, WAITALL, until - rank->now));
    return rank->request_count == 0;
}

static void start_allreduce(struct rank *rank)
{
    struct pak_comm_summary *const world = &rank->world;
    struct pak_mpi_details *const mpi = start_call(rank, ALLREDUCE, PAK_ROLE_COLLECTIVE);
    size_t const slot = world->collectives % PAK_RECENT_COLLECTIVES;
    world->recent[slot].function = rank->generator->functions[ALLREDUCE];
    world->recent[slot].root = PAK_NOT_GIVEN;
    mpi->comm = world->id;
    mpi->seq = (int64_t)world->collectives++;
    mpi->bytes = sizeof(double);
}

/* By then the slowest rank has done its physics. */
static pak_ns_t halo_time(struct rank const *rank)
{
    return rank->step * STEP_TIME + STEP_TIME / 100 * 92;
}

static void compute(struct rank *rank)
{
    start_region(rank, "physics");
    for (int i = 0; i < rank->generator->run->timers; i++) {
        start(rank, PAK_EVENT_TYPE_REGION, rank->generator->timers[i]);
        stop_after(rank, rank->timer_time);
    }
    stop_after(rank, rank->timer_time);
}

static void run_step(struct rank *rank)
{
    bool const has_mpi = rank->generator->run->mpi;
    compute(rank);
    if (has_mpi) {
        exchange_halos(rank, halo_time(rank), NOBODY);
        start_allreduce(rank);
        write_row(rank, end_call(rank, ALLREDUCE, STEP_TIME / 1000));
    }
    exchange(rank, &rank->put, STEP_TIME / 1000);
    exchange(rank, &rank->get, (rank->step + 1) * STEP_TIME - rank->now);
    if (has_mpi) {
        set_date(start(rank, PAK_EVENT_TYPE_STEP, synthetic_name(rank->generator, "step")),
                 rank->step + 1);
        stop_after(rank, 0);
    }
}

static void wait_for_straggler(struct rank *rank)
{
    struct synthetic_run const *const run = rank->generator->run;
    if (run->mpi) {
        if (exchange_halos(rank, halo_time(rank), run->straggler))
            start_allreduce(rank);
        return;
    }
    if (is_atmo(run, rank->context.rank))
        exchange(rank, &rank->put, STEP_TIME / 1000);
    start_exchange(rank, &rank->get.label);
}

static void hang(struct rank *rank)
{
    struct synthetic_run const *const run = rank->generator->run;
    int const number = rank->context.rank;
    if (run->places > 0)
        start(rank, PAK_EVENT_TYPE_REGION,
              synthetic_numbered_name(rank->generator, "place", number % run->places));
    if (run->ending == SYNTHETIC_DEADLOCK)
        start_exchange(rank, &rank->get.label);
    else if (number == run->straggler)
        start_region(rank, "physics");
    else
        wait_for_straggler(rank);
    rank->now += HANG_TIME;
}

/* A component's ranks lie on a torus. */
static void begin_mpi(struct rank *rank)
{
    static int const offsets[NEIGHBOURS] = {-1, 1, -GRID_WIDTH, GRID_WIDTH};
    struct pak_component const *const component = &rank->header.component;
    int const size = component->size;
    for (int i = 0; i < NEIGHBOURS; i++)
        rank->peers[i].rank = rank->context.rank - component->rank +
                              (component->rank + offsets[i] % size + size) % size;
    rank->world = (struct pak_comm_summary){
        .size = rank->generator->run->ranks, .rank = rank->context.rank, .remote_size = -1};
    (void)snprintf(rank->world.members, PAK_MEMBERS_BYTES, "0-%d", rank->world.size - 1);
    plain_call(rank, INIT);
}

void synthetic_run_model(struct rank *rank)
{
    struct synthetic_run const *const run = rank->generator->run;
    if (run->mpi)
        begin_mpi(rank);
    start_region(rank, "time_loop");
    for (; rank->step < run->steps; rank->step++)
        run_step(rank);
    if (run->ending != SYNTHETIC_FINISHED) {
        hang(rank);
        return;
    }
    stop_after(rank, 0);
    if (run->mpi)
        plain_call(rank, FINALIZE);
}
