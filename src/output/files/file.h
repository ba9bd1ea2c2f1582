/* Files that cannot harm the model. Functions return 0 or an errno value. */
#ifndef PAK_OUTPUT_FILES_FILE_H
#define PAK_OUTPUT_FILES_FILE_H

#include "base/pulse.h"

#include <cJSON.h>
#include <limits.h>
#include <stdint.h>

struct pak_file {
    int fd;              /* -1 while closed */
    uint64_t size_limit; /* writing at or past RLIMIT_FSIZE would raise SIGXFSZ */
    char path[PATH_MAX];
};

/* Each answer that the disk gives to the calling thread beats this pulse, so that a slow disk
 * is not taken for a stalled one. NULL ends that. */
void pak_file_use_pulse(struct pak_pulse *pulse);

int pak_path_format(char path[PATH_MAX], char const *format, ...) PAK_PRINTF(2, 3);

/* Like mkdir -p. */
int pak_make_directories(char const *path);

/* Creates PATH.PID.tmp, to be renamed once it has contents, and its directory if this host
 * has none. */
int pak_file_create_draft(struct pak_file *file, char const *path);
/* EEXIST if there is such a file. */
int pak_file_create_new(struct pak_file *file, char const *path);
int pak_file_rename(struct pak_file *file, char const *path);
int pak_file_close(struct pak_file *file);
int pak_file_remove(struct pak_file *file);
void pak_file_refresh_limit(struct pak_file *file);

/* NFS reports a failed write only when the file is closed or synced, and only once. Confirming
 * closes a copy of the descriptor, which costs nothing on a local disk. */
int pak_file_confirm(struct pak_file const *file);
int pak_file_sync(struct pak_file const *file);

/* EIO if the file ends early. */
int pak_file_read(struct pak_file const *file, char *bytes, size_t length, uint64_t offset);

/* Both are async-signal-safe. Writing adds what it wrote to *offset, even when it fails. */
int pak_file_write(struct pak_file const *file, char const *bytes, size_t length, uint64_t *offset);
int pak_file_cut(struct pak_file const *file, uint64_t size);

/* Readers see the old contents or the new, never a mixture. A NULL document is ENOMEM. */
int pak_file_replace(char const *path, char const *text);
int pak_file_replace_json(char const *path, cJSON const *document);

#endif
