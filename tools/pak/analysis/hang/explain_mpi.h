/* Sentences about MPI calls. */
#ifndef PAK_ANALYSIS_HANG_EXPLAIN_MPI_H
#define PAK_ANALYSIS_HANG_EXPLAIN_MPI_H

#include "analysis/hang/alike.h"

/* Prints what follows "ranks 0-3 wait in MPI_Recv at ...", for all like waits `within`. */
void hang_tell_call(FILE *out, struct hang_diagnosis const *diagnosis, struct hang_wait const *wait,
                    bool const *within);

/* The rest print whole lines. `opening` is what goes before "members". */
void hang_tell_mismatch(FILE *out, struct hang_diagnosis const *diagnosis, char const *opening);
void hang_tell_misuse(FILE *out, struct hang_diagnosis const *diagnosis);

/* Messages that would end a wait `within` those nodes, but for their tag, communicator,
 * source or destination. */
void hang_tell_near_misses(FILE *out, struct hang_diagnosis const *diagnosis, bool const *within);

#endif
