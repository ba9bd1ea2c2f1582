/* The ends of the couplings, and which feeds which. */
#ifndef PAK_MODEL_COUPLINGS_H
#define PAK_MODEL_COUPLINGS_H

#include "model/snapshot.h"
#include "util/numbering.h"

struct export_port {
    char const *component;
    char const *field;
    char const *grid;
    int64_t put_idx;
    bool puts;
    bool is_declared;  /* as the target of a coupling */
    int64_t transfers; /* the most that any rank's totals show */
    size_t *feeders;   /* after export_ports_connect: the ports whose Nth put is its Nth get */
    size_t feeder_count;
};

struct export_ports {
    struct pak_numbering numbering;
    struct export_port *items;
    size_t count;
};

/* Starts with the ports in the totals of all ranks, selected or not. */
struct export_ports export_ports_new(struct pak_snapshots const *snapshots);
void export_ports_free(struct export_ports *ports);

static inline bool export_uses_port(int64_t type)
{
    return type == PAK_EVENT_TYPE_PUT || type == PAK_EVENT_TYPE_GET ||
           type == PAK_EVENT_TYPE_AGET || type == PAK_EVENT_TYPE_WAIT;
}

/* The index of the port, which is added if it is new. A WAIT goes with the gets. */
size_t export_port_of(struct export_ports *ports, struct pak_snapshot const *snapshot,
                      struct pak_read_field const *use);

void export_ports_connect(struct export_ports *ports, struct pak_snapshots const *snapshots);

#endif
