/* What the library must leave alone in the program that hosts it. */
#include "scenario.h"

#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define LEAVES_STATE(call)                                                                         \
    do {                                                                                           \
        errno = EDOM;                                                                              \
        call;                                                                                      \
        check_state(#call, __LINE__);                                                              \
    } while (0)

static int raised_flags;

static void check_state(char const *call, int line)
{
    check_equal(errno, EDOM, "errno", call, line);
    check_equal(fetestexcept(FE_ALL_EXCEPT), raised_flags, "the set of flags", call, line);
    check_equal(fegetround(), FE_UPWARD, "the rounding mode", call, line);
}

static void keep_state_in_errors(struct pak *pak)
{
    LEAVES_STATE(pak_start(pak, 12345));
    LEAVES_STATE(pak_trace_stop(pak, 12345));
    LEAVES_STATE(pak_trace_record(pak, "sst", NULL, NULL, PAK_EVENT_TYPE_GET, 0, 1e300));
}

/* ARGUMENT: whether the host has a floating-point flag raised. */
static void errno_and_flags(struct pak *pak)
{
    double now = MPI_Wtime();
    int timer = 0;
    int handle = 0;
    raised_flags = int_argument(0) ? FE_DIVBYZERO : 0;
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(raised_flags);
    LEAVES_STATE(pak = pak_new(MPI_COMM_WORLD, 0));
    LEAVES_STATE(timer = pak_register(pak, "step"));
    LEAVES_STATE(pak_start(pak, timer));
    LEAVES_STATE(pak_set_component(pak, "atm", world_rank, world_size));
    LEAVES_STATE(handle = pak_trace_start_setup(pak, "init", PAK_EVENT_TYPE_INIT));
    LEAVES_STATE(pak_trace_stop(pak, handle));
    LEAVES_STATE(trace_put(pak, "sst", "ice"));
    LEAVES_STATE(pak_trace_record(pak, "sst", NULL, NULL, PAK_EVENT_TYPE_GET, now, now));
    LEAVES_STATE(pak_stop(pak, timer));
    keep_state_in_errors(pak);
    LEAVES_STATE(pak_flush_trace(pak));
    LEAVES_STATE(pak_report(pak, NULL));
    LEAVES_STATE(pak_delete(pak));
}

static void zero_calls_under_traps(struct pak *pak)
{
    /* Where the processor cannot trap, the flags still tell. */
    int const faults = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(faults);
    int const traps = fegetexcept();
    pak = pak_new(MPI_COMM_WORLD, 0);
    CHECK_OK(pak_report(pak, NULL));
    CHECK(pak_register(pak, "never") >= 0);
    CHECK_OK(pak_report(pak, NULL));
    pak_delete(pak);
    CHECK_EQUAL(fetestexcept(faults), 0);
    CHECK_EQUAL(fegetexcept(), traps);
    fedisableexcept(faults);
}

/* ARGUMENT: a locale with decimal commas. */
static void decimal_commas(struct pak *pak)
{
    CHECK(setlocale(LC_ALL, argument(0)));
    struct lconv const *const conventions = localeconv();
    CHECK_OK(strcmp(conventions->decimal_point, ","));
    pak = pak_new(MPI_COMM_WORLD, 0);
    int step = start_timer(pak, "step");
    trace_put(pak, "sst", NULL);
    sleep_ms(15);
    CHECK_OK(pak_stop(pak, step));
    CHECK_OK(pak_report(pak, NULL));
    pak_delete(pak);
    CHECK_OK(strcmp(conventions->decimal_point, ","));
    printf("host prints %.1f\n", 0.5);
}

static void pending_receive(struct pak *pak)
{
    int received = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    pak = pak_new(MPI_COMM_WORLD, 0);
    time_calls(pak, "step", 1);
    CHECK_OK(pak_report(pak, NULL));
    pak_delete(pak);
    MPI_Send(&world_rank, 1, MPI_INT, (world_rank + 1) % world_size, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL((received + 1) % world_size, world_rank);
}

/* Pauses before pak_new if the ARGUMENT is 0, else with a pak in use. */
static void paused(struct pak *pak)
{
    if (int_argument(0)) {
        pak = pak_new(MPI_COMM_NULL, 0);
        time_calls(pak, "step", 1);
        trace_put(pak, "sst", "atm");
        CHECK_OK(pak_flush_trace(pak));
    }
    pause_for_test();
    pak_delete(pak);
}

static void timers_and_puts(struct pak *pak, int rounds)
{
    int step = pak_register(pak, "step");
    for (int i = 0; i < rounds; i++) {
        CHECK_OK(pak_start(pak, step));
        int put =
            pak_trace_start_ex(pak, "sst", "atm", "grid", PAK_EVENT_TYPE_PUT, 0,
                               numbered("date", i), PAK_ACTION_COUPLING, PAK_TRACE_LEVEL_COARSE);
        CHECK_OK(pak_trace_stop(pak, put));
        CHECK_OK(pak_stop(pak, step));
    }
}

/* ARGUMENT: rounds of two events. The calls of access show up in strace's log. */
static void between_markers(struct pak *pak)
{
    pak = pak_new(MPI_COMM_NULL, 0);
    timers_and_puts(pak, 100);
    CHECK(access("marker", F_OK) != 0);
    timers_and_puts(pak, int_argument(0));
    CHECK(access("marker", F_OK) != 0);
    pak_delete(pak);
}

static long peak_kib(void)
{
    struct rusage usage;
    CHECK_OK(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_maxrss;
}

/* ARGUMENT: rounds of two events. Prints by how many KiB they raise the peak of memory. */
static void memory_growth(struct pak *pak)
{
    pak = pak_new(MPI_COMM_NULL, 0);
    timers_and_puts(pak, 5000);
    long before = peak_kib();
    timers_and_puts(pak, int_argument(0));
    printf("%ld\n", peak_kib() - before);
    pak_delete(pak);
}

struct scenario const scenarios[] = {
    SCENARIO(errno_and_flags, WITH_MPI),
    SCENARIO(zero_calls_under_traps, WITH_MPI),
    SCENARIO(decimal_commas, WITH_MPI),
    SCENARIO(pending_receive, WITH_MPI),
    SCENARIO(paused, BARE),
    SCENARIO(between_markers, BARE),
    SCENARIO(memory_growth, BARE),
    {0},
};
