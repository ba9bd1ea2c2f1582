/* The pieces that sentences are made of. Users' text comes out safe for a terminal. */
#ifndef PAK_ANALYSIS_HANG_PHRASE_H
#define PAK_ANALYSIS_HANG_PHRASE_H

#include "analysis/hang/job.h"

/* Some of the job's ranks, as rising indexes. All zero is empty; free `items`. */
struct hang_set {
    size_t *items;
    size_t count;
};

/* Ignores a repeat of the last one. */
void hang_set_add(struct hang_set *set, size_t rank);

/* `one` for a count of 1, else `many`. */
char const *hang_agree(size_t count, char const *one, char const *many);

/* Each ends without a blank. */
void hang_say_name(FILE *out, char const *name);
void hang_say_duration(FILE *out, pak_ns_t duration);
void hang_say_world_ranks(FILE *out, int const *ranks, size_t count, bool in_full);

/* "ocean ranks 4-7", or "ranks 0-7" if they are of several components or the job is one program. */
void hang_say_ranks(FILE *out, struct hang_job const *job, struct hang_set set);

/* "GET `flux` for 2000-01-01T06:00", or "MPI_Recv" */
void hang_say_event(FILE *out, struct pak_row const *row);

/* "MPI_COMM_WORLD", or "communicator 4711" */
void hang_say_comm(FILE *out, int64_t comm);

/* "solve (ocean.f90:12)" */
void hang_say_location(FILE *out, struct pak_location const *site);

/* These begin with a blank, and say nothing where there is nothing to say. */
void hang_say_site(FILE *out, struct pak_location const *site); /* " at solve (ocean.f90:12)" */
void hang_say_on_comm(FILE *out, struct pak_row const *row);    /* unless it is the world */
void hang_say_envelope(FILE *out, struct pak_row const *row);   /* " from rank 3 with tag 7" */

bool hang_envelopes_equal(struct pak_row const *a, struct pak_row const *b);

/* What goes before the peer: "to", "from" or "with". */
char const *hang_preposition(struct pak_row const *row);

#endif
