/* The pieces that sentences are made of. Users' text comes out safe for a terminal. */
#ifndef PAK_HANG_PHRASE_H
#define PAK_HANG_PHRASE_H

#include "hang/job.h"

#include <stdio.h>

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

/* "ocean ranks 4-7", or "ranks 0-7" if they are of several components. */
void hang_say_ranks(FILE *out, struct hang_job const *job, struct hang_set set);

/* "GET `flux` for 2000-01-01T06:00" */
void hang_say_event(FILE *out, struct pak_row const *row);

/* A stream that writes to `*text`, which is to be freed after hang_text_end. */
FILE *hang_text_begin(char **text, size_t *length);
void hang_text_end(FILE *out);

#endif
