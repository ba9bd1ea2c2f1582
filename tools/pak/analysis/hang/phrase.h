/* Pieces of sentences. Each is a pak_phrase, with users' text made safe for a terminal. */
#ifndef PAK_ANALYSIS_HANG_PHRASE_H
#define PAK_ANALYSIS_HANG_PHRASE_H

#include "analysis/hang/job.h"

/* Some of the job's ranks, as indexes. A zeroed struct is empty; free `items`. */
struct hang_set {
    size_t *items;
    size_t count;
};

/* Ignores a repeat of the last one. */
void hang_set_add(struct hang_set *set, size_t rank);

/* `one` for a count of 1, else `many`. */
char const *hang_by_count(size_t count, char const *one, char const *many);

/* Each ends without a blank. */
char const *hang_name(char const *name);
char const *hang_duration(pak_ns_t duration);
char const *hang_world_ranks(char const *component, int const *ranks, size_t count, bool in_full);

/* "ocean ranks 4-7", or "ranks 0-7" if they are of several components or the job is one program. */
char const *hang_ranks(struct hang_job const *job, struct hang_set set);

/* "GET `flux` for 2000-01-01T06:00", or "MPI_Recv" */
char const *hang_event(struct pak_row const *row);

/* "MPI_COMM_WORLD", or "communicator 4711" */
char const *hang_comm(struct hang_job const *job, int64_t comm);

/* The same, or by that pak's totals "file `restart.nc`" or "the window made at init (halo.c:12)" */
char const *hang_object(struct hang_job const *job, struct pak_snapshot const *pak, int64_t id);

/* "solve (ocean.f90:12)" */
char const *hang_location(struct pak_location const *site);

/* These begin with a blank, and are empty where there is nothing to say. */
char const *hang_site(struct pak_location const *site); /* " at solve (ocean.f90:12)" */
char const *hang_envelope(struct pak_row const *row);   /* " from rank 3 with tag 7" */

/* " on communicator 4711"; empty for the world, or if all open calls are on this one. */
char const *hang_on_comm(struct hang_job const *job, struct pak_row const *row);

bool hang_envelopes_equal(struct pak_row const *a, struct pak_row const *b);

/* What goes before the peer: "to", "from" or "with". */
char const *hang_preposition(struct pak_row const *row);

#endif
