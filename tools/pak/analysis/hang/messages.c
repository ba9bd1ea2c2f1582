#include "analysis/hang/messages.h"

#include "util/memory.h"
#include "util/sort.h"

#include <inttypes.h>
#include <stdlib.h>

/* These also order messages and traffic, since both structs begin with their route. */
PAK_DEFINE_ORDER(order_routes, hang_route, PAK_BY(receiver) || PAK_BY(sender))

PAK_DEFINE_ORDER(order_receivers, hang_route, PAK_BY(receiver))

struct hang_message const *hang_messages_on(struct hang_messages const *messages,
                                            struct hang_route route, bool from_anyone,
                                            size_t *count)
{
    return PAK_FIND_ALL(messages->open, messages->open_count, &route,
                        from_anyone ? order_receivers : order_routes, count);
}

struct hang_traffic const *hang_traffic_on(struct hang_messages const *messages,
                                           struct hang_route route, bool from_anyone, size_t *count)
{
    return PAK_FIND_ALL(messages->traffic, messages->traffic_count, &route,
                        from_anyone ? order_receivers : order_routes, count);
}

struct hang_route hang_route_of(struct hang_rank const *rank, struct pak_row const *row)
{
    return pak_row_sends(row) ? (struct hang_route){row->peer, rank->world_rank}
                              : (struct hang_route){rank->world_rank, row->peer};
}

int64_t hang_backlog(struct hang_messages const *messages, struct hang_route route)
{
    size_t count = 0;
    struct hang_traffic const *const traffic = hang_traffic_on(messages, route, false, &count);
    return count > 0 ? traffic->sent - traffic->received : 0;
}

bool hang_receive_accepts(struct pak_row const *receive, int64_t comm, int64_t tag)
{
    return receive->comm == comm && (receive->tag == tag || receive->tag == PAK_WILDCARD);
}

/* The part of a pair's backlog that has the envelope of this send or receive. The sums show it if
 * the whole backlog has one envelope; else only the last message sent is known. */
static int64_t backlog_like(struct hang_traffic const *traffic, struct pak_row const *row)
{
    int64_t const backlog = traffic->sent - traffic->received;
    if (traffic->has_sums && row->tag >= 0 && backlog != 0) {
        uint64_t const count = (uint64_t)imaxabs(backlog);
        uint64_t const sum =
            (backlog > 0 ? traffic->envelopes : -traffic->envelopes) % PAK_ENVELOPE_MODULUS;
        if (sum == count * pak_envelope_number(row->comm, row->tag) % PAK_ENVELOPE_MODULUS)
            return backlog;
        if (sum % count == 0)
            return 0;
    }
    return backlog <= 0 ? backlog
                        : hang_receive_accepts(row, traffic->last_comm, traffic->last_tag);
}

static int64_t backlog_for(struct hang_messages const *messages, struct hang_route route,
                           struct pak_row const *row, int64_t at_least)
{
    size_t count = 0;
    struct hang_traffic const *const traffic =
        hang_traffic_on(messages, route, route.sender == PAK_WILDCARD, &count);
    int64_t backlog = 0;
    for (size_t i = 0; i < count; i++)
        backlog += pak_clamp(backlog_like(&traffic[i], row), at_least, INT32_MAX);
    return backlog;
}

/* Each side counts a message only once its whole call has returned. */
bool hang_half_is_done(struct hang_messages const *messages, struct hang_route route,
                       struct pak_row const *row)
{
    if (!pak_call_is_sendrecv(row))
        return false;
    return pak_row_sends(row) ? hang_backlog(messages, route) < 0
                              : backlog_for(messages, route, row, 0) > 0;
}

/* The open sends and receives that could match a row, or compete with it. */
struct rivals {
    int64_t sends;
    int64_t receives;
    struct hang_message const *idle_partner;
};

static void add_rivals(struct rivals *rivals, struct hang_messages const *messages,
                       struct hang_route route, bool from_anyone, struct pak_row const *row)
{
    size_t count = 0;
    struct hang_message const *const open = hang_messages_on(messages, route, from_anyone, &count);
    for (struct hang_message const *other = open; other && other < open + count; other++) {
        if (other->row == row || other->row->role == PAK_ROLE_PROBE || other->comm != row->comm ||
            (other->tag != row->tag && other->tag != PAK_WILDCARD && row->tag != PAK_WILDCARD))
            continue;
        *(other->is_send ? &rivals->sends : &rivals->receives) += 1;
        if (other->is_send != pak_row_sends(row) && !other->is_awaited)
            rivals->idle_partner = other;
    }
}

static struct rivals rivals_of(struct hang_messages const *messages, struct hang_route route,
                               struct pak_row const *row)
{
    struct rivals rivals = {0};
    add_rivals(&rivals, messages, route, route.sender == PAK_WILDCARD, row);
    if (route.sender != PAK_WILDCARD)
        add_rivals(&rivals, messages, (struct hang_route){route.receiver, PAK_WILDCARD}, false,
                   row);
    return rivals;
}

bool hang_is_sent(struct hang_messages const *messages, struct hang_route route,
                  struct pak_row const *receive)
{
    int64_t const backlog = backlog_for(messages, route, receive, 0);
    return backlog > 0 && backlog > rivals_of(messages, route, receive).receives;
}

struct hang_message const *hang_find_idle_partner(struct hang_messages const *messages,
                                                  struct hang_route route,
                                                  struct pak_row const *row)
{
    struct rivals const rivals = rivals_of(messages, route, row);
    if (!rivals.idle_partner)
        return NULL;
    int64_t const surplus =
        rivals.sends + backlog_for(messages, route, row, INT32_MIN) - rivals.receives;
    return (pak_row_sends(row) ? surplus < 0 : surplus > 0) ? rivals.idle_partner : NULL;
}

PAK_DEFINE_ORDER(order_messages, hang_message,
                 PAK_BY_ORDER(order_routes(a, b)) || PAK_BY(is_send) || PAK_BY(comm) ||
                     PAK_BY_FALLING(is_awaited) || PAK_BY(tag) || PAK_BY(rank))

/* The first that is like the key, with any tag if `any_tag`; else NULL. */
static struct hang_message const *find(struct hang_message const *items, size_t count,
                                       struct hang_message key, bool any_tag)
{
    key.tag = any_tag ? INT64_MIN : key.tag;
    size_t const at = PAK_COUNT_BEFORE(items, count, &key, order_messages);
    if (at == count)
        return NULL;
    key.rank = items[at].rank;
    key.tag = any_tag ? items[at].tag : key.tag;
    return order_messages(&items[at], &key) == 0 ? &items[at] : NULL;
}

struct hang_message const *hang_find_receive(struct hang_messages const *messages,
                                             struct hang_route route, int64_t comm, int64_t tag,
                                             bool must_be_awaited)
{
    enum { ANY_TAG = 1, ANY_SOURCE = 2, IDLE = 4, PATTERNS = 8 };
    struct hang_message const *found = NULL;
    for (int pattern = 0; !found && pattern < (must_be_awaited ? IDLE : PATTERNS); pattern++) {
        struct hang_message const key = {
            .route = {route.receiver, pattern & ANY_SOURCE ? PAK_WILDCARD : route.sender},
            .comm = comm,
            .tag = pattern & ANY_TAG ? PAK_WILDCARD : tag,
            .is_awaited = !(pattern & IDLE)};
        found = find(messages->open, messages->open_count, key, false);
    }
    return found;
}

struct hang_message const *hang_find_partner(struct hang_messages const *messages,
                                             struct hang_route route, struct pak_row const *row)
{
    if (pak_row_sends(row))
        return hang_find_receive(messages, route, row->comm, row->tag, true);
    struct hang_message const key = {
        .route = route, .comm = row->comm, .tag = row->tag, .is_send = true, .is_awaited = true};
    bool const any_tag = row->tag == PAK_WILDCARD;
    return route.sender == PAK_WILDCARD
               ? find(messages->held_sends, messages->held_send_count, key, any_tag)
               : find(messages->open, messages->open_count, key, any_tag);
}

static void add_traffic(struct hang_messages *messages, int64_t own,
                        struct pak_read_totals const *totals)
{
    for (size_t i = 0; i < totals->peer_count; i++) {
        struct pak_read_peer const *const peer = &totals->peers[i];
        if (peer->sent > 0)
            *PAK_APPEND(messages->traffic, messages->traffic_count) = (struct hang_traffic){
                {peer->rank, own},   pak_bounded(peer->sent),  0,
                peer->sent_sum >= 0, (uint64_t)peer->sent_sum, peer->last_comm,
                peer->last_tag};
        if (peer->received > 0)
            *PAK_APPEND(messages->traffic, messages->traffic_count) =
                (struct hang_traffic){{own, peer->rank},
                                      0,
                                      pak_bounded(peer->received),
                                      peer->received_sum >= 0,
                                      -(uint64_t)peer->received_sum,
                                      PAK_NO_NUMBER,
                                      PAK_NO_NUMBER};
    }
}

/* Adds up both sides' entries, and all threads'. */
static void merge_traffic(struct hang_messages *messages)
{
    struct hang_traffic *const traffic = messages->traffic;
    PAK_SORT(traffic, messages->traffic_count, order_routes);
    size_t count = 0;
    for (size_t i = 0; i < messages->traffic_count; i++) {
        if (count == 0 || order_routes(&traffic[count - 1], &traffic[i]) != 0) {
            traffic[count++] = traffic[i];
            continue;
        }
        struct hang_traffic *const sum = &traffic[count - 1];
        if (traffic[i].sent > sum->sent) {
            sum->last_comm = traffic[i].last_comm;
            sum->last_tag = traffic[i].last_tag;
        }
        sum->has_sums &= traffic[i].has_sums;
        sum->envelopes += traffic[i].envelopes;
        sum->sent = pak_bounded(sum->sent + traffic[i].sent);
        sum->received = pak_bounded(sum->received + traffic[i].received);
    }
    messages->traffic_count = count;
}

static bool is_awaited(struct hang_waits const *waits, size_t rank, struct pak_row const *row)
{
    for (size_t i = waits->first[rank]; i < waits->first[rank + 1]; i++)
        if (waits->items[i].row == row || hang_call_awaits(waits->items[i].row, row))
            return true;
    return false;
}

static void add_open(struct hang_messages *messages, struct hang_job const *job,
                     struct hang_waits const *waits, size_t index)
{
    struct hang_rank const *const rank = &job->ranks[index];
    struct pak_snapshot const *const pak = rank->preloaded;
    bool const is_gone = hang_is_gone(job, waits, index);
    for (size_t i = 0; i < pak->open_count; i++) {
        struct pak_row const *const row = &pak->open[i];
        struct hang_route const route = hang_route_of(rank, row);
        if ((!pak_row_sends(row) && !pak_row_receives(row)) || row->peer == PAK_NO_NUMBER ||
            hang_half_is_done(messages, route, row))
            continue;
        struct hang_message message = {route,
                                       index,
                                       row,
                                       row->comm,
                                       row->tag,
                                       pak_row_sends(row),
                                       !is_gone && is_awaited(waits, index, row)};
        *PAK_APPEND(messages->open, messages->open_count) = message;
        message.route.sender = PAK_WILDCARD;
        if (message.is_send && message.is_awaited)
            *PAK_APPEND(messages->held_sends, messages->held_send_count) = message;
    }
}

struct hang_messages hang_messages_new(struct hang_job const *job, struct hang_waits const *waits)
{
    struct hang_messages messages = {0};
    for (size_t i = 0; i < job->rank_count; i++)
        if (hang_shows_mpi(&job->ranks[i]))
            add_traffic(&messages, job->ranks[i].world_rank,
                        &job->ranks[i].preloaded->comments.totals);
    merge_traffic(&messages);
    for (size_t i = 0; i < job->rank_count; i++)
        if (hang_shows_mpi(&job->ranks[i]))
            add_open(&messages, job, waits, i);
    PAK_SORT(messages.open, messages.open_count, order_messages);
    PAK_SORT(messages.held_sends, messages.held_send_count, order_messages);
    return messages;
}

void hang_messages_free(struct hang_messages *messages)
{
    free(messages->traffic);
    free(messages->held_sends);
    free(messages->open);
}
