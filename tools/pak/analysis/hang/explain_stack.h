/* Says where a thread is, in phrases like those of phrase.h. */
#ifndef PAK_ANALYSIS_HANG_EXPLAIN_STACK_H
#define PAK_ANALYSIS_HANG_EXPLAIN_STACK_H

#include "analysis/hang/threads.h"

/* "solve", without C++'s parameters. A function without a name is known by its library. */
char const *hang_function_name(struct pak_location const *place);

/* "solve (ocean.f90:12)" */
char const *hang_frame_text(struct pak_location const *place);

/* The first frame to show for so many ranks. One rank's is where it was last caught. */
size_t hang_first_frame(struct hang_thread const *thread, size_t ranks);

/* "busy", "asleep", "waits", "fault", "abort" or "exit" */
char const *hang_thread_state(struct hang_thread const *thread);

/* These are empty where there is nothing to say. */
char const *hang_fault_text(struct hang_thread const *thread); /* "a bad address, 0x8" */
char const *
hang_call_text(struct hang_thread const *thread); /* "fopen (system call openat) on `in.nc`" */
char const *hang_movement(struct hang_rank const *rank, struct hang_thread const *thread);

/* Writes a sentence about the ranks, which `subject` names and whose first has these threads. */
void hang_tell_stack(FILE *out, char const *subject, size_t ranks,
                     struct hang_threads const *threads);

#endif
