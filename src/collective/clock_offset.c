/* Each rank measures its clock against its parent's in the binomial tree. The parent's
 * reading falls between the child's two, which bounds the offset from both sides;
 * several round trips narrow the bounds. Offsets and bounds add up along the tree. */
#include "collective/group.h"

#include "base/hash.h"
#include "record/clock.h"

enum { ROUND_TRIPS = 16, LEAD_TRIES = 4 };

struct answer {
    pak_ns_t now;
    struct pak_clock_offset own;
    pak_ns_t origin;
    uint64_t host;
    pak_ns_t first_lead; /* rank 0's */
};

/* The traces' clock follows CLOCK_MONOTONIC, but lags when that changes its rate. */
static pak_ns_t lead_over_monotonic(void)
{
    pak_ns_t const lead = pak_ns_lead_of(pak_clock_now_ns, LEAD_TRIES);
    return lead > PAK_MICROSECOND || lead < -PAK_MICROSECOND ? lead : 0;
}

static bool serve_child(struct pak_group const *group, int child, struct answer answer)
{
    for (;;) {
        char wants_answer = 0;
        if (!pak_group_receive(group, child, &wants_answer, 1))
            return false;
        if (!wants_answer)
            return true;
        answer.now = pak_ns_monotonic() - answer.origin;
        if (!pak_group_send(group, child, &answer, sizeof answer))
            return false;
    }
}

/* Completes `ours` with what the parent says. */
static bool ask_parent(struct pak_group const *group, int parent, struct answer *ours)
{
    pak_ns_t const origin = ours->origin;
    char const ask = 1;
    char const done = 0;
    struct answer answer = {0};
    pak_ns_t lowest = INT64_MIN;
    pak_ns_t highest = INT64_MAX;
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        pak_ns_t const before = pak_ns_monotonic() - origin;
        if (!pak_group_send(group, parent, &ask, 1) ||
            !pak_group_receive(group, parent, &answer, sizeof answer))
            return false;
        pak_ns_t const after = pak_ns_monotonic() - origin;
        lowest = before - answer.now > lowest ? before - answer.now : lowest;
        highest = after - answer.now < highest ? after - answer.now : highest;

        /* The first trip includes the wait for our turn, so it is too loose to judge by.
         * One host has one clock, unless time namespaces part it, which the bounds show. */
        pak_ns_t const on_one_clock = answer.origin - origin;
        if (trip > 0 && answer.host == ours->host && lowest <= on_one_clock &&
            highest >= on_one_clock) {
            lowest = highest = on_one_clock;
            break;
        }
    }
    /* Drift during the trips can make the bounds cross. */
    pak_ns_t const width = highest > lowest ? highest - lowest : lowest - highest;
    ours->own.offset = answer.own.offset + lowest + (highest - lowest) / 2;
    ours->own.uncertainty = answer.own.uncertainty + (width + 1) / 2;
    ours->first_lead = answer.first_lead;
    return pak_group_send(group, parent, &done, 1);
}

int pak_group_measure_clock(struct pak_group const *group, char const *host, pak_ns_t origin,
                            struct pak_clock_offset *offset)
{
    int const rank = group->place.rank;
    int64_t const span = pak_group_span(group);
    struct answer answer = {.origin = origin, .host = pak_hash_bytes(0, host, strlen(host))};

    bool ok = rank == 0 || ask_parent(group, (int)(rank - span), &answer);
    pak_ns_t const lead = lead_over_monotonic();
    if (rank == 0)
        answer.first_lead = lead;
    for (int64_t distance = span / 2; distance > 0; distance /= 2)
        if (rank + distance < group->place.size)
            ok = serve_child(group, (int)(rank + distance), answer) && ok;
    *offset = answer.own;
    offset->offset += lead - answer.first_lead;
    return ok ? 0 : PAK_ERR_MPI;
}
