/* What the launcher and the batch system say about this process, without MPI. */
#ifndef PAK_OUTPUT_FILES_LAUNCH_H
#define PAK_OUTPUT_FILES_LAUNCH_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAK_LAUNCH_WORD_BYTES = 160 };

/* name, token and process are safe in file names. */
struct pak_launch {
    char name[PAK_LAUNCH_WORD_BYTES];    /* the same on all processes of a launch */
    char token[PAK_LAUNCH_WORD_BYTES];   /* likewise, and much less likely to recur */
    char process[PAK_LAUNCH_WORD_BYTES]; /* this process and no other */
    char host[HOST_NAME_MAX + 1];
    char const *job_id; /* NULL outside a batch job */
    /* What the launcher says the place in MPI_COMM_WORLD will be, or 0 of 1 if it does not say. */
    int rank;
    int size;
    /* If the token is of one call of the launcher and no other, the launcher's number for this
     * task, and otherwise -1. A task stays on its host, but may run any number of programs. */
    int task;
};

/* The launch is identified only once in a process, since MPI_Init may change the environment. */
struct pak_launch const *pak_launch(void);

/* Tells apart the containers of one host, in which a pid means different processes. Negative if
 * unknown. */
int64_t pak_pid_namespace(void);

/* Returns the contents of /proc/PID/NAME and a NUL, which the caller frees, or else NULL. */
char *pak_read_process_file(int pid, char const *name, size_t *length);

#endif
