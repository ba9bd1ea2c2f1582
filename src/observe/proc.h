/* Reads the files in /proc with bare system calls, which need no heap and are no cancellation
 * points. Async-signal-safe. */
#ifndef PAK_OBSERVE_PROC_H
#define PAK_OBSERVE_PROC_H

#include <stddef.h>
#include <stdint.h>

/* Returns a descriptor, or -1. */
int pak_proc_open(char const *path);
/* Returns 0 at the end and on failure. */
size_t pak_proc_read(int fd, char *to, size_t bytes);
void pak_proc_close(int fd);

/* These read the start of a file, or of /proc/self/task/TID/NAME, as a text. It is empty on
 * failure. */
void pak_proc_read_file(char const *path, char *text, size_t size);
void pak_proc_read_task_file(int tid, char const *name, char *text, size_t size);

/* Reads a number with or without 0x, and moves `*text` past it and one separator. */
uint64_t pak_proc_number(char const **text, unsigned base);

/* Skips that many words and the blanks after each. */
char const *pak_proc_skip(char const *text, int words);

#endif
