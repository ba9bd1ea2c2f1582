/* Says that a rank's memory kept growing until it was killed, as then the lack of it may be why. */
#ifndef PAK_ANALYSIS_HANG_EXPLAIN_MEMORY_H
#define PAK_ANALYSIS_HANG_EXPLAIN_MEMORY_H

#include "analysis/hang/diagnosis.h"

/* Prints a line, or nothing. It is about the culprits of a crash, or else all ranks that were cut
 * short. Their files are read again, since no other question needs the history. */
void hang_tell_memory(FILE *out, struct hang_diagnosis const *diagnosis);

#endif
