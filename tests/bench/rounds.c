/* Runs the selected cases: measurements one by one, then timed cases in interleaved rounds. */
#include "harness.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WARM_UP_ROUNDS = 3 };

/* Memory that a virtual machine has never touched costs several times more than recycled memory.
 * Cases that pile up start afresh after so many rounds, or they would measure the hypervisor. */
enum { ROUNDS_PER_PILE = 16 };

static char scratch[PATH_MAX];

static void make_scratch(char const *parent)
{
    char name[] = "pak-bench-XXXXXX";
    if (chdir(parent) != 0 || !mkdtemp(name) || !realpath(name, scratch))
        bench_fail("cannot make a directory in %s: %s", parent, strerror(errno));
}

static int remove_entry(char const *path, struct stat const *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

/* Not reached after a failed check, which leaves the files as evidence. */
static void remove_tree(char const *path)
{
    if (nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0)
        bench_fail("cannot remove %s: %s", path, strerror(errno));
}

static void enter_scratch(void)
{
    if (chdir(scratch) != 0)
        bench_fail("cannot enter %s: %s", scratch, strerror(errno));
}

static void enter_directory(struct bench_case const *spec)
{
    enter_scratch();
    if ((mkdir(spec->name, 0700) != 0 && errno != EEXIST) || chdir(spec->name) != 0)
        bench_fail("cannot enter %s/%s: %s", scratch, spec->name, strerror(errno));
}

static double measure_in_child(struct bench_case const *spec)
{
    int channel[2];
    double value = 0;
    fflush(NULL);
    pid_t child = pipe(channel) == 0 ? fork() : -1;
    if (child < 0)
        bench_fail("cannot start a process for %s: %s", spec->name, strerror(errno));
    if (child == 0) {
        enter_directory(spec);
        value = spec->measure();
        _exit(write(channel[1], &value, sizeof value) != sizeof value);
    }
    close(channel[1]);
    ssize_t received = read(channel[0], &value, sizeof value);
    close(channel[0]);
    if (waitpid(child, NULL, 0) != child || received != sizeof value)
        bench_fail("the case %s failed", spec->name);
    return value;
}

static void open_case(struct bench_entry *entry)
{
    enter_directory(entry->spec);
    entry->state = entry->spec->open();
    entry->rounds_done = 0;
}

static void finish_case(struct bench_entry *entry)
{
    enter_directory(entry->spec);
    entry->spec->finish(entry->state, entry->spec->operations * entry->rounds_done);
    enter_scratch();
    remove_tree(entry->spec->name);
}

static double time_round(struct bench_entry *entry)
{
    if (entry->spec->piles_up && entry->rounds_done == ROUNDS_PER_PILE) {
        finish_case(entry);
        open_case(entry);
    }
    entry->rounds_done++;
    if (entry->spec->prepare)
        entry->spec->prepare(entry->state);
    uint64_t start = bench_nanoseconds();
    entry->spec->run(entry->state);
    return (double)(bench_nanoseconds() - start) / (double)entry->spec->operations;
}

/* A new order in each round, so that no case always inherits the caches of the same other one. */
static void shuffle(struct bench_entry **entries, size_t count, unsigned *seed)
{
    for (; count > 1; count--) {
        size_t pick = (size_t)rand_r(seed) % count;
        struct bench_entry *last = entries[count - 1];
        entries[count - 1] = entries[pick];
        entries[pick] = last;
    }
}

static void time_side_by_side(struct bench_entry **entries, size_t count, size_t rounds)
{
    unsigned seed = 1;
    for (size_t i = 0; i < count; i++)
        open_case(entries[i]);
    for (size_t round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
        shuffle(entries, count, &seed);
        for (size_t i = 0; i < count; i++) {
            double sample = time_round(entries[i]);
            if (round >= WARM_UP_ROUNDS)
                entries[i]->samples[entries[i]->sample_count++] = sample;
        }
    }
    for (size_t i = 0; i < count; i++)
        finish_case(entries[i]);
}

void bench_run(struct bench_plan *plan, char const *parent, size_t rounds)
{
    struct bench_entry *timed[BENCH_MAX_ENTRIES];
    size_t timed_count = 0;
    make_scratch(parent);
    for (size_t i = 0; i < plan->entry_count; i++) {
        struct bench_entry *entry = &plan->entries[i];
        if (!entry->selected)
            continue;
        entry->samples = bench_alloc(rounds * sizeof *entry->samples);
        if (entry->spec->measure)
            entry->samples[entry->sample_count++] = measure_in_child(entry->spec);
        else
            timed[timed_count++] = entry;
    }
    time_side_by_side(timed, timed_count, rounds);
    remove_tree(scratch);
}
