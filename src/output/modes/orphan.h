/* A process whose main thread calls pthread_exit ends with its last thread. Our helper
 * threads must not be the ones that keep it alive. */
#ifndef PAK_OUTPUT_MODES_ORPHAN_H
#define PAK_OUTPUT_MODES_ORPHAN_H

#include <stdbool.h>

/* Called by the thread that starts a helper. Nothing is looked at before that thread ends. */
void pak_orphan_watch_caller(void);

void pak_orphan_count_helpers(int change);
bool pak_only_helpers_are_left(void);

#endif
