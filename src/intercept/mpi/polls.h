/* Poll loops. All the unsuccessful tests and probes that a thread makes in a row are one open
 * event. They do not count as progress, so a rank that polls in vain is seen to stand still. But
 * the event ends whenever the thread is found to compute between its polls. */
#ifndef PAK_INTERCEPT_MPI_POLLS_H
#define PAK_INTERCEPT_MPI_POLLS_H

#include "intercept/mpi/tracer.h"

enum { PAK_POLL_PATTERNS = 8 };

struct pak_poll_loop {
    struct pak_open_event *event; /* NULL: no loop */
    struct pak_site_totals *site; /* of its first poll */
    int pattern_count;
    struct pak_open_event *patterns[PAK_POLL_PATTERNS]; /* what it has probed for */
    pak_ticks_t next_peek; /* when MPI_Testall's requests are next looked at one by one */
};

extern PAK_HIDDEN PAK_THREAD_LOCAL struct pak_poll_loop pak_poll_loop;

/* Both count the call. `details` are those of a row that stands for this poll alone. */
void pak_poll_failed(struct pak_traced_call const *traced, struct pak_mpi_details const *details,
                     pak_ticks_t start, pak_ticks_t end);
void pak_poll_succeeded(struct pak_traced_call const *traced, struct pak_mpi_details const *details,
                        pak_ticks_t start, pak_ticks_t end);

/* Finishes the loop's event, as the thread has made a call that is no poll. */
void pak_poll_loop_end(struct pak_traced_call const *traced);

/* This is the handler of MPI_Iprobe and MPI_Improbe. */
int pak_handle_poll(struct pak_traced_call *traced);

#endif
