#include "analysis/hang/peers.h"

#include "util/memory.h"
#include "util/sort.h"

static int compare_transfers(void const *tally, void const *transfers)
{
    return PAK_ORDER(((struct hang_tally const *)tally)->transfers, *(int64_t const *)transfers);
}

size_t hang_side_count_below(struct hang_side const *side, int64_t transfers)
{
    return PAK_COUNT_BEFORE(side->tallies, side->count, &transfers, compare_transfers);
}

static enum hang_fit fit_of(struct hang_side const *side, int64_t needed)
{
    if (side->tallies[0].transfers >= needed)
        return HANG_FIT_DONE;
    return side->tallies[side->count - 1].transfers >= needed - 1 ? HANG_FIT_NEXT : HANG_FIT_BEHIND;
}

/* A component may put one field to several targets, each at its own pace. The one that
 * serves this waiter has put at least what the waiter has got, so DONE beats BEHIND. */
static bool is_likelier(enum hang_fit fit, enum hang_fit than)
{
    static int const likelihood[] = {
        [HANG_FIT_UNUSED] = 0, [HANG_FIT_BEHIND] = 1, [HANG_FIT_DONE] = 2, [HANG_FIT_NEXT] = 3};
    return likelihood[fit] > likelihood[than];
}

static void consider(struct hang_peer *peer, struct hang_side *side, int64_t needed)
{
    enum hang_fit const fit = fit_of(side, needed);
    if (is_likelier(fit, peer->fit)) {
        peer->side = side;
        peer->fit = fit;
    }
}

static bool targets_match(int64_t a, int64_t b)
{
    return a < 0 || b < 0 || a == b;
}

static void add_declared(struct hang_peers *peers, struct hang_transfer_counts const *ledger,
                         struct hang_awaited_transfer const *question,
                         struct pak_read_coupling const *coupling)
{
    struct hang_port const *const own = &question->port;
    struct hang_peer const source = {coupling->source_component, coupling->source_field, NULL, 0};
    struct hang_peer const target = {coupling->target_component, coupling->target_field, NULL, 0};
    struct hang_peer const near = own->puts ? source : target;
    struct hang_peer far = own->puts ? target : source;
    if (near.component != own->component || near.field != own->field ||
        !targets_match(coupling->put_idx, own->put_idx))
        return;

    size_t count = 0;
    struct hang_side *const sides = hang_ledger_sides(ledger, far.field, !own->puts, &count);
    for (size_t i = 0; i < count; i++)
        if (sides[i].port.component == far.component &&
            targets_match(coupling->put_idx, sides[i].port.put_idx))
            consider(&far, &sides[i], question->needed);
    *PAK_APPEND(peers->items, peers->count) = far;
}

static void add_namesakes(struct hang_peers *peers, struct hang_transfer_counts const *ledger,
                          struct hang_awaited_transfer const *question, bool of_own_component)
{
    struct hang_port const *const own = &question->port;
    size_t count = 0;
    struct hang_side *const sides = hang_ledger_sides(ledger, own->field, !own->puts, &count);
    struct hang_peer *peer = NULL;
    for (size_t i = 0; i < count; i++) {
        char const *const component = sides[i].port.component;
        if ((component == own->component) != of_own_component)
            continue;
        if (!peer || peer->component != component) {
            peer = PAK_APPEND(peers->items, peers->count);
            *peer = (struct hang_peer){component, own->field, NULL, HANG_FIT_UNUSED};
        }
        consider(peer, &sides[i], question->needed);
    }
}

struct hang_peers hang_peers_find(struct hang_transfer_counts const *ledger,
                                  struct hang_awaited_transfer const *question)
{
    struct hang_peers peers = {0};
    for (size_t i = 0; i < ledger->coupling_count; i++)
        add_declared(&peers, ledger, question, &ledger->couplings[i]);
    peers.are_declared = peers.count > 0;
    if (peers.count == 0)
        add_namesakes(&peers, ledger, question, false);
    /* A rank that passes a field on under the same name is not its own source. */
    if (peers.count == 0 && !question->does_both)
        add_namesakes(&peers, ledger, question, true);
    return peers;
}
