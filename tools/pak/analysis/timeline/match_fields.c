/* The Nth transfer that a component gets is the Nth that its source puts. Dates play no part, as
 * the two sides' may differ by a lag. Which ranks exchange data is not in the files, so a get is
 * linked to the last rank that began the put before the get ended. */
#include "analysis/timeline/match.h"

#include "model/couplings.h"
#include "util/memory.h"

#include <stdlib.h>

struct transfer {
    size_t port;
    int64_t number;
    int64_t type;
    struct export_end end;
};

/* One rank's use of one port. */
struct tally {
    /* By event type: all that the totals know, and those of them without a usable row. */
    int64_t total[PAK_EVENT_TYPE_COUNT];
    int64_t unseen[PAK_EVENT_TYPE_COUNT];
    int64_t next;
    int64_t in_flight; /* AGETs without their WAIT */
};

struct matcher {
    struct export_links *links;
    struct export_ports ports;
    struct pak_sorter *puts;
    struct pak_sorter *gets;
    struct tally *tallies; /* by port */
    size_t tally_count;
};

static int order_numbers(struct transfer const *a, struct transfer const *b)
{
    return a->port != b->port ? PAK_ORDER(a->port, b->port) : PAK_ORDER(a->number, b->number);
}

static int order_transfers(void const *left, void const *right)
{
    struct transfer const *const a = left;
    struct transfer const *const b = right;
    int order = order_numbers(a, b);
    order = order ? order : PAK_ORDER(a->end.start, b->end.start);
    order = order ? order : PAK_ORDER(a->end.source, b->end.source);
    return order ? order : PAK_ORDER(a->end.id, b->end.id);
}

static struct tally *tally_of(struct matcher *matcher, size_t port)
{
    while (matcher->tally_count <= port)
        *PAK_APPEND(matcher->tallies, matcher->tally_count) = (struct tally){0};
    return &matcher->tallies[port];
}

static void take_totals(struct matcher *matcher, struct pak_snapshot const *snapshot)
{
    matcher->tally_count = 0;
    for (size_t i = 0; i < snapshot->comments.totals.field_count; i++) {
        struct pak_read_field const *const use = &snapshot->comments.totals.fields[i];
        if (!export_uses_port(use->type) || use->transfers <= 0 || use->transfers > INT32_MAX)
            continue;
        struct tally *const tally =
            tally_of(matcher, export_port_of(&matcher->ports, snapshot, use));
        tally->total[use->type] += use->transfers;
        tally->unseen[use->type] += use->transfers;
    }
}

static void read_uses(struct matcher *matcher, struct export_source const *source,
                      struct pak_sorter *uses)
{
    struct export_sources const *const sources = matcher->links->sources;
    struct export_reader reader;
    export_reader_open(&reader, sources, source);
    for (struct export_slice slice; export_reader_next(&reader, &slice);) {
        struct pak_row *const row = &slice.row;
        if (!export_uses_port(row->type) || !pak_action_moves_data((int)row->action))
            continue;
        struct export_end const end = export_end_of(source, &slice);
        if (!export_is_whole_at(&source->whole, row->tstart)) {
            matcher->links->wanted[EXPORT_FIELD] +=
                (row->type == PAK_EVENT_TYPE_GET || row->type == PAK_EVENT_TYPE_AGET) &&
                export_in_window(sources, end.done);
            continue;
        }
        pak_row_keep(row, &sources->export->run->pool);
        size_t const port =
            export_port_of(&matcher->ports, source->snapshot,
                           &(struct pak_read_field){.type = row->type,
                                                    .name = row->name.text,
                                                    .component = row->component.text,
                                                    .grid = row->grid.text,
                                                    .put_idx = row->put_idx});
        tally_of(matcher, port)->unseen[row->type] -= !slice.is_unfinished;
        pak_sorter_add(uses, &(struct transfer){.port = port, .type = row->type, .end = end});
    }
    export_reader_close(&reader);
}

static void count_back(struct tally *tally)
{
    int64_t const *const unseen = tally->unseen;
    tally->next =
        unseen[PAK_EVENT_TYPE_PUT] + unseen[PAK_EVENT_TYPE_GET] + unseen[PAK_EVENT_TYPE_AGET];
    if (unseen[PAK_EVENT_TYPE_AGET] > unseen[PAK_EVENT_TYPE_WAIT])
        tally->in_flight = unseen[PAK_EVENT_TYPE_AGET] - unseen[PAK_EVENT_TYPE_WAIT];
}

static void number_use(struct matcher *matcher, struct transfer use)
{
    struct tally *const tally = tally_of(matcher, use.port);
    if (use.type == PAK_EVENT_TYPE_WAIT) {
        /* Of several AGETs it ends the oldest, but only if each has a WAIT of its own. */
        if (tally->in_flight > 1 &&
            tally->total[PAK_EVENT_TYPE_AGET] != tally->total[PAK_EVENT_TYPE_WAIT])
            tally->in_flight = 0;
        if (tally->in_flight == 0)
            return;
        use.number = tally->next - tally->in_flight--;
    } else {
        use.number = tally->next++;
        tally->in_flight = use.type == PAK_EVENT_TYPE_AGET ? tally->in_flight + 1 : 0;
    }
    if (use.type == PAK_EVENT_TYPE_PUT) {
        pak_sorter_add(matcher->puts, &use);
    } else if (use.type != PAK_EVENT_TYPE_AGET &&
               export_in_window(matcher->links->sources, use.end.done)) {
        matcher->links->wanted[EXPORT_FIELD]++;
        pak_sorter_add(matcher->gets, &use);
    }
}

static void read_source(struct matcher *matcher, struct export_source const *source)
{
    struct pak_sorter *const uses = pak_sorter_new(sizeof(struct transfer), order_transfers);
    take_totals(matcher, source->snapshot);
    read_uses(matcher, source, uses);
    for (size_t i = 0; source->whole.lacks_start && i < matcher->tally_count; i++)
        count_back(&matcher->tallies[i]);
    for (struct transfer const *use; (use = pak_sorter_peek(uses)); pak_sorter_pop(uses))
        number_use(matcher, *use);
    pak_sorter_free(uses);
}

/* Each get once for every port that feeds it, under that port. Only its first copy is counted,
 * and keeps its type. */
static struct pak_sorter *gets_by_feeder(struct matcher const *matcher)
{
    struct pak_sorter *const gets = pak_sorter_new(sizeof(struct transfer), order_transfers);
    for (struct transfer const *get; (get = pak_sorter_peek(matcher->gets));
         pak_sorter_pop(matcher->gets)) {
        struct export_port const *const port = &matcher->ports.items[get->port];
        for (size_t i = 0; i < port->feeder_count; i++)
            pak_sorter_add(gets, &(struct transfer){port->feeders[i], get->number,
                                                    i == 0 ? get->type : PAK_NO_NUMBER, get->end});
    }
    return gets;
}

static int order_start(void const *put, void const *time)
{
    return PAK_ORDER(((struct transfer const *)put)->end.start, *(pak_ns_t const *)time);
}

/* Failing that, the first. */
static struct transfer const *last_before(struct transfer const *puts, size_t count, pak_ns_t time)
{
    size_t const begin = PAK_COUNT_BEFORE(puts, count, &time, order_start);
    return count > 0 ? &puts[begin - (begin > 0)] : NULL;
}

static void pair_transfers(struct matcher const *matcher, struct pak_sorter *gets)
{
    struct transfer *puts = NULL;
    size_t count = 0;
    for (struct transfer const *get; (get = pak_sorter_peek(gets)); pak_sorter_pop(gets)) {
        if (count > 0 && order_numbers(puts, get) != 0)
            count = 0;
        struct transfer const *put = NULL;
        for (; (put = pak_sorter_peek(matcher->puts)) && order_numbers(put, get) <= 0;
             pak_sorter_pop(matcher->puts))
            if (order_numbers(put, get) == 0)
                *PAK_APPEND(puts, count) = *put;
        put = last_before(puts, count, export_arrival_time(&get->end));
        if (put && export_links_join(matcher->links, EXPORT_FIELD, &put->end, &get->end))
            matcher->links->linked[EXPORT_FIELD] += get->type != PAK_NO_NUMBER;
    }
    free(puts);
}

void export_match_fields(struct export_links *links)
{
    struct pak_snapshots const *const snapshots = links->sources->export->snapshots;
    struct matcher matcher = {.links = links,
                              .ports = export_ports_new(snapshots),
                              .puts = pak_sorter_new(sizeof(struct transfer), order_transfers),
                              .gets = pak_sorter_new(sizeof(struct transfer), order_transfers)};
    for (size_t i = 0; i < links->sources->count; i++)
        read_source(&matcher, &links->sources->items[i]);
    export_ports_connect(&matcher.ports, snapshots);
    struct pak_sorter *const gets = gets_by_feeder(&matcher);
    pak_sorter_free(matcher.gets);
    pair_transfers(&matcher, gets);
    pak_sorter_free(gets);
    pak_sorter_free(matcher.puts);
    export_ports_free(&matcher.ports);
    free(matcher.tallies);
}
