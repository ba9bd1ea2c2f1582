/* A thread's unsuccessful polls in a row are one open event, and make no progress. */
#ifndef PAK_INTERCEPT_MPI_POLLS_H
#define PAK_INTERCEPT_MPI_POLLS_H

#include "intercept/mpi/tracer.h"

enum { PAK_POLL_PATTERNS = 8 };

struct pak_poll_loop {
    struct pak_open_event *event; /* NULL: no loop */
    enum pak_mpi_function_id function;
    int pattern_count;
    struct pak_open_event *patterns[PAK_POLL_PATTERNS];
    pak_ticks_t next_sweep;
};

extern PAK_HIDDEN PAK_THREAD_LOCAL struct pak_poll_loop pak_poll_loop;

/* Both count the call. `details` are those of a row that stands for this poll alone. */
void pak_poll_failed(struct pak_traced_call const *traced, struct pak_mpi_details const *details,
                     pak_ticks_t start, pak_ticks_t end);
void pak_poll_succeeded(struct pak_traced_call const *traced, struct pak_mpi_details const *details,
                        pak_ticks_t start, pak_ticks_t end);

/* The thread has turned to something else. */
void pak_poll_loop_end(struct pak_traced_call const *traced);

#endif
