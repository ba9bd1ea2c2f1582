/* Finds the binaries of a run, which may be read on another machine. */
#ifndef PAK_MODEL_BINARIES_H
#define PAK_MODEL_BINARIES_H

#include "model/binary.h"

/* Takes the value of --binaries: files and directories, separated by colons; NULL for none. Returns
 * false after a message if one of them does not exist. */
bool pak_binaries_are_in(char const *places);

/* Looks for the binary that the run had at `path`, among those places and then at that path. Sets
 * `*found`, or returns why there is none as a sentence. Both are to be freed. */
char *pak_binaries_find(char const *path, char const *build_id, char **found);

#endif
