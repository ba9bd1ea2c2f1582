/* Looks at the threads of a rank that stands still or is being killed. The next totals then have
 * the look, until the rank's main thread records again. Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_LOOKS_H
#define PAK_OUTPUT_FILES_LOOKS_H

#include "observe/look.h"
#include "output/files/writer.h"

/* Sets the request's first two members itself. With `others_advance`, only the main thread stands
 * still. Returns whether there is a new look to write. */
bool pak_look_for(struct pak_writer *writer, struct pak_look_request request, bool others_advance);

/* A signal from outside may be ending a hang. This looks, and then writes all again. It comes after
 * the save, since the rank may be killed at any moment. The caller has the lock on the files. */
void pak_look_after_signal(struct pak_writer *writer);

/* Says what keeps stacks or samples from being taken, once in a process for each cause. */
void pak_log_stack_lack(int world_rank, enum pak_stack_lack lack);

#endif
