#include "analysis/hang/transfer_counts.h"

#include "util/memory.h"
#include "util/sort.h"
#include "util/text.h"

#include <pak.h>
#include <stdlib.h>

struct names {
    char const **items;
    size_t count;
};

static int order_names(void const *a, void const *b)
{
    return pak_order_texts(*(char const *const *)a, *(char const *const *)b);
}

static int order_couplings(void const *left, void const *right)
{
    struct pak_read_coupling const *const a = left;
    struct pak_read_coupling const *const b = right;
    int order = pak_order_texts(a->source_component, b->source_component);
    order = order ? order : pak_order_texts(a->source_field, b->source_field);
    order = order ? order : pak_order_texts(a->target_component, b->target_component);
    order = order ? order : pak_order_texts(a->target_field, b->target_field);
    return order ? order : PAK_ORDER(a->put_idx, b->put_idx);
}

/* Also for sides, which begin with their port. */
static int order_directions(void const *left, void const *right)
{
    struct hang_port const *const a = left;
    struct hang_port const *const b = right;
    int const order = pak_order_texts(a->field, b->field);
    return order ? order : PAK_ORDER(a->puts, b->puts);
}

static int order_ports(struct hang_port const *a, struct hang_port const *b)
{
    int order = order_directions(a, b);
    order = order ? order : pak_order_texts(a->component, b->component);
    order = order ? order : pak_order_texts(a->grid, b->grid);
    return order ? order : PAK_ORDER(a->put_idx, b->put_idx);
}

static int order_by_rank(void const *left, void const *right)
{
    struct hang_tally const *const a = left;
    struct hang_tally const *const b = right;
    int const order = order_ports(&a->port, &b->port);
    return order ? order : PAK_ORDER(a->rank, b->rank);
}

static int order_by_transfers(void const *left, void const *right)
{
    struct hang_tally const *const a = left;
    struct hang_tally const *const b = right;
    int const order = PAK_ORDER(a->transfers, b->transfers);
    return order ? order : PAK_ORDER(a->rank, b->rank);
}

static void gather_couplings(struct hang_transfer_counts *ledger, struct hang_job const *job)
{
    for (size_t i = 0; i < job->snapshots.count; i++) {
        struct pak_read_totals const *const totals = &job->snapshots.ranks[i].comments.totals;
        /* Most ranks declare what their neighbour does. */
        struct pak_read_totals const *const before =
            &job->snapshots.ranks[i - (i > 0)].comments.totals;
        for (size_t k = 0; k < totals->coupling_count; k++)
            if (i == 0 || k >= before->coupling_count ||
                order_couplings(&totals->couplings[k], &before->couplings[k]) != 0)
                *PAK_APPEND(ledger->couplings, ledger->coupling_count) = totals->couplings[k];
    }
    ledger->coupling_count =
        PAK_SORT_UNIQUE(ledger->couplings, ledger->coupling_count, order_couplings);
}

static struct names fields_of_interest(struct hang_transfer_counts const *ledger,
                                       struct hang_waits const *waits)
{
    struct names names = {
        pak_allocate(waits->count + 2 * ledger->coupling_count, sizeof(char const *)), 0};
    for (size_t i = 0; i < waits->count; i++)
        if (waits->items[i].is_stuck)
            names.items[names.count++] = waits->items[i].row->name.text;
    for (size_t i = 0; i < ledger->coupling_count; i++) {
        names.items[names.count++] = ledger->couplings[i].source_field;
        names.items[names.count++] = ledger->couplings[i].target_field;
    }
    names.count = PAK_SORT_UNIQUE(names.items, names.count, order_names);
    return names;
}

size_t hang_count_uses(struct pak_snapshot const *pak)
{
    return pak->comments.totals.field_count + pak->open_count;
}

struct hang_use hang_use_at(struct hang_rank const *rank, struct pak_snapshot const *pak,
                            size_t index)
{
    struct pak_read_totals const *const totals = &pak->comments.totals;
    struct hang_use use;
    if (index < totals->field_count) {
        struct pak_read_field const *const field = &totals->fields[index];
        use = (struct hang_use){{field->name, false, field->component, field->grid, field->put_idx},
                                field->type,
                                pak_bounded(field->transfers),
                                field->date,
                                NULL};
    } else {
        struct pak_row const *const row = &pak->open[index - totals->field_count];
        use = (struct hang_use){
            {row->name.text, false, row->component.text, row->grid.text, row->put_idx},
            row->type,
            hang_row_moves_data(row),
            row->datetime.text,
            row};
    }
    use.port.puts = use.type == PAK_EVENT_TYPE_PUT;
    use.port.component = hang_component_of(rank, pak, use.port.component);
    return use;
}

static void add_tally(struct hang_transfer_counts *ledger, struct names const *wanted, size_t rank,
                      struct hang_use use)
{
    if (!use.port.puts || use.port.put_idx > PAK_MAX_FIELD_TARGET)
        use.port.put_idx = PAK_NO_NUMBER;
    bool const counts = !use.open || (!use.port.puts && use.transfers > 0);
    if ((use.port.puts || use.type == PAK_EVENT_TYPE_GET || use.type == PAK_EVENT_TYPE_AGET) &&
        bsearch(&use.port.field, wanted->items, wanted->count, sizeof(char const *), order_names))
        *PAK_APPEND(ledger->tallies, ledger->tally_count) = (struct hang_tally){
            use.port, rank, counts ? use.transfers : 0, counts ? use.date : "", 0};
}

/* Adds up a rank's threads and paks. */
static void merge_tallies(struct hang_transfer_counts *ledger)
{
    PAK_SORT(ledger->tallies, ledger->tally_count, order_by_rank);
    size_t kept = 0;
    for (size_t i = 0; i < ledger->tally_count; i++) {
        struct hang_tally const tally = ledger->tallies[i];
        if (kept == 0 || order_by_rank(&ledger->tallies[kept - 1], &tally) != 0) {
            ledger->tallies[kept++] = tally;
            continue;
        }
        struct hang_tally *const sum = &ledger->tallies[kept - 1];
        sum->transfers = pak_bounded(sum->transfers + tally.transfers);
        if (strcmp(tally.date, sum->date) > 0)
            sum->date = tally.date;
    }
    ledger->tally_count = kept;
}

static void form_sides(struct hang_transfer_counts *ledger)
{
    for (size_t begin = 0, end = 0; begin < ledger->tally_count; begin = end) {
        struct hang_tally *const first = &ledger->tallies[begin];
        while (end < ledger->tally_count && !order_ports(&first->port, &ledger->tallies[end].port))
            end++;
        PAK_SORT(first, end - begin, order_by_transfers);
        *PAK_APPEND(ledger->sides, ledger->side_count) =
            (struct hang_side){first->port, first, end - begin, 0, 0};
    }
}

struct hang_transfer_counts hang_transfer_counts_new(struct hang_job const *job,
                                                     struct hang_waits const *waits)
{
    struct hang_transfer_counts ledger = {0};
    gather_couplings(&ledger, job);
    struct names const wanted = fields_of_interest(&ledger, waits);
    for (size_t i = 0; i < job->rank_count; i++) {
        struct hang_rank const *const rank = &job->ranks[i];
        for (size_t k = 0; rank->fate != HANG_UNKNOWN && k < rank->pak_count; k++)
            for (size_t use = 0; use < hang_count_uses(rank->paks[k]); use++)
                add_tally(&ledger, &wanted, i, hang_use_at(rank, rank->paks[k], use));
    }
    free(wanted.items);
    merge_tallies(&ledger);
    form_sides(&ledger);
    return ledger;
}

void hang_transfer_counts_free(struct hang_transfer_counts *ledger)
{
    free(ledger->couplings);
    free(ledger->sides);
    free(ledger->tallies);
}

struct hang_side *hang_ledger_sides(struct hang_transfer_counts const *ledger, char const *field,
                                    bool puts, size_t *count)
{
    struct hang_port const key = {.field = field, .puts = puts};
    size_t const begin =
        PAK_COUNT_BEFORE(ledger->sides, ledger->side_count, &key, order_directions);
    *count = 0;
    while (begin + *count < ledger->side_count &&
           order_directions(&ledger->sides[begin + *count].port, &key) == 0)
        ++*count;
    return *count ? &ledger->sides[begin] : NULL;
}
