/* Where this process has code, from /proc/self/maps and the ELF headers in memory. The dynamic
 * loader is never asked, as a stuck or interrupted thread may hold its lock. Async-signal-safe, for
 * one caller at a time who has signals blocked. */
#ifndef PAK_OBSERVE_MAPPINGS_H
#define PAK_OBSERVE_MAPPINGS_H

#include "observe/own_memory.h"

#include <limits.h>

enum { PAK_MAX_MAPPINGS = 1024 };

struct pak_mapping {
    uintptr_t begin;
    uintptr_t end;
    uintptr_t base;         /* what the loader has added to the binary's addresses */
    uintptr_t frame_index;  /* its .eh_frame_hdr, or 0 */
    uintptr_t mark_address; /* of a word that tells the binary from another in its place, or 0 */
    uint64_t mark;
    uint32_t checked_in; /* the round in which the mark was last found */
    unsigned binary;
};

/* All zero is empty. */
struct pak_mappings {
    size_t count;
    uint32_t round;
    struct pak_mapping items[PAK_MAX_MAPPINGS]; /* by address */
    char text[2 * PATH_MAX];
};

void pak_mappings_read(struct pak_mappings *mappings, struct pak_memory_cache *memory);

/* Returns NULL if the address held no code when they were read, or holds another binary now. That
 * is checked once in each round. */
struct pak_mapping const *pak_mappings_find(struct pak_mappings *mappings, uintptr_t address);

#endif
