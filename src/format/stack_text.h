/* The comment lines for native stacks and samples; doc/formats.md says what they mean. */
#ifndef PAK_FORMAT_STACK_TEXT_H
#define PAK_FORMAT_STACK_TEXT_H

#include "record/native_stack.h"

extern char const *const pak_thread_state_names[PAK_THREAD_STATE_COUNT];
extern char const *const pak_fault_kind_names[PAK_FAULT_KIND_COUNT];
extern char const *const pak_stack_lack_names[PAK_LACK_COUNT];
extern char const *const pak_stack_lack_causes[PAK_LACK_COUNT]; /* with their remedies */

/* Times are written relative to `origin`. */
char *pak_put_look(char *out, struct pak_look const *look, uint64_t progress, pak_ns_t origin);

/* `thread` is the number in the rows, or negative if the thread has recorded nothing. */
char *pak_put_thread_stack(char *out, uint64_t number, struct pak_thread_stack const *stack,
                           int64_t thread, pak_ns_t origin);

char *pak_put_sampling(char *out, struct pak_sampling const *sampling);
char *pak_put_sample_node(char *out, uint64_t number, struct pak_sample_node const *node);
char *pak_put_binary(char *out, uint64_t number, char const *path, char const *build_id,
                     char const *function);

#endif
