/* A mirror is a copy in memory of the start of a file that is rewritten in place. It spares the
 * disk the bytes that have not changed. Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_MIRROR_H
#define PAK_OUTPUT_FILES_MIRROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pak_mirror {
    size_t known;     /* so many first bytes of the file are in `bytes` */
    uint64_t written; /* all that has gone to the disk */
    char bytes[256 * 1024];
};

/* Bytes for a place in the file. */
struct pak_span {
    char const *bytes;
    size_t length;
    uint64_t offset;
};

/* Takes the span for written, and narrows it to the part that differs. If writing that fails or is
 * cut off, the caller must set `known` to 0. */
void pak_mirror_take(struct pak_mirror *mirror, struct pak_span *span);

#endif
