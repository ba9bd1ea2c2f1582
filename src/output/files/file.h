/* A file that is written at explicit offsets, in a way that cannot harm the model: no call
 * raises a signal or takes the descriptor of a standard stream. Functions return 0 or an errno
 * value. */
#ifndef PAK_OUTPUT_FILES_FILE_H
#define PAK_OUTPUT_FILES_FILE_H

#include "base/write_progress.h"

#include <cJSON.h>
#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

struct pak_file {
    int fd;              /* -1 while closed */
    uint64_t size_limit; /* writing at or past RLIMIT_FSIZE would raise SIGXFSZ */
    dev_t device;
    ino_t inode;
    char path[PATH_MAX];
};

/* From now on, each answer that the disk gives to the calling thread is counted in `progress`, so
 * that a slow disk is not taken for a stalled one. NULL ends that. */
void pak_file_count_progress_in(struct pak_write_progress *progress);

int pak_path_format(char path[PATH_MAX], char const *format, ...) PAK_PRINTF(2, 3);

/* Does what mkdir -p does. */
int pak_make_directories(char const *path);

/* Creates the draft PATH.PID.tmp, which is to be renamed once it has contents. Also creates its
 * directory if this host has none. */
int pak_file_create_draft(struct pak_file *file, char const *path);
/* Gives EEXIST if there is such a file. */
int pak_file_create_new(struct pak_file *file, char const *path);
int pak_file_rename(struct pak_file *file, char const *path);
int pak_file_close(struct pak_file *file);
int pak_file_remove(struct pak_file *file);
void pak_file_read_size_limit(struct pak_file *file);

/* Opens the file again if the model has closed its descriptor, whose number may by now be that of
 * a file of the model's. It is async-signal-safe. */
void pak_file_reclaim(struct pak_file *file);

/* NFS reports a failed write only when the file is closed or synced, and only once. Confirming
 * closes a copy of the descriptor, which costs nothing on a local disk. */
int pak_file_confirm(struct pak_file const *file);
int pak_file_sync(struct pak_file const *file);

/* Gives EIO if the file ends early. */
int pak_file_read(struct pak_file const *file, char *bytes, size_t length, uint64_t offset);

/* Both are async-signal-safe. Writing adds what it wrote to *offset, even when it fails. */
int pak_file_write(struct pak_file const *file, char const *bytes, size_t length, uint64_t *offset);
int pak_file_cut(struct pak_file const *file, uint64_t size);

/* Adds to the end of a file that exists. */
int pak_file_append(char const *path, char const *text, size_t length);

/* Readers see the old contents or the new, never a mixture. A NULL document gives ENOMEM. */
int pak_file_replace(char const *path, char const *text);
int pak_file_replace_json(char const *path, cJSON const *document);

#endif
