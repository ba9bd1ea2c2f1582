/* A diagnosis, for people and for programs. */
#ifndef PAK_ANALYSIS_HANG_ANSWER_H
#define PAK_ANALYSIS_HANG_ANSWER_H

#include "analysis/hang/groups.h"

#include <stdio.h>

struct hang_answer {
    struct hang_diagnosis diagnosis;
    struct hang_groups groups;
    char *reason;
    char *notes;
};

void hang_answer_find(struct hang_answer *answer, struct hang_job const *job,
                      struct hang_limits limits);
void hang_answer_free(struct hang_answer *answer);

enum hang_format { HANG_ONE_SCREEN, HANG_ALL_GROUPS, HANG_JSON, HANG_DOT };

/* Diagnoses the job, prints the answer on stdout and the problems of the reading on stderr. */
enum hang_verdict hang_report(struct hang_job const *job, struct hang_limits limits,
                              enum hang_format format);

void hang_render_text(FILE *out, struct hang_answer const *answer, bool in_full);
void hang_render_json(FILE *out, struct hang_answer const *answer);
void hang_render_dot(FILE *out, struct hang_answer const *answer);

#endif
