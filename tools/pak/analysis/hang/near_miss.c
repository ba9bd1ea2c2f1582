/* Finds an unreceived message that nearly matches a stuck receive, which is likely the bug. */
#include "analysis/hang/explain_mpi.h"
#include "analysis/hang/messages.h"

#include <inttypes.h>

/* A master may wait for a request from each of thousands of ranks. */
enum { OPERATIONS_EXAMINED = 64 };

/* Searches for messages sent to the wrong rank are limited, as each scans all traffic. */
enum { MISDIRECTED_SEARCHES = 16 };

/* How nearly a message matches a receive, from worst to best. */
enum likeness {
    UNLIKE,
    OTHER_DESTINATION,
    OTHER_SOURCE,
    OTHER_COMM_AND_TAG,
    OTHER_COMM,
    OTHER_TAG
};

struct offer {
    struct hang_route route;
    int64_t comm;
    int64_t tag;
    struct pak_row const *row; /* NULL if the send has finished */
};

struct miss {
    enum likeness likeness;
    struct offer offer;
    struct pak_row const *receive;
    int64_t receiver; /* the rank that posted `receive` */
};

struct finder {
    struct hang_diagnosis const *diagnosis;
    struct hang_messages messages;
    struct miss best;
    size_t waits; /* how many waits have a near miss */
    int misdirected_searches;
};

static enum likeness likeness_of(struct offer const *offer, struct pak_row const *receive)
{
    bool const fits_source = receive->peer == offer->route.sender || receive->peer == PAK_WILDCARD;
    if (hang_receive_accepts(receive, offer->comm, offer->tag))
        return fits_source ? UNLIKE : OTHER_SOURCE;
    if (!fits_source || offer->comm < 0 || receive->comm < 0)
        return UNLIKE;
    if (receive->comm == offer->comm)
        return OTHER_TAG;
    return hang_receive_accepts(receive, receive->comm, offer->tag) ? OTHER_COMM
                                                                    : OTHER_COMM_AND_TAG;
}

static void consider(struct finder const *finder, struct miss *best, struct offer offer,
                     struct pak_row const *receive)
{
    enum likeness const likeness = likeness_of(&offer, receive);
    if (likeness > best->likeness &&
        !hang_find_receive(&finder->messages, offer.route, offer.comm, offer.tag, false))
        *best = (struct miss){likeness, offer, receive, offer.route.receiver};
}

/* Other ranks' messages are suspect only if the named peer can no longer send, since a rank that
 * receives from one source after another always has some pending. */
static bool will_never_send(struct hang_diagnosis const *diagnosis,
                            struct hang_operation const *operation)
{
    if (operation->obstacle != HANG_NAMED_PEER)
        return false;
    size_t const peer = operation->node;
    return hang_is_in_finalize(&diagnosis->waits, peer) ||
           diagnosis->verdict == HANG_VERDICT_DEADLOCK ||
           hang_rank_has_closed(&diagnosis->job->ranks[peer]);
}

static void search_offers(struct finder const *finder, struct miss *best, struct hang_route route,
                          struct hang_operation const *operation)
{
    struct hang_messages const *const messages = &finder->messages;
    bool const from_anyone =
        route.sender == PAK_WILDCARD || will_never_send(finder->diagnosis, operation);
    size_t count = 0;
    struct hang_message const *const open = hang_messages_on(messages, route, from_anyone, &count);
    for (size_t i = 0; i < count; i++) {
        struct pak_row const *const row = open[i].row;
        if (pak_row_sends(row) &&
            (open[i].is_awaited || hang_backlog(messages, open[i].route) >= 0))
            consider(finder, best, (struct offer){open[i].route, row->comm, row->tag, row},
                     operation->row);
    }
    struct hang_traffic const *const done = hang_traffic_on(messages, route, from_anyone, &count);
    for (size_t i = 0; i < count; i++)
        if (done[i].sent > done[i].received)
            consider(finder, best,
                     (struct offer){done[i].route, done[i].last_comm, done[i].last_tag, NULL},
                     operation->row);
}

/* Receives that a thread waits in are skipped here, as search_offers examines them. */
static void search_receives(struct finder const *finder, struct miss *best, struct hang_route route,
                            struct pak_row const *send)
{
    size_t count = 0;
    struct hang_message const *const open =
        hang_messages_on(&finder->messages, route, false, &count);
    for (size_t i = 0; i < count; i++)
        if (pak_row_receives(open[i].row) && !open[i].is_awaited &&
            hang_backlog(&finder->messages, route) <= 0)
            consider(finder, best, (struct offer){route, send->comm, send->tag, send}, open[i].row);
}

/* The awaited message may have gone to another rank, which does not want it. */
static void search_misdirected(struct finder *finder, struct miss *best, struct hang_route route,
                               struct hang_operation const *operation)
{
    struct hang_messages const *const messages = &finder->messages;
    if (best->likeness != UNLIKE || !will_never_send(finder->diagnosis, operation) ||
        finder->misdirected_searches++ >= MISDIRECTED_SEARCHES)
        return;
    for (size_t i = 0; i < messages->traffic_count; i++) {
        struct hang_traffic const *const done = &messages->traffic[i];
        struct hang_rank const *const receiver =
            hang_job_find_rank(finder->diagnosis->job, done->route.receiver);
        if (done->route.sender == route.sender && done->route.receiver != route.receiver &&
            done->sent > done->received && receiver && hang_shows_mpi(receiver) &&
            hang_receive_accepts(operation->row, done->last_comm, done->last_tag) &&
            !hang_find_receive(messages, done->route, done->last_comm, done->last_tag, false))
            *best = (struct miss){OTHER_DESTINATION,
                                  {done->route, done->last_comm, done->last_tag, NULL},
                                  operation->row,
                                  route.receiver};
    }
}

static void examine(struct finder *finder, struct hang_wait const *wait)
{
    struct miss best = {0};
    for (size_t i = 0; i < wait->operation_count && i < OPERATIONS_EXAMINED; i++) {
        struct hang_operation const *const operation = &wait->operations[i];
        struct hang_route const route =
            hang_route_of(&finder->diagnosis->job->ranks[wait->rank], operation->row);
        if (!hang_obstacle_is_known(operation->obstacle))
            continue;
        if (pak_row_receives(operation->row)) {
            search_offers(finder, &best, route, operation);
            search_misdirected(finder, &best, route, operation);
        } else if (pak_row_sends(operation->row)) {
            search_receives(finder, &best, route, operation->row);
        }
    }
    finder->waits += best.likeness != UNLIKE;
    if (best.likeness > finder->best.likeness)
        finder->best = best;
}

static void say_difference(FILE *out, struct hang_job const *job, enum likeness likeness,
                           int64_t comm, int64_t tag)
{
    if (likeness != OTHER_COMM && tag >= 0)
        fprintf(out, " with tag %" PRId64, tag);
    if (likeness == OTHER_COMM || likeness == OTHER_COMM_AND_TAG)
        fprintf(out, " on %s", hang_comm(job, comm));
}

static void tell(FILE *out, struct hang_job const *job, struct miss const *miss, size_t waits)
{
    struct offer const *const offer = &miss->offer;
    fprintf(out, "Near miss: rank %" PRId64 " %s rank %" PRId64 " a message", offer->route.sender,
            offer->row ? "is sending" : "has sent", offer->route.receiver);
    say_difference(out, job, miss->likeness, offer->comm, offer->tag);
    fprintf(out,
            miss->likeness == OTHER_DESTINATION ? ", but it is rank %" PRId64 " that asks for one"
                                                : ", but rank %" PRId64 " asks for one",
            miss->receiver);
    if (miss->likeness == OTHER_SOURCE)
        fprintf(out, " from rank %" PRId64, miss->receive->peer);
    else if (miss->likeness != OTHER_DESTINATION)
        say_difference(out, job, miss->likeness, miss->receive->comm, miss->receive->tag);
    if (waits > 1)
        fprintf(out, "; %zu more %s a near miss", waits - 1,
                hang_by_count(waits - 1, "wait has", "waits have"));
    fputs(".\n", out);
}

void hang_tell_near_misses(FILE *out, struct hang_diagnosis const *diagnosis, bool const *within)
{
    struct hang_waits const *const waits = &diagnosis->waits;
    struct finder finder = {.diagnosis = diagnosis,
                            .messages = hang_messages_new(diagnosis->job, waits)};
    for (size_t i = 0; i < waits->count; i++)
        /* A coupler's tags stand for fields, and another field's message is no near miss. */
        if (hang_wait_is_within(&waits->items[i], within) &&
            !hang_wait_serves_exchange(&waits->items[i]))
            examine(&finder, &waits->items[i]);
    if (finder.best.likeness != UNLIKE)
        tell(out, diagnosis->job, &finder.best, finder.waits);
    hang_messages_free(&finder.messages);
}
