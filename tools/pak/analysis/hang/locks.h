/* Who holds the lock that a one-sided call waits for. */
#ifndef PAK_ANALYSIS_HANG_LOCKS_H
#define PAK_ANALYSIS_HANG_LOCKS_H

#include "analysis/hang/linker.h"

/* The locks that are held on one window. Start zeroed; free `items`. */
struct hang_locks {
    struct hang_lock *items;
    size_t count;
    bool are_known;
};

/* Returns a node for the other ranks whose locks may keep that rank's call waiting, or 0. */
size_t hang_link_lock_holders(struct hang_linker const *linker, struct hang_locks *locks,
                              struct pak_comm const *window, size_t rank,
                              struct pak_row const *row);

#endif
