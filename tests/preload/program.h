/* The frame of the test programs that know nothing of pak. Each is a table of scenarios, run as
 *     PROGRAM SCENARIO [ARGUMENT]
 * A scenario checks what MPI gives it; the Python test beside it checks the files.
 */
#ifndef PAK_TESTS_PRELOAD_PROGRAM_H
#define PAK_TESTS_PRELOAD_PROGRAM_H

#include "../mpi/pause.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

struct scenario {
    char const *name;
    void (*run)(void);
    bool is_threaded; /* MPI_Init_thread with MPI_THREAD_MULTIPLE, in place of MPI_Init */
};

#define SCENARIO(function)                                                                         \
    {                                                                                              \
        .name = #function, .run = (function)                                                       \
    }

/* Each program defines this table, and ends it with {0}. */
extern struct scenario const scenarios[];

#ifdef MPI_ABI_VERSION
#define MPI_Type_f2c MPI_Type_fromint
#endif

/* After a handler of the program's, MPICH 5 has a failed call return success. */
enum { HANDLED_ERROR_IS_RETURNED = MPI_VERSION < 5 };

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
void check(bool holds, char const *text, char const *file, int line);

extern int rank;
extern int size;
extern int exit_status;

bool argument_is(char const *word);

/* MPI_COMM_WORLD backwards, so that a rank in it is not the world rank. */
MPI_Comm reversed_world(void);

/* In place of MPI_STATUSES_IGNORE, which gcc takes for an empty array with MPICH. */
extern MPI_Status *no_statuses;

#endif
