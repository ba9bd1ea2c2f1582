/* Finds and opens the run that a command's PATH refers to. */
#ifndef PAK_MODEL_OPEN_H
#define PAK_MODEL_OPEN_H

#include "model/run.h"

/* YAC_PAK_TRACE_DIR, else the library's default. */
char const *pak_run_default_path(void);

/* The RUN that `path` means (a RUN, or a DIR and so its latest; NULL for the default),
 * to be freed. Else NULL, with the reason in `*why`, also to be freed. Prints nothing. */
char *pak_run_find(char const *path, char **why);

/* Finds the run, lists its files and reads its metadata. It fails as pak_run_find does. */
struct pak_run *pak_run_open(char const *path, char **why);

/* Calls pak_run_open, and prints the reason for a failure on stderr. */
struct pak_run *pak_run_open_or_tell(char const *path);

/* If `path` is a DIR whose latest launch has made no run, an empty run that says so; else NULL. */
struct pak_run *pak_run_open_unstarted(char const *path);

/* Lists the files and reads the metadata again, as a running job adds and renames files,
 * and forgets the problems so far. The pool stays, and so do earlier snapshots. */
void pak_run_refresh(struct pak_run *run);

void pak_run_close(struct pak_run *run);

#endif
