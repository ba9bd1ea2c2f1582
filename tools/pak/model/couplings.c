#include "model/couplings.h"

#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

/* What one component does with one field. */
struct pak_field_usage {
    unsigned types;
    bool has_rank_with_both; /* which puts and gets it */
    struct pak_snapshot const *last_to_get, *last_to_put;
};

/* Each declaration is stored twice, once from each end. Both ends carry its put_idx. */
struct pak_declaration {
    struct pak_endpoint near, far;
    struct pak_read_coupling const *coupling;
};

static struct pak_field_use completed(struct pak_snapshot const *snapshot, struct pak_field_use use)
{
    use.component = pak_component_of(snapshot, use.component);
    /* The totals do not tell higher values of put_idx apart. */
    use.put_idx = use.put_idx > PAK_MAX_FIELD_TARGET ? PAK_NO_NUMBER : use.put_idx;
    return use;
}

size_t pak_use_count(struct pak_snapshot const *snapshot)
{
    return snapshot->comments.totals.field_count + snapshot->open_count;
}

static char const *kept(struct pak_text text, struct pak_pool *pool)
{
    return pool ? pak_pool_keep(pool, text.text, text.length) : text.text;
}

struct pak_field_use pak_use_of_row(struct pak_snapshot const *snapshot, struct pak_row const *row,
                                    struct pak_pool *pool)
{
    return completed(snapshot,
                     (struct pak_field_use){kept(row->component, pool), kept(row->name, pool),
                                            kept(row->grid, pool), row->type, row->put_idx,
                                            pak_row_moves_data(row), row->datetime.text, row});
}

struct pak_field_use pak_use_at(struct pak_snapshot const *snapshot, size_t index)
{
    struct pak_read_totals const *const totals = &snapshot->comments.totals;
    if (index >= totals->field_count)
        return pak_use_of_row(snapshot, &snapshot->open[index - totals->field_count], NULL);
    struct pak_read_field const *const field = &totals->fields[index];
    return completed(snapshot,
                     (struct pak_field_use){field->component, field->name, field->grid, field->type,
                                            field->put_idx, pak_bounded(field->transfers),
                                            field->date, NULL});
}

bool pak_is_putting_side(int64_t type, unsigned types)
{
    if (pak_starts_transfer(type))
        return type == PAK_EVENT_TYPE_PUT;
    return (types & 1U << PAK_EVENT_TYPE_PUT) && !(types & 1U << PAK_EVENT_TYPE_AGET);
}

static struct pak_field_usage *add_usage(struct pak_couplings *couplings,
                                         struct pak_field_use const *use)
{
    size_t number = 0;
    if (pak_number(&couplings->usage_keys, &(struct pak_key){.texts = {use->component, use->field}},
                   &number))
        couplings->usages = pak_grow(couplings->usages, number, sizeof *couplings->usages);
    return &couplings->usages[number];
}

size_t pak_couplings_add_use(struct pak_couplings *couplings, struct pak_field_use const *use)
{
    bool const puts = use->type == PAK_EVENT_TYPE_PUT;
    int64_t const put_idx = puts ? use->put_idx : PAK_NO_NUMBER;
    size_t number = 0;
    if (pak_number(&couplings->endpoint_keys,
                   &(struct pak_key){{use->field, use->component, use->grid}, {puts, put_idx}},
                   &number))
        *PAK_APPEND(couplings->endpoints, couplings->count) = (struct pak_endpoint){
            use->field, puts, use->component, use->grid, put_idx, number, 0, 0};
    struct pak_endpoint *const endpoint = &couplings->endpoints[number];
    if (pak_starts_transfer(use->type))
        endpoint->transfers = pak_max(endpoint->transfers, use->transfers);
    if (!(endpoint->types & 1U << use->type))
        add_usage(couplings, use)->types |= 1U << use->type;
    endpoint->types |= 1U << use->type;
    return number;
}

static void add_declaration(struct pak_couplings *couplings,
                            struct pak_read_coupling const *coupling)
{
    struct pak_endpoint const source = {coupling->source_field, true, coupling->source_component,
                                        .put_idx = coupling->put_idx};
    struct pak_endpoint const target = {coupling->target_field, false, coupling->target_component,
                                        .put_idx = coupling->put_idx};
    *PAK_APPEND(couplings->declarations, couplings->declaration_count) =
        (struct pak_declaration){source, target, coupling};
    *PAK_APPEND(couplings->declarations, couplings->declaration_count) =
        (struct pak_declaration){target, source, coupling};
}

void pak_couplings_add(struct pak_couplings *couplings, struct pak_snapshot const *snapshot)
{
    for (size_t i = 0; i < pak_use_count(snapshot); i++) {
        struct pak_field_use const use = pak_use_at(snapshot, i);
        if (!pak_starts_transfer(use.type))
            continue;
        pak_couplings_add_use(couplings, &use);
        struct pak_field_usage *const usage = add_usage(couplings, &use);
        if (use.transfers > 0)
            *(use.type == PAK_EVENT_TYPE_PUT ? &usage->last_to_put : &usage->last_to_get) =
                snapshot;
        usage->has_rank_with_both |=
            usage->last_to_put == snapshot && usage->last_to_get == snapshot;
    }
    pak_declared_add(&couplings->declared, snapshot);
}

/* A key without a component or grid matches any. This also orders declarations, by `near`. */
static int order_endpoints(void const *left, void const *right)
{
    struct pak_endpoint const *const a = left;
    struct pak_endpoint const *const b = right;
    int order = pak_order_texts(a->field, b->field);
    order = order ? order : PAK_ORDER(a->puts, b->puts);
    order = order || !b->component ? order : pak_order_texts(a->component, b->component);
    if (order || !b->grid)
        return order;
    order = pak_order_texts(a->grid, b->grid);
    return order ? order : PAK_ORDER(a->put_idx, b->put_idx);
}

PAK_DEFINE_ORDER(order_declarations, pak_declaration,
                 PAK_BY_ORDER(order_endpoints(&a->near, &b->near)) || PAK_BY_TEXT(far.component) ||
                     PAK_BY_TEXT(far.field) || PAK_BY(far.put_idx))

void pak_couplings_seal(struct pak_couplings *couplings)
{
    couplings->sorted = pak_allocate(couplings->count, sizeof *couplings->sorted);
    for (size_t i = 0; i < couplings->count; i++)
        couplings->sorted[i] = couplings->endpoints[i];
    PAK_SORT(couplings->sorted, couplings->count, order_endpoints);
    pak_declared_seal(&couplings->declared);
    for (size_t i = 0; i < couplings->declared.count; i++)
        add_declaration(couplings, &couplings->declared.items[i]);
    PAK_SORT(couplings->declarations, couplings->declaration_count, order_declarations);
}

void pak_couplings_free(struct pak_couplings *couplings)
{
    pak_numbering_free(&couplings->endpoint_keys);
    pak_numbering_free(&couplings->usage_keys);
    pak_declared_free(&couplings->declared);
    free(couplings->endpoints);
    free(couplings->sorted);
    free(couplings->usages);
    free(couplings->declarations);
}

static struct pak_field_usage usage_of(struct pak_couplings const *couplings, char const *component,
                                       char const *field)
{
    size_t const number =
        pak_number_of(&couplings->usage_keys, &(struct pak_key){.texts = {component, field}});
    return number < couplings->usage_keys.count ? couplings->usages[number]
                                                : (struct pak_field_usage){0};
}

unsigned pak_types_used(struct pak_couplings const *couplings, char const *component,
                        char const *field)
{
    return usage_of(couplings, component, field).types;
}

static struct pak_endpoint const *endpoints_of(struct pak_couplings const *couplings,
                                               char const *field, bool puts, char const *component,
                                               size_t *count)
{
    struct pak_endpoint const key = {.field = field, .puts = puts, .component = component};
    return PAK_FIND_ALL(couplings->sorted, couplings->count, &key, order_endpoints, count);
}

static struct pak_declaration const *declarations_of(struct pak_couplings const *couplings,
                                                     struct pak_endpoint own, size_t *count)
{
    own.grid = NULL;
    return PAK_FIND_ALL(couplings->declarations, couplings->declaration_count, &own,
                        order_endpoints, count);
}

static bool has_declared_index(struct pak_couplings const *couplings,
                               struct pak_endpoint const *put)
{
    size_t count = 0;
    struct pak_declaration const *const declared =
        put->put_idx >= 0 ? declarations_of(couplings, *put, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (declared[i].near.put_idx == put->put_idx)
            return true;
    return false;
}

/* A get is matched by its field's name unless it is declared. A put always is, unless its put_idx
 * is declared and the component has another put of the field whose put_idx is not. */
static bool goes_by_name(struct pak_couplings const *couplings, struct pak_endpoint const *endpoint)
{
    size_t count = 0;
    if (!endpoint->puts)
        return !declarations_of(couplings, *endpoint, &count);
    if (!has_declared_index(couplings, endpoint))
        return true;
    struct pak_endpoint const *const others =
        endpoints_of(couplings, endpoint->field, true, endpoint->component, &count);
    for (size_t i = 0; i < count; i++)
        if (!has_declared_index(couplings, &others[i]))
            return false;
    return true;
}

/* Whether its component, and no other, puts the field or else gets it. */
static bool is_only_user(struct pak_couplings const *couplings, struct pak_endpoint const *own,
                         bool puts)
{
    size_t count = 0;
    struct pak_endpoint const *const users =
        endpoints_of(couplings, own->field, puts, NULL, &count);
    return users && users[0].component == own->component &&
           users[count - 1].component == own->component;
}

static bool indexes_fit(int64_t a, int64_t b)
{
    return a < 0 || b < 0 || a == b;
}

/* Gives it to the last peer. */
static void add_endpoint(struct pak_peers *peers, size_t number)
{
    *PAK_APPEND(peers->endpoints, peers->endpoint_count) = number;
    peers->items[peers->count - 1].count++;
}

static void add_declared_peer(struct pak_peers *peers, struct pak_couplings const *couplings,
                              struct pak_declaration const *declaration)
{
    struct pak_endpoint const *const far = &declaration->far;
    *PAK_APPEND(peers->items, peers->count) = (struct pak_peer){
        far->component, far->field, declaration->coupling, .first = peers->endpoint_count};
    size_t count = 0;
    struct pak_endpoint const *const found =
        endpoints_of(couplings, far->field, far->puts, far->component, &count);
    for (size_t i = 0; i < count; i++)
        if (indexes_fit(found[i].put_idx, far->put_idx))
            add_endpoint(peers, found[i].number);
}

static void add_named_peers(struct pak_peers *peers, struct pak_couplings const *couplings,
                            struct pak_endpoint const *own)
{
    peers->is_sole_source = is_only_user(couplings, own, true);
    bool const may_be_relay = usage_of(couplings, own->component, own->field).has_rank_with_both &&
                              (couplings->lacks_ranks || !is_only_user(couplings, own, false));
    size_t count = 0;
    struct pak_endpoint const *const found =
        endpoints_of(couplings, own->field, !own->puts, NULL, &count);
    struct pak_peer *peer = NULL;
    for (size_t i = 0; i < count; i++) {
        if ((found[i].component == own->component && !peers->is_sole_source) ||
            !goes_by_name(couplings, &found[i]))
            continue;
        if (!peer || peer->component != found[i].component) {
            peer = PAK_APPEND(peers->items, peers->count);
            *peer = (struct pak_peer){found[i].component, own->field,
                                      .may_be_relay =
                                          may_be_relay && found[i].component == own->component,
                                      .first = peers->endpoint_count};
        }
        add_endpoint(peers, found[i].number);
    }
}

struct pak_peers pak_peers_find(struct pak_couplings const *couplings, struct pak_endpoint own)
{
    struct pak_peers peers = {0};
    size_t count = 0;
    struct pak_declaration const *const declared = declarations_of(couplings, own, &count);
    for (size_t i = 0; i < count; i++)
        if (!own.puts || indexes_fit(declared[i].near.put_idx, own.put_idx))
            add_declared_peer(&peers, couplings, &declared[i]);
    if (goes_by_name(couplings, &own))
        add_named_peers(&peers, couplings, &own);
    return peers;
}

char const *pak_next_field_of_entry(struct pak_couplings const *couplings,
                                    struct pak_read_coupling const *declared, size_t *index)
{
    while (*index < couplings->declared.count) {
        struct pak_read_coupling const *const other = &couplings->declared.items[(*index)++];
        if (other->target_field != declared->target_field && other->entry == declared->entry &&
            other->source_component == declared->source_component &&
            other->target_component == declared->target_component)
            return other->target_field;
    }
    return NULL;
}

void pak_peers_free(struct pak_peers *peers)
{
    free(peers->endpoints);
    free(peers->items);
}
