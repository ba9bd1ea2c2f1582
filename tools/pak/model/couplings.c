#include "model/couplings.h"

#include "read/row.h"
#include "record/fields.h"
#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

size_t export_port_of(struct export_ports *ports, struct pak_snapshot const *snapshot,
                      struct pak_read_field const *use)
{
    bool const puts = use->type == PAK_EVENT_TYPE_PUT;
    struct export_port const port = {
        .component = use->component[0] ? use->component : snapshot->comments.header.component,
        .field = use->name,
        .grid = use->grid,
        .put_idx = puts && use->put_idx <= PAK_MAX_FIELD_TARGET ? use->put_idx : PAK_NO_NUMBER,
        .puts = puts};
    size_t index = 0;
    if (pak_number(&ports->numbering,
                   &(struct pak_key){{port.component, port.field, port.grid}, {port.put_idx, puts}},
                   &index))
        *PAK_APPEND(ports->items, ports->count) = port;
    return index;
}

struct export_ports export_ports_new(struct pak_snapshots const *snapshots)
{
    struct export_ports ports = {0};
    for (size_t i = 0; i < snapshots->count; i++) {
        struct pak_read_totals const *const totals = &snapshots->ranks[i].comments.totals;
        for (size_t k = 0; k < totals->field_count; k++) {
            struct pak_read_field const *const use = &totals->fields[k];
            if (!export_uses_port(use->type) || use->type == PAK_EVENT_TYPE_WAIT ||
                use->transfers <= 0)
                continue;
            size_t const index = export_port_of(&ports, &snapshots->ranks[i], use);
            if (use->transfers > ports.items[index].transfers)
                ports.items[index].transfers = use->transfers;
        }
    }
    return ports;
}

void export_ports_free(struct export_ports *ports)
{
    for (size_t i = 0; i < ports->count; i++)
        free(ports->items[i].feeders);
    free(ports->items);
    pak_numbering_free(&ports->numbering);
}

/* The ports in order of side, field and component, so that those that fit are neighbours. */
struct index {
    struct entry {
        bool puts;
        char const *field;
        char const *component; /* NULL precedes all */
        size_t port;
    } * entries;
    size_t count;
};

static int order_entries(void const *left, void const *right)
{
    struct entry const *const a = left;
    struct entry const *const b = right;
    int order = PAK_ORDER(a->puts, b->puts);
    order = order ? order : PAK_ORDER((uintptr_t)a->field, (uintptr_t)b->field);
    return order ? order : PAK_ORDER((uintptr_t)a->component, (uintptr_t)b->component);
}

static struct index index_ports(struct export_ports const *ports)
{
    struct index const index = {pak_allocate(ports->count, sizeof *index.entries), ports->count};
    for (size_t i = 0; i < ports->count; i++) {
        struct export_port const *const port = &ports->items[i];
        index.entries[i] = (struct entry){port->puts, port->field, port->component, i};
    }
    PAK_SORT(index.entries, index.count, order_entries);
    return index;
}

static size_t first_fit(struct index const *index, struct entry const *wanted)
{
    return PAK_COUNT_BEFORE(index->entries, index->count, wanted, order_entries);
}

static bool fits(struct index const *index, size_t at, struct entry const *wanted)
{
    return at < index->count && index->entries[at].puts == wanted->puts &&
           index->entries[at].field == wanted->field &&
           (!wanted->component || index->entries[at].component == wanted->component);
}

/* Without a component, any but the target's own fits. If several ports fit, none is taken. */
static void add_feeder(struct export_ports const *ports, struct index const *index,
                       struct export_port *target, struct entry source, int64_t put_idx)
{
    size_t count = 0;
    size_t found = 0;
    for (size_t at = first_fit(index, &source); count < 2 && fits(index, at, &source); at++) {
        struct export_port const *const port = &ports->items[index->entries[at].port];
        if ((source.component || port->component != target->component) &&
            (put_idx < 0 || port->put_idx < 0 || port->put_idx == put_idx)) {
            found = index->entries[at].port;
            count++;
        }
    }
    bool is_new = count == 1;
    for (size_t i = 0; i < target->feeder_count; i++)
        is_new &= target->feeders[i] != found;
    if (is_new)
        *PAK_APPEND(target->feeders, target->feeder_count) = found;
}

static void connect_declared(struct export_ports *ports, struct index const *index,
                             struct pak_read_coupling const *coupling)
{
    struct entry const source = {true, coupling->source_field, coupling->source_component, 0};
    struct entry const target = {false, coupling->target_field, coupling->target_component, 0};
    for (size_t at = first_fit(index, &target); fits(index, at, &target); at++) {
        struct export_port *const port = &ports->items[index->entries[at].port];
        port->is_declared = true;
        add_feeder(ports, index, port, source, coupling->put_idx);
    }
}

/* One port that serves targets at different paces shows in a target with far fewer transfers
 * than another. Its Nth get is then not the Nth put. */
static void disconnect_slower_targets(struct export_ports *ports)
{
    int64_t *const most = pak_allocate(ports->count, sizeof *most);
    for (struct export_port *port = ports->items; port < ports->items + ports->count; port++)
        for (size_t i = 0; i < port->feeder_count; i++)
            if (port->transfers > most[port->feeders[i]])
                most[port->feeders[i]] = port->transfers;
    for (struct export_port *port = ports->items; port < ports->items + ports->count; port++)
        for (size_t i = 0; i < port->feeder_count; i++)
            if (port->transfers < most[port->feeders[i]] - 1)
                port->feeder_count = 0;
    free(most);
}

void export_ports_connect(struct export_ports *ports, struct pak_snapshots const *snapshots)
{
    if (ports->count == 0)
        return;
    struct index const index = index_ports(ports);
    struct pak_numbering seen = {0};
    for (size_t i = 0; i < snapshots->count; i++) {
        struct pak_read_totals const *const totals = &snapshots->ranks[i].comments.totals;
        for (size_t k = 0; k < totals->coupling_count; k++) {
            struct pak_read_coupling const *const coupling = &totals->couplings[k];
            struct pak_key const key = {
                {coupling->source_component, coupling->source_field, coupling->target_component},
                {coupling->put_idx, (intptr_t)coupling->target_field}};
            size_t number = 0;
            if (pak_number(&seen, &key, &number))
                connect_declared(ports, &index, coupling);
        }
    }
    for (size_t i = 0; i < ports->count; i++) {
        struct export_port *const port = &ports->items[i];
        if (!port->puts && !port->is_declared)
            add_feeder(ports, &index, port, (struct entry){true, port->field, NULL, 0},
                       PAK_NO_NUMBER);
    }
    disconnect_slower_targets(ports);
    pak_numbering_free(&seen);
    free(index.entries);
}
