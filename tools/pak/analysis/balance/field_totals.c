#include "analysis/balance/field_totals.h"

#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

/* Thread numbers come from files, and a damaged one must not cost gigabytes. */
enum { MAX_THREADS = 1 << 16 };

static bool is_exchange(int64_t type)
{
    return type < PAK_EVENT_TYPE_COUNT && pak_event_type_is_exchange((int)type);
}

static size_t open_account(struct summary_ledger *ledger, struct summary_field key)
{
    if (!key.component[0])
        key.component = ledger->comments->header.component;
    if (key.put_idx > PAK_MAX_FIELD_TARGET) /* the totals do not tell higher ones apart */
        key.put_idx = PAK_NO_NUMBER;
    size_t const known = ledger->index.count;
    size_t number = 0;
    if (pak_number(&ledger->index,
                   &(struct pak_key){{key.name, key.component, key.grid}, {key.type, key.put_idx}},
                   &number)) {
        ledger->accounts = pak_grow(ledger->accounts, known, sizeof *ledger->accounts);
        ledger->fields = pak_grow(ledger->fields, known, sizeof *ledger->fields);
        ledger->fields[number] = (struct summary_field){.component = key.component,
                                                        .name = key.name,
                                                        .grid = key.grid,
                                                        .type = key.type,
                                                        .put_idx = key.put_idx};
    }
    if (!ledger->accounts[number].is_used)
        *PAK_APPEND(ledger->used, ledger->used_count) = number;
    ledger->accounts[number].is_used = true;
    return number;
}

static void add_sums(struct summary_sums *sums, struct summary_sums more)
{
    pak_add_figure(&sums->calls, more.calls);
    pak_add_figure(&sums->transfers, more.transfers);
    pak_add_figure(&sums->time, more.time);
    sums->longest = pak_max(sums->longest, more.longest);
}

void summary_ledger_begin_snapshot(struct summary_ledger *ledger,
                                   struct pak_snapshot const *snapshot, pak_ns_t shift)
{
    struct pak_comments const *const comments = ledger->comments = &snapshot->comments;
    ledger->last_update = summary_last_update(snapshot);
    ledger->shift = shift;
    ledger->first_call = ledger->call_count;
    ledger->row_count = 0;
    for (size_t i = 0; i < comments->totals.field_count; i++) {
        struct pak_read_field const *const field = &comments->totals.fields[i];
        if (!is_exchange(field->type))
            continue;
        size_t const number = open_account(
            ledger, (struct summary_field){field->component, field->name, field->grid,
                                           .type = field->type, .put_idx = field->put_idx});
        struct summary_use *const use = &ledger->accounts[number].use;
        use->has_threads |= use->totals.calls > 0;
        add_sums(&use->totals, (struct summary_sums){field->calls, field->transfers, field->seconds,
                                                     field->longest});
    }
}

static struct summary_thread *thread_at(struct summary_ledger *ledger, int64_t thread)
{
    size_t const number = (size_t)pak_min(pak_max(thread, 0), MAX_THREADS);
    while (ledger->thread_count <= number)
        (void)PAK_APPEND(ledger->threads, ledger->thread_count);
    return &ledger->threads[number];
}

/* Ids that a row skips belong to events that enclose it, or else were dropped. */
static uint32_t count_gaps(struct summary_ledger *ledger, struct pak_row const *row)
{
    struct summary_thread *const thread = thread_at(ledger, row->thread);
    thread->gaps += row->id - thread->next_id > row->depth;
    thread->next_id = pak_max(thread->next_id, row->id + 1);
    return thread->gaps;
}

static void keep_call(struct summary_ledger *ledger, struct summary_call call)
{
    if (ledger->call_count == ledger->call_capacity) {
        ledger->call_capacity = 2 * ledger->call_capacity + 1024;
        ledger->calls = pak_reallocate(ledger->calls, ledger->call_capacity, sizeof call);
    }
    ledger->calls[ledger->call_count++] = call;
}

static char const *pooled(struct summary_ledger *ledger, struct pak_text text)
{
    return pak_pool_keep(ledger->pool, text.text, text.length);
}

static void add_exchange(struct summary_ledger *ledger, struct pak_row const *row, uint32_t gaps)
{
    size_t const number = open_account(
        ledger, (struct summary_field){pooled(ledger, row->component), pooled(ledger, row->name),
                                       pooled(ledger, row->grid), .type = row->type,
                                       .put_idx = row->put_idx});
    struct summary_account *const account = &ledger->accounts[number];
    struct summary_use *const use = &account->use;
    bool const is_open = row->tend == PAK_NO_TIME;
    bool const is_transfer = !is_open && pak_action_moves_data((int)row->action);
    pak_ns_t const end = pak_max(is_open ? ledger->last_update : row->tend, row->tstart);
    pak_ns_t const time = end - row->tstart;
    pak_add_figure(&account->in_rows, time);
    if (is_open) {
        add_sums(&account->sums, (struct summary_sums){0, 0, time, time});
    } else {
        struct summary_sums const call = {1, is_transfer, time, time};
        use->has_threads |= use->rows.calls > 0 && use->thread != row->thread;
        use->thread = row->thread;
        add_sums(&use->rows, call);
        if (ledger->row_count > ledger->comments->totals.rows)
            add_sums(&use->late, call);
    }
    if (row->type != PAK_EVENT_TYPE_UPDATE)
        keep_call(ledger, (struct summary_call){.start = row->tstart + ledger->shift,
                                                .end = end + ledger->shift,
                                                .field = (uint32_t)number,
                                                .date_hash = summary_date_hash(row->datetime),
                                                .gaps = gaps,
                                                .is_transfer = is_transfer});
}

void summary_ledger_add_row(struct summary_ledger *ledger, struct pak_row const *row)
{
    bool const is_finished = row->tend != PAK_NO_TIME;
    ledger->row_count += is_finished;
    uint32_t const gaps = is_finished ? count_gaps(ledger, row) : 0;
    if (is_exchange(row->type) && row->tstart != PAK_NO_TIME)
        add_exchange(ledger, row, gaps);
}

static int by_start(void const *first, void const *second)
{
    struct summary_call const *const a = first;
    struct summary_call const *const b = second;
    if (a->start != b->start)
        return PAK_ORDER(a->start, b->start);
    if (a->is_transfer != b->is_transfer && a->end == b->end)
        return PAK_ORDER(a->is_transfer, b->is_transfer);
    /* An empty call came first; of the others, the longer one encloses the shorter. */
    bool const has_empty = a->start == a->end || b->start == b->end;
    return has_empty ? PAK_ORDER(a->end, b->end) : PAK_ORDER(b->end, a->end);
}

static void sort_calls(struct summary_ledger *ledger, size_t first)
{
    for (size_t i = first + 1; i < ledger->call_count; i++)
        if (by_start(&ledger->calls[i - 1], &ledger->calls[i]) > 0) {
            PAK_SORT(ledger->calls + first, ledger->call_count - first, by_start);
            return;
        }
}

/* The totals, unless the rows know more: past the totals' limit, or since they were taken. */
static struct summary_sums best_sums(struct summary_use const *use)
{
    if (use->rows.calls - use->late.calls > use->totals.calls ||
        (use->late.calls > 0 && use->rows.calls - use->late.calls == use->totals.calls))
        return use->rows;
    struct summary_sums sums = use->totals;
    add_sums(&sums, use->late);
    return sums;
}

/* Where the ids show no gap, a ring has lost its oldest rows, but a stalled disk the newest. */
static bool lacks_newest_rows(struct summary_ledger const *ledger, uint32_t gaps)
{
    struct pak_comments const *const comments = ledger->comments;
    return ledger->is_truncated || comments->status.write_error > 0 ||
           ledger->row_count < comments->totals.rows ||
           (gaps == 0 && strcmp(comments->header.mode, "at_finalize") != 0);
}

static void settle_use(struct summary_ledger *ledger, struct summary_account *account)
{
    struct pak_comments const *const comments = ledger->comments;
    struct summary_use *const use = &account->use;
    /* With nothing dropped, totals that were taken while rows were written cannot know more. */
    bool const has_all = comments->status.dropped <= 0 && use->rows.calls >= use->totals.calls;
    struct summary_sums const sums = has_all ? use->rows : best_sums(use);
    uint32_t const gaps = thread_at(ledger, use->thread)->gaps;
    use->numbering =
        (struct summary_numbering){.next = account->sums.transfers,
                                   .lacking = pak_max(sums.transfers - use->rows.transfers, 0),
                                   .gaps = gaps,
                                   .is_cut_short = lacks_newest_rows(ledger, gaps),
                                   .has_threads = use->has_threads};
    add_sums(&account->sums, sums);
}

void summary_ledger_end_snapshot(struct summary_ledger *ledger)
{
    for (size_t i = 0; i < ledger->used_count; i++)
        settle_use(ledger, &ledger->accounts[ledger->used[i]]);
    sort_calls(ledger, ledger->first_call);
    for (size_t i = ledger->first_call; i < ledger->call_count; i++) {
        struct summary_call const *const call = &ledger->calls[i];
        if (call->is_transfer)
            summary_add_transfer(&ledger->fields[call->field],
                                 &ledger->accounts[call->field].use.numbering, call);
    }
    for (size_t i = 0; i < ledger->used_count; i++)
        ledger->accounts[ledger->used[i]].use = (struct summary_use){0};
    ledger->thread_count = 0;
}

/* Gives each moment to the wait that began first. Returns whether any overlap. */
static bool share_out(struct summary_ledger *ledger)
{
    sort_calls(ledger, 0);
    bool overlaps = false;
    pak_ns_t covered = INT64_MIN;
    for (size_t i = 0; i < ledger->call_count; i++) {
        struct summary_call const *const call = &ledger->calls[i];
        overlaps |= call->start < covered && call->start < call->end;
        pak_add_figure(&ledger->accounts[call->field].unshared,
                       call->end - pak_max(call->start, covered));
        covered = pak_max(covered, call->end);
    }
    return overlaps;
}

static void add_to_field(struct summary_field *field, struct summary_sums const *sums, int rank)
{
    pak_add_figure(&field->calls, sums->calls);
    pak_add_figure(&field->transfers, sums->transfers);
    summary_spread_add(&field->seconds, pak_seconds(sums->time), rank);
    field->longest = fmax(field->longest, pak_seconds(sums->longest));
    if (field->type != PAK_EVENT_TYPE_UPDATE)
        field->exchange_count = pak_max(field->exchange_count, sums->transfers);
}

bool summary_ledger_end_process(struct summary_ledger *ledger, int rank)
{
    bool const overlaps = share_out(ledger);
    bool is_exact = true;
    for (size_t i = 0; i < ledger->used_count; i++) {
        struct summary_field *const field = &ledger->fields[ledger->used[i]];
        struct summary_account *const account = &ledger->accounts[ledger->used[i]];
        add_to_field(field, &account->sums, rank);
        if (field->type == PAK_EVENT_TYPE_UPDATE)
            continue;
        double const share =
            account->in_rows > 0 ? (double)account->unshared / (double)account->in_rows : 1;
        account->waiting = share * pak_seconds(account->sums.time);
        is_exact &= !(overlaps && account->sums.time > account->in_rows);
    }
    return is_exact;
}

void summary_ledger_forget_process(struct summary_ledger *ledger)
{
    for (size_t i = 0; i < ledger->used_count; i++)
        ledger->accounts[ledger->used[i]] = (struct summary_account){0};
    ledger->used_count = 0;
    ledger->call_count = 0;
}

void summary_ledger_free(struct summary_ledger *ledger)
{
    pak_numbering_free(&ledger->index);
    free(ledger->accounts);
    free(ledger->used);
    free(ledger->calls);
    free(ledger->threads);
}
