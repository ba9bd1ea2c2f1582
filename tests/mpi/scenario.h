/* What the test programs share. Each is a table of scenarios, run as
 *     PROGRAM SCENARIO [ARGUMENT...]
 * A scenario checks return values; the Python test beside it checks files and messages.
 */
#ifndef PAK_TESTS_SCENARIO_H
#define PAK_TESTS_SCENARIO_H

#include "pause.h"

#include <pak.h>

/* What main sets up before a scenario and takes down after it. */
enum setup {
    WITH_PAK, /* MPI, and a pak on MPI_COMM_WORLD */
    WITH_MPI, /* MPI only; the scenario gets a NULL pak */
    BARE      /* nothing */
};

struct scenario {
    char const *name;
    void (*run)(struct pak *pak);
    enum setup setup;
};

#define SCENARIO(function, setup)                                                                  \
    {                                                                                              \
#function, function, setup                                                                 \
    }

/* Each program defines this table, and ends it with {0}. */
extern struct scenario const scenarios[];

#define CHECK(condition) check_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(value, expected) check_equal(value, expected, #value, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK_EQUAL(call, 0)
void check_equal(long value, long expected, char const *text, char const *file, int line);

/* The ARGUMENTs, counted from 0. */
int argument_count(void);
char const *argument(int index);
int int_argument(int index);

/* Valid from init_mpi on, also after MPI_Finalize. */
extern int world_rank;
extern int world_size;
void init_mpi(void);

/* "<prefix><number>", valid until the calling thread's next call. */
char const *numbered(char const *prefix, int number);

/* A one-process pak, which needs no MPI. */
struct pak *new_local_pak(void);

int start_get(struct pak *pak, char const *field);
int start_region(struct pak *pak, char const *name);
void trace_region(struct pak *pak, char const *name);
void trace_regions(struct pak *pak, char const *name, int count);
void trace_put(struct pak *pak, char const *field, char const *component);
int start_timer(struct pak *pak, char const *name);
void time_calls(struct pak *pak, char const *name, int calls);

void sleep_ms(int milliseconds);

/* A figure from /proc/self/status, such as "VmData". */
long status_kib(char const *key);

#endif
