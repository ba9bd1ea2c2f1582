/* What the program's OpenMP runtime, if it has one, says about the calling thread. */
#ifndef PAK_RECORD_OPENMP_H
#define PAK_RECORD_OPENMP_H

#include <stdbool.h>

bool pak_openmp_is_linked(void);

/* The rest is only for a program that has a runtime. */

/* How many parallel regions enclose the caller, those with one thread included. For a thread that
 * may be a stranger to the runtime it is 0, and only `may_search` looks into that again, which
 * takes microseconds. `is_main` is for the thread that drives the model. */
int pak_openmp_level(bool is_main, bool may_search);

/* The number that the caller, or its ancestor, has in the team of a level from 1 to its own. */
int pak_openmp_number_at(int level, int own_level);

#endif
