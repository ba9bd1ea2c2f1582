/* The point-to-point operations that are open, and the messages that each pair has completed. */
#ifndef PAK_ANALYSIS_HANG_MESSAGES_H
#define PAK_ANALYSIS_HANG_MESSAGES_H

#include "analysis/hang/waits.h"

/* World ranks. Both tables are sorted by receiver, then sender. */
struct hang_route {
    int64_t receiver;
    int64_t sender; /* PAK_WILDCARD for such a receive */
};

/* An open send, receive or probe. */
struct hang_message {
    struct hang_route route;
    size_t rank; /* whose row it is */
    struct pak_row const *row;
    int64_t comm; /* these three are the row's, for sorting */
    int64_t tag;
    bool is_send;
    bool is_awaited; /* a thread waits in it; if not, it may be long complete */
};

struct hang_traffic {
    struct hang_route route;
    int64_t sent;
    int64_t received;
    bool has_sums;
    uint64_t envelopes; /* the sum over those sent, less that over those received */
    int64_t last_comm;
    int64_t last_tag;
};

struct hang_messages {
    struct hang_message *open; /* without the halves of an MPI_Sendrecv that are done */
    size_t open_count;
    struct hang_message *held_sends; /* the awaited sends again, with a wildcard as sender */
    size_t held_send_count;
    struct hang_traffic *traffic;
    size_t traffic_count;
};

struct hang_messages hang_messages_new(struct hang_job const *job, struct hang_waits const *waits);
void hang_messages_free(struct hang_messages *messages);

struct hang_route hang_route_of(struct hang_rank const *rank, struct pak_row const *row);

/* These return the entries of that route or, with `from_anyone`, of all routes to its receiver. */
struct hang_message const *hang_messages_on(struct hang_messages const *messages,
                                            struct hang_route route, bool from_anyone,
                                            size_t *count);
struct hang_traffic const *hang_traffic_on(struct hang_messages const *messages,
                                           struct hang_route route, bool from_anyone,
                                           size_t *count);

/* How many more have been sent than received. Negative while sends are yet to be waited for. */
int64_t hang_backlog(struct hang_messages const *messages, struct hang_route route);

bool hang_receive_accepts(struct pak_row const *receive, int64_t comm, int64_t tag);

/* Whether the counts show that this half of an MPI_Sendrecv no longer holds it up. */
bool hang_half_is_done(struct hang_messages const *messages, struct hang_route route,
                       struct pak_row const *row);

/* An open receive that would take such a message, or NULL. */
struct hang_message const *hang_find_receive(struct hang_messages const *messages,
                                             struct hang_route route, int64_t comm, int64_t tag,
                                             bool must_be_awaited);

/* Whether the counts show that a send which has completed is for this very receive. */
bool hang_is_sent(struct hang_messages const *messages, struct hang_route route,
                  struct pak_row const *receive);

/* The other side of a send or receive, if that is a request which nobody waits for and which the
 * counts show to be unspent; else NULL. */
struct hang_message const *hang_find_idle_partner(struct hang_messages const *messages,
                                                  struct hang_route route,
                                                  struct pak_row const *row);

/* The other side of a send or receive, if a thread is waiting in that too; else NULL. */
struct hang_message const *hang_find_partner(struct hang_messages const *messages,
                                             struct hang_route route, struct pak_row const *row);

#endif
