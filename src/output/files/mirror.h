/* A mirror is a copy in memory of the start of a file that is rewritten in place. It spares the
 * disk the bytes that have not changed. Async-signal-safe. */
#ifndef PAK_OUTPUT_FILES_MIRROR_H
#define PAK_OUTPUT_FILES_MIRROR_H

#include "output/files/file.h"

struct pak_mirror {
    size_t known;     /* so many first bytes of the file are in `bytes` */
    uint64_t written; /* all that has gone to the disk */
    char bytes[128 * 1024];
};

/* Writes from the first byte that differs to the last. Returns 0 or an errno value. */
int pak_mirror_write(struct pak_mirror *mirror, struct pak_file const *file, char const *bytes,
                     size_t length, uint64_t offset);

#endif
