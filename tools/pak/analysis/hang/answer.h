/* Who waits for what, and who caused it. The parts, in the order in which they run:
 *
 *   sample, liveness        read the files, twice if the job may be running
 *   job, fate               how each process ended, and until when its state is known
 *   threads, side_threads   where each thread is in the code, and which of them matter
 *   waits                   the open waits, and which of them are stuck
 *   edges_*, operations     whom each stuck wait depends on, as edges of the graph
 *   verdict                 graph reduction and cycles, with what crashes and mismatch find
 *   stack_tree              which ranks are at one place
 *   groups, reason, notes   the answer, with the sentences of explain_*
 */
#ifndef PAK_ANALYSIS_HANG_ANSWER_H
#define PAK_ANALYSIS_HANG_ANSWER_H

#include "analysis/hang/groups.h"

struct hang_answer {
    struct hang_diagnosis diagnosis;
    struct hang_groups groups;
    char *reason;
    char *notes;
};

void hang_answer_find(struct hang_answer *answer, struct hang_job const *job,
                      struct hang_limits limits);
void hang_answer_free(struct hang_answer *answer);

#endif
