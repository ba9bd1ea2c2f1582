#include "analysis/balance/field_totals.h"

#include "base/hash.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

static size_t number_field(struct field_totals *all_fields, struct pak_field_use const *use)
{
    struct pak_key const key = {{use->field, use->component, use->grid}, {use->type, use->put_idx}};
    size_t number = 0;
    if (pak_number(&all_fields->index, &key, &number)) {
        all_fields->uses = pak_grow(all_fields->uses, number, sizeof *all_fields->uses);
        all_fields->fields = pak_grow(all_fields->fields, number, sizeof *all_fields->fields);
        all_fields->fields[number] = (struct summary_field){use->component, use->field, use->grid,
                                                            use->type, .put_idx = use->put_idx};
    }
    if (!all_fields->uses[number].is_used)
        *PAK_APPEND(all_fields->used, all_fields->used_count) = number;
    all_fields->uses[number].is_used = true;
    return number;
}

static void add_sums(struct summary_sums *sums, struct summary_sums more)
{
    pak_add_figure(&sums->calls, more.calls);
    pak_add_figure(&sums->transfers, more.transfers);
    pak_add_figure(&sums->time, more.time);
    pak_add_figure(&sums->local_time, more.local_time);
    sums->longest = pak_max(sums->longest, more.longest);
}

void field_totals_begin_snapshot(struct field_totals *all_fields,
                                 struct pak_snapshot const *snapshot)
{
    all_fields->snapshot = snapshot;
    all_fields->first_call = all_fields->call_count;
    for (size_t i = 0; i < snapshot->comments.totals.field_count; i++) {
        struct pak_read_field const *const field = &snapshot->comments.totals.fields[i];
        struct pak_field_use const total = pak_use_at(snapshot, i);
        if (!pak_event_type_is_exchange((int)field->type))
            continue;
        size_t const number = number_field(all_fields, &total);
        struct summary_snapshot_use *const use = &all_fields->uses[number].use;
        use->has_threads |= use->totals.calls > 0;
        add_sums(&use->totals, (struct summary_sums){field->calls, field->transfers, field->seconds,
                                                     field->longest, field->local_seconds});
    }
}

void field_totals_add_row(struct field_totals *all_fields, struct pak_slice const *slice,
                          bool is_late)
{
    struct pak_row const *const row = &slice->row;
    if (!pak_event_type_is_exchange((int)row->type))
        return;
    struct pak_field_use const field = pak_use_of_row(all_fields->snapshot, row, all_fields->pool);
    size_t const number = number_field(all_fields, &field);
    struct summary_process_use *const own = &all_fields->uses[number];
    struct summary_snapshot_use *const use = &own->use;
    bool const is_transfer = !slice->is_unfinished && field.transfers > 0;
    pak_ns_t const time = row->tend - row->tstart;
    bool const is_local = field.transfers == 0 && pak_has_coupler(all_fields->snapshot);

    pak_add_figure(&own->in_rows, is_local ? 0 : time);
    if (slice->is_unfinished) {
        own->is_open = true;
        add_sums(&own->sums, (struct summary_sums){0, 0, time, time, is_local ? time : 0});
    } else {
        struct summary_sums const call = {1, is_transfer, time, time, is_local ? time : 0};
        use->has_threads |= use->rows.calls > 0 && use->thread != row->thread;
        use->thread = row->thread;
        add_sums(&use->rows, call);
        if (is_late)
            add_sums(&use->late, call);
    }
    if (row->type == PAK_EVENT_TYPE_UPDATE)
        return;
    /* Unlike PAK_APPEND, this reuses the capacity left by earlier processes. */
    if (all_fields->call_count == all_fields->call_capacity) {
        all_fields->call_capacity = 2 * all_fields->call_capacity + 1024;
        all_fields->calls =
            pak_reallocate(all_fields->calls, all_fields->call_capacity, sizeof *all_fields->calls);
    }
    all_fields->calls[all_fields->call_count++] = (struct summary_call){
        row->tstart,      row->tend,
        (uint32_t)number, (uint32_t)pak_hash_bytes(0, row->datetime.text, row->datetime.length),
        is_transfer,      is_local};
}

static int by_start(void const *first, void const *second)
{
    struct summary_call const *const a = first;
    struct summary_call const *const b = second;
    if (a->start != b->start)
        return PAK_ORDER(a->start, b->start);
    if (a->is_transfer != b->is_transfer && a->end == b->end)
        return PAK_ORDER(a->is_transfer, b->is_transfer);
    /* At equal starts, a call of no length is first; otherwise the longer encloses the shorter. */
    bool const has_empty = a->start == a->end || b->start == b->end;
    return has_empty ? PAK_ORDER(a->end, b->end) : PAK_ORDER(b->end, a->end);
}

static void sort_calls(struct field_totals *all_fields, size_t first)
{
    for (size_t i = first + 1; i < all_fields->call_count; i++)
        if (by_start(&all_fields->calls[i - 1], &all_fields->calls[i]) > 0) {
            PAK_SORT(all_fields->calls + first, all_fields->call_count - first, by_start);
            return;
        }
}

/* Prefers the totals, but the rows may have newer calls, or ones the totals had no room for. */
static struct summary_sums best_sums(struct summary_snapshot_use const *use)
{
    if (use->rows.calls - use->late.calls > use->totals.calls ||
        (use->late.calls > 0 && use->rows.calls - use->late.calls == use->totals.calls))
        return use->rows;
    struct summary_sums sums = use->totals;
    add_sums(&sums, use->late);
    return sums;
}

static void finish_use(struct summary_process_use *own, struct pak_row_ids *ids,
                       struct pak_events const *events)
{
    struct pak_comments const *const comments = &events->snapshot->comments;
    struct summary_snapshot_use *const use = &own->use;
    /* If no row was dropped, the rows are at least as complete as the totals. */
    bool const has_all = comments->status.dropped <= 0 && use->rows.calls >= use->totals.calls;
    struct summary_sums const sums = has_all ? use->rows : best_sums(use);
    use->numbering =
        (struct summary_transfer_count){.next = own->sums.transfers,
                                        .lacking = pak_max(sums.transfers - use->rows.transfers, 0),
                                        .has_threads = use->has_threads};
    if (use->numbering.lacking > 0)
        use->numbering.lost = pak_lost_rows_find(ids, events, use->thread);
    add_sums(&own->sums, sums);
}

void field_totals_end_snapshot(struct field_totals *all_fields, struct pak_row_ids *ids,
                               struct pak_events const *events)
{
    for (size_t i = 0; i < all_fields->used_count; i++)
        finish_use(&all_fields->uses[all_fields->used[i]], ids, events);
    sort_calls(all_fields, all_fields->first_call);
    for (size_t i = all_fields->first_call; i < all_fields->call_count; i++) {
        struct summary_call const *const call = &all_fields->calls[i];
        if (call->is_transfer)
            summary_add_transfer(&all_fields->fields[call->field],
                                 &all_fields->uses[call->field].use.numbering, call);
    }
    for (size_t i = 0; i < all_fields->used_count; i++)
        all_fields->uses[all_fields->used[i]].use = (struct summary_snapshot_use){0};
}

/* Gives each moment to the wait that began first. Returns whether any overlap. */
static bool divide_overlaps(struct field_totals *all_fields)
{
    sort_calls(all_fields, 0);
    bool overlaps = false;
    pak_ns_t covered = INT64_MIN;
    for (size_t i = 0; i < all_fields->call_count; i++) {
        struct summary_call const *const call = &all_fields->calls[i];
        if (call->is_local)
            continue;
        overlaps |= call->start < covered && call->start < call->end;
        pak_add_figure(&all_fields->uses[call->field].unshared,
                       call->end - pak_max(call->start, covered));
        covered = pak_max(covered, call->end);
    }
    return overlaps;
}

static void add_to_field(struct summary_field *field, struct summary_sums const *sums, int rank)
{
    pak_add_figure(&field->calls, sums->calls);
    pak_add_figure(&field->transfers, sums->transfers);
    pak_spread_add(&field->seconds, pak_seconds(sums->time), rank);
    field->longest = fmax(field->longest, pak_seconds(sums->longest));
    if (field->type != PAK_EVENT_TYPE_UPDATE)
        field->exchange_count = pak_max(field->exchange_count, sums->transfers);
}

bool field_totals_end_process(struct field_totals *all_fields, int rank)
{
    bool const overlaps = divide_overlaps(all_fields);
    bool is_exact = true;
    for (size_t i = 0; i < all_fields->used_count; i++) {
        struct summary_field *const field = &all_fields->fields[all_fields->used[i]];
        struct summary_process_use *const own = &all_fields->uses[all_fields->used[i]];
        add_to_field(field, &own->sums, rank);
        field->open += own->is_open;
        if (field->type == PAK_EVENT_TYPE_UPDATE)
            continue;
        double const share = own->in_rows > 0 ? (double)own->unshared / (double)own->in_rows : 1;
        pak_ns_t const waited = pak_max(own->sums.time - own->sums.local_time, 0);
        own->waiting = share * pak_seconds(waited);
        is_exact &= !(overlaps && waited > own->in_rows);
    }
    return is_exact;
}

void field_totals_forget_process(struct field_totals *all_fields)
{
    for (size_t i = 0; i < all_fields->used_count; i++)
        all_fields->uses[all_fields->used[i]] = (struct summary_process_use){0};
    all_fields->used_count = 0;
    all_fields->call_count = 0;
}

void field_totals_free(struct field_totals *all_fields)
{
    pak_numbering_free(&all_fields->index);
    free(all_fields->uses);
    free(all_fields->used);
    free(all_fields->calls);
}
