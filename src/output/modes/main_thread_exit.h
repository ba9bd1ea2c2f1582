/* Finds out that only our helper threads are left. A process whose main thread has called
 * pthread_exit ends with its last thread, and the helpers must not keep it alive. */
#ifndef PAK_OUTPUT_MODES_MAIN_THREAD_EXIT_H
#define PAK_OUTPUT_MODES_MAIN_THREAD_EXIT_H

#include <stdbool.h>

/* The thread that starts a helper calls this. /proc is not read until such a thread has ended. */
void pak_watch_for_exit_of_caller(void);

void pak_count_helper_threads(int change);
bool pak_only_helpers_are_left(void);

#endif
