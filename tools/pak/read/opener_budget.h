/* How many descriptors and threads an opener may take, so that it never causes a lack of either. */
#ifndef PAK_READ_OPENER_BUDGET_H
#define PAK_READ_OPENER_BUDGET_H

#include <stddef.h>

enum {
    PAK_OPENER_MOST_THREADS = 32,
    PAK_OPENER_STACK_BYTES = 1 << 16,
    PAK_OPENER_KEPT = 8 /* files that stay open behind the reader */
};

struct pak_opener_budget {
    size_t ahead;   /* files that may be open in front of the reader */
    size_t threads; /* may be 0 */
};

/* `fd` is any open descriptor. */
struct pak_opener_budget pak_opener_budget(int fd);

#endif
