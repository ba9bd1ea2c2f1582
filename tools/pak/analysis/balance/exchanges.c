#include "analysis/balance/exchanges.h"

#include "util/memory.h"
#include "util/numbers.h"

/* Counts come from files, and a damaged one must not cost gigabytes. */
enum { MAX_EXCHANGES_APART = 1 << 20 };

/* Rows before the first gap are numbered from the start, and rows after the last gap back from the
 * totals. Returns -1 for the rows in between, whose number is unknown. */
static int64_t number_of(struct summary_transfer_count *numbering, struct summary_call const *call)
{
    int64_t const number = numbering->next++;
    if (numbering->lacking == 0)
        return number;
    if (numbering->has_threads)
        return -1;
    if (numbering->lost.keeps_newest && call->start >= numbering->lost.since)
        return numbering->lacking < INT64_MAX - number ? number + numbering->lacking : -1;
    return call->start <= numbering->lost.until ? number : -1;
}

/* Only exchanges that every rank has are used, so the first rank's rows set the range kept. */
static struct summary_exchange *find(struct summary_field *field, int64_t number)
{
    bool const is_first_rank = field->seconds.count == 0;
    if (is_first_rank && field->exchanges_kept == 0)
        field->first_exchange = number;
    if (number < field->first_exchange)
        return NULL;
    size_t const at = (size_t)(number - field->first_exchange);
    if (is_first_rank && at < field->exchanges_kept + MAX_EXCHANGES_APART)
        while (field->exchanges_kept <= at)
            (void)PAK_APPEND(field->exchanges, field->exchanges_kept);
    return at < field->exchanges_kept ? &field->exchanges[at] : NULL;
}

void summary_add_transfer(struct summary_field *field, struct summary_transfer_count *numbering,
                          struct summary_call const *call)
{
    int64_t const number = number_of(numbering, call);
    struct summary_exchange *const exchange = number < 0 ? NULL : find(field, number);
    if (!exchange || exchange->ranks < 0)
        return;
    if (exchange->ranks == 0)
        *exchange =
            (struct summary_exchange){call->start, call->start, call->end, 0, call->date_hash};
    exchange->earliest_start = pak_min(exchange->earliest_start, call->start);
    exchange->latest_start = pak_max(exchange->latest_start, call->start);
    exchange->latest_end = pak_max(exchange->latest_end, call->end);
    exchange->ranks = exchange->date_hash == call->date_hash ? exchange->ranks + 1 : -1;
}

void summary_sum_exchanges(struct summary_field *field)
{
    for (size_t i = 0; i < field->exchanges_kept; i++) {
        if (!summary_is_matched(field, i))
            continue;

        double const waiting = summary_exchange_waiting(&field->exchanges[i]);
        double const jitter = summary_exchange_jitter(&field->exchanges[i]);
        field->matched++;
        field->waiting += waiting;
        field->jitter += jitter;
        field->longest_waiting = fmax(field->longest_waiting, waiting);
        field->longest_jitter = fmax(field->longest_jitter, jitter);
    }
    if (field->matched == 0)
        field->waiting = field->jitter = field->longest_waiting = field->longest_jitter = NAN;
}
