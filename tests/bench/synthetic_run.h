/* The files of a coupled run of any size, written by the library's own formatters with no MPI.
 *
 * The first half of the ranks is `atmo` and the rest `ocean`. In each step a rank runs its timers
 * inside `physics`, puts a field and gets the other component's. A run that hangs does so after
 * the last step, and is ended by SIGTERM an hour later.
 *
 * With `mpi` the run is a preloaded one that calls pak_step. Between `physics` and the put, a rank
 * exchanges halos with four neighbours and joins an MPI_Allreduce of the world. */
#ifndef PAK_BENCH_SYNTHETIC_RUN_H
#define PAK_BENCH_SYNTHETIC_RUN_H

#include <stdbool.h>

enum synthetic_ending {
    SYNTHETIC_FINISHED,
    SYNTHETIC_DEADLOCK,  /* all get before they put */
    SYNTHETIC_STRAGGLER, /* one rank computes on, and the rest wait for it */
    SYNTHETIC_ENDING_COUNT
};

enum { SYNTHETIC_MAX_TIMERS = 1000, SYNTHETIC_MAX_PLACES = 1000 };

struct synthetic_run {
    int ranks; /* at least 2 */
    int steps;
    int timers;
    enum synthetic_ending ending;
    int straggler; /* a rank of atmo */
    int places;    /* if not 0, the ranks hang inside so many different regions, in turn */
    bool mpi;
};

/* Writes a new run in dir, as YAC_PAK_TRACE_DIR would. Exits with a message on failure. */
void synthetic_run_write(struct synthetic_run const *run, char const *dir);

#endif
