/* Which put feeds which get. A get's sources are those that are declared. Without any,
 * they are the other components that put a field of its name, and failing those its own
 * component. A put's targets are the gets that have it as a source.
 *
 * Add the snapshots, and any rows that their totals may lack; then seal; then ask for peers. */
#ifndef PAK_MODEL_COUPLINGS_H
#define PAK_MODEL_COUPLINGS_H

#include "model/declarations.h"

/* A rank's total for a field and an event type, or one of its rows. */
struct pak_field_use {
    char const *component, *field, *grid;
    int64_t type, put_idx;
    int64_t transfers;
    char const *date;
    struct pak_row const *row; /* NULL for a total */
};

/* These index a snapshot's field totals, followed by its open rows of any type. */
size_t pak_use_count(struct pak_snapshot const *snapshot);
struct pak_field_use pak_use_at(struct pak_snapshot const *snapshot, size_t index);

/* `pool` may be NULL if the row's texts are pooled already. The date is never pooled. */
struct pak_field_use pak_use_of_row(struct pak_snapshot const *snapshot, struct pak_row const *row,
                                    struct pak_pool *pool);

/* PUT, GET and AGET. A WAIT only ends what one of those began. */
static inline bool pak_starts_transfer(int64_t type)
{
    return type == PAK_EVENT_TYPE_PUT || type == PAK_EVENT_TYPE_GET || type == PAK_EVENT_TYPE_AGET;
}

static inline bool pak_waits_for_transfer(int64_t type)
{
    return pak_event_type_waits((int)type);
}

/* Whether an event is on the putting side. `types` has a bit for each type that its rank or its
 * component uses the field with. */
bool pak_is_putting_side(int64_t type, unsigned types);

/* One end of a coupling. */
struct pak_endpoint {
    char const *field;
    bool puts;
    char const *component, *grid;
    int64_t put_idx;
    size_t number;
    int64_t transfers; /* the most in any one use */
    unsigned types;    /* a bit for each event type that uses it */
};

/* A zeroed struct has no couplings. */
struct pak_couplings {
    struct pak_endpoint *endpoints; /* by number */
    size_t count;

    bool lacks_ranks; /* set it if some ranks of the world have no snapshot */

    /* The rest is private. */
    struct pak_numbering endpoint_keys, usage_keys;
    struct pak_declared declared;
    struct pak_endpoint *sorted;
    struct pak_field_usage *usages;
    struct pak_declaration *declarations;
    size_t declaration_count;
};

void pak_couplings_add(struct pak_couplings *couplings, struct pak_snapshot const *snapshot);

/* Returns the number of the use's endpoint. A WAIT counts as a get. */
size_t pak_couplings_add_use(struct pak_couplings *couplings, struct pak_field_use const *use);

void pak_couplings_seal(struct pak_couplings *couplings);
void pak_couplings_free(struct pak_couplings *couplings);

/* The `types` for pak_is_putting_side. */
unsigned pak_types_used(struct pak_couplings const *couplings, char const *component,
                        char const *field);

/* A component at the other end, with those of its endpoints that fit. A declared one has none if
 * it never used the field. */
struct pak_peer {
    char const *component, *field; /* the component is "" if its coupler and files do not name it */
    struct pak_read_coupling const *declared; /* or NULL */
    /* It is the asking component itself, which may only be passing the field on. */
    bool may_be_relay;
    size_t first, count; /* of its `endpoints` in the list below */
};

struct pak_peers {
    struct pak_peer *items; /* the declared ones first */
    size_t count;
    size_t *endpoints; /* by their numbers */
    size_t endpoint_count;
    bool is_sole_source; /* no component but the asking one puts a field of this name */
};

/* Uses only the `field`, `puts`, `component` and, for a put, `put_idx` of `own`. */
struct pak_peers pak_peers_find(struct pak_couplings const *couplings, struct pak_endpoint own);

/* Steps through the fields that a component gets together with the one that a coupler has
 * declared, starting with `*index` 0. Returns NULL after the last. */
char const *pak_next_field_of_entry(struct pak_couplings const *couplings,
                                    struct pak_read_coupling const *declared, size_t *index);
void pak_peers_free(struct pak_peers *peers);

#endif
