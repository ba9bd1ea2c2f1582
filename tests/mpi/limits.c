/* The tables behind the totals: what fills them, and what happens when they are full. */
#include "scenario.h"

enum { SIDE = 512 };
_Static_assert(SIDE *SIDE == PAK_MAX_CALL_PATHS, "the tree below is exactly full");

static void too_many_paths(struct pak *pak)
{
    pak = new_local_pak();
    int timers[SIDE];
    for (int i = 0; i < SIDE; i++)
        timers[i] = pak_register(pak, numbered("t", i));
    for (int outer = 0; outer < SIDE; outer++) {
        CHECK_OK(pak_start(pak, timers[outer]));
        for (int inner = 1; inner < SIDE; inner++) {
            CHECK_OK(pak_start(pak, timers[inner]));
            CHECK_OK(pak_stop(pak, timers[inner]));
        }
        CHECK_OK(pak_stop(pak, timers[outer]));
    }
    /* The refused start's stop must not end the outer interval of the same timer. */
    CHECK_OK(pak_start(pak, timers[0]));
    CHECK_EQUAL(pak_start(pak, timers[0]), PAK_ERR_TOO_MANY_PATHS);
    CHECK_OK(pak_stop(pak, timers[0]));
    time_calls(pak, "t1", 1);
    CHECK_OK(pak_stop(pak, timers[0]));
    pak_delete(pak);
}

/* ARGUMENT: how many fields, each of which is put twice. */
static void many_fields(struct pak *pak)
{
    pak = new_local_pak();
    for (int i = 0; i < 2 * int_argument(0); i++)
        trace_put(pak, numbered("field", i % int_argument(0)), NULL);
    pak_delete(pak);
}

static void couplings(struct pak *pak)
{
    CHECK_OK(pak_declare_coupling(NULL, "atm", "flux", 0, "ocean", "heat"));
    pak = new_local_pak();
    for (int i = 0; i < 2; i++) {
        CHECK_OK(pak_declare_coupling(pak, "atm", "flux", 1, "ocean", "heat"));
        CHECK_OK(pak_declare_coupling(pak, "sea ice", "a:b,\"c\"\n", -1 - i, "atm", "100%"));
    }
    CHECK_OK(pak_flush_trace(pak));
    pause_for_test();
    pak_delete(pak);
}

struct scenario const scenarios[] = {
    SCENARIO(too_many_paths, BARE),
    SCENARIO(many_fields, BARE),
    SCENARIO(couplings, BARE),
    {0},
};
