/* Samples all threads of the process by their CPU time, into the tree of sample_table.h. The first
 * three functions take one caller at a time, who has signals blocked. */
#ifndef PAK_OBSERVE_SAMPLER_H
#define PAK_OBSERVE_SAMPLER_H

#include "record/native_stack.h"

/* The tree and the counts go on from where an earlier stop left them. */
void pak_sampler_start(int hertz);
void pak_sampler_stop(void);

/* Starts sampling the threads that are new. Returns whether there were any. */
bool pak_sampler_find_threads(void);

/* These two are async-signal-safe. */
enum pak_stack_lack pak_sampler_lack(void);
struct pak_sampling pak_sampler_totals(void);

#endif
