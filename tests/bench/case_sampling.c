/* What sampling at 100 Hz adds to a computation. Sampled and unsampled turns alternate, both in
 * live mode and with pak's threads on the computation's core. A machine's speed drifts by more than
 * the 1 % in question, so a turn is measured against its own median slices, which no sample has
 * hit. */
#include "bench.h"
#include "evidence.h"
#include "workload.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PAIRS = 21,
    DEPTH = 20,
    CELLS = 32768,
    CELLS_IN_SLICE = 2048,
    SLICES_IN_BLOCK = 16,
    BLOCKS = 1024
};

static double cells[CELLS];

/* The stack is as deep as a model's, and ends in another library. */
__attribute__((noinline)) static double work_on_slice(double *slice, int depth)
{
    if (depth > 0)
        return work_on_slice(slice, depth - 1) / 2;
    for (int i = 0; i < CELLS_IN_SLICE; i++)
        slice[i] = exp(-slice[i]) + sin(i);
    return slice[0];
}

/* Returns the time taken, over what it would be if each slice took its block's median. */
static double compute(double *time)
{
    double undisturbed = 0;
    *time = 0;
    for (int block = 0; block < BLOCKS; block++) {
        double slices[SLICES_IN_BLOCK];
        uint64_t last = bench_nanoseconds();
        for (int i = 0; i < SLICES_IN_BLOCK; i++) {
            cells[1] = work_on_slice(cells + i * CELLS_IN_SLICE % CELLS, DEPTH);
            uint64_t const now = bench_nanoseconds();
            *time += slices[i] = (double)(now - last);
            last = now;
        }
        undisturbed += SLICES_IN_BLOCK * bench_median(slices, SLICES_IN_BLOCK);
    }
    return *time / undisturbed;
}

/* The count is that of all turns so far. */
static long samples_in_trace(void)
{
    long count = 0;
    char line[256];
    FILE *const file = evidence_open(EVIDENCE_TRACE, "r");
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "# sampling=", strlen("# sampling=")) == 0 && strstr(line, "count:"))
            count = strtol(strstr(line, "count:") + strlen("count:"), NULL, 10);
    fclose(file);
    return count;
}

static double take_turn(int number, bool is_sampled, long *samples, double *sampled_time)
{
    char directory[16];
    snprintf(directory, sizeof directory, "%d", number);
    bench_expect("a new directory", mkdir(directory, 0700) || chdir(directory), 0);
    struct pak *const pak =
        workload_new_pak_with("live", "YAC_PAK_TRACE_SAMPLE", is_sampled ? "on" : "off");
    double time = 0;
    double const disturbance = compute(&time);
    pak_delete(pak);
    if (is_sampled) {
        *samples = samples_in_trace();
        *sampled_time += time;
    }
    bench_expect("chdir", chdir(".."), 0);
    return disturbance;
}

static double measure_sampling(void)
{
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET((size_t)sched_getcpu(), &core);
    bench_expect("sched_setaffinity", sched_setaffinity(0, sizeof core, &core), 0);

    double ratios[PAIRS];
    double sampled_time = 0;
    long samples = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        double disturbances[2];
        for (int turn = 0; turn < 2; turn++)
            disturbances[(pair + turn) % 2] =
                take_turn(2 * pair + turn, (pair + turn) % 2, &samples, &sampled_time);
        ratios[pair] = disturbances[1] / disturbances[0];
    }
    double const hertz = (double)samples / sampled_time * 1e9;
    if (hertz < 90)
        bench_fail("only %.0f samples a second were taken; is the machine busy?", hertz);
    double const ratio = bench_median(ratios, PAIRS);
    dprintf(STDOUT_FILENO,
            "sampling: %ld samples, %.0f a second; median %.4f, quartiles %.4f-%.4f\n", samples,
            hertz, ratio, ratios[PAIRS / 4], ratios[PAIRS * 3 / 4]);
    return ratio;
}

static struct bench_case const cases[] = {
    {
        .name = "sampling",
        .summary = "a computation 20 calls deep, sampled at 100 Hz, over the same unsampled",
        .measure = measure_sampling,
        .unit = "x",
    },
    {0},
};

static struct bench_goal const goals[] = {
    {"sampling", NULL, BENCH_AT_MOST, 1.01},
    {0},
};

BENCH_SUITE(cases, goals)
