/* The call tree of this process's samples, in fixed memory. Any number of threads may add to it at
 * once, without a lock, while others read it. Async-signal-safe. */
#ifndef PAK_OBSERVE_SAMPLE_TABLE_H
#define PAK_OBSERVE_SAMPLE_TABLE_H

#include "observe/unwinder.h"

/* `stack` must be the unwinder's last. Both may be NULL, for a sample that has no stack. */
void pak_sample_table_add(struct pak_unwinder *unwinder, struct pak_stack const *stack,
                          pak_ns_t time);

uint64_t pak_sample_table_count(void);
pak_ns_t pak_sample_table_lost_time(void);

/* Take the size once, before the nodes. Then each node that can be read follows its parent. */
int pak_sample_table_size(void);
bool pak_sample_table_read(int index, struct pak_sample_node *node);

#endif
