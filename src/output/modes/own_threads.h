/* Starts pak's own threads, and finds out that only they are left. A process whose main thread has
 * called pthread_exit ends with its last thread, and ours must not keep it alive. */
#ifndef PAK_OUTPUT_MODES_OWN_THREADS_H
#define PAK_OUTPUT_MODES_OWN_THREADS_H

#include <pthread.h>
#include <stdbool.h>

/* The thread blocks all signals. Returns 0 or an errno value. */
int pak_own_thread_start(pthread_t *thread, char const *name, void *(*serve)(void *),
                         void *argument);

/* Each such thread adds 1 as it begins, and -1 as it ends. */
void pak_count_own_threads(int change);

/* /proc is not read until a thread that started one of ours has ended. */
bool pak_only_own_threads_are_left(void);

#endif
