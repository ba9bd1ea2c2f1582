/* The benchmark harness. A file of cases adds itself with BENCH_SUITE; main.c does the rest. */
#ifndef PAK_BENCH_H
#define PAK_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

/* Either timed, with run, or a quantity that is taken once, with measure.
 * Each case has a fresh working directory for its open, finish and measure. */
struct bench_case {
    char const *name;
    char const *summary;

    long operations; /* per round; keep a round well under a scheduler time slice */
    bool piles_up;   /* its files or buffers grow, so it is finished and opened anew now and then */
    void *(*open)(void);
    void (*prepare)(void *state); /* optional; before each round, not timed */
    void (*run)(void *state);
    void (*finish)(void *state, long operations); /* proves that all were done; frees state */

    double (*measure)(void); /* runs in a process of its own, so that it has a clean heap */
    char const *unit;
};

enum bench_relation {
    BENCH_COMPARE, /* no limit: the ratio is there for scale */
    BENCH_AT_MOST,
    BENCH_BELOW,
    BENCH_AT_LEAST
};

/* Holds subject / baseline, or the subject alone if baseline is NULL, against limit. */
struct bench_goal {
    char const *subject;
    char const *baseline;
    enum bench_relation relation;
    double limit;
};

/* Both tables end with an empty entry. A goal may name a case of another suite. */
void bench_add_suite(struct bench_case const *cases, struct bench_goal const *goals);

#define BENCH_SUITE(cases, goals)                                                                  \
    __attribute__((constructor)) static void add_suite(void)                                       \
    {                                                                                              \
        bench_add_suite(cases, goals);                                                             \
    }

/* A figure without proof of its work is worthless, so these end the program. */
_Noreturn void bench_fail(char const *format, ...) __attribute__((format(printf, 1, 2)));
void bench_expect(char const *what, long found, long expected);
void *bench_alloc(size_t bytes); /* zeroed */

static inline int bench_compare_doubles(void const *left, void const *right)
{
    double a = *(double const *)left;
    double b = *(double const *)right;
    return (a > b) - (a < b);
}

/* Leaves the values sorted. */
static inline double bench_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, bench_compare_doubles);
    return values[count / 2];
}

static inline uint64_t bench_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* One bare, unfenced read of the cycle counter. */
static inline uint64_t bench_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return bench_nanoseconds();
#endif
}

#endif
