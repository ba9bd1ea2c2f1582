/* An executable or shared library and its debug information, read with elfutils' libdw. */
#ifndef PAK_MODEL_BINARY_H
#define PAK_MODEL_BINARY_H

#include "model/symbols.h"

/* All zero is a closed one. An open one holds a descriptor, and one for each debug file. */
struct pak_binary {
    struct Dwfl *session;
    struct Dwfl_Module *module;
};

/* Opens the file if it has that build id (or, for "", none), and returns NULL. Else returns why
 * not, as a sentence to be freed. */
char *pak_binary_open(struct pak_binary *binary, char const *path, char const *build_id);
void pak_binary_close(struct pak_binary *binary);

/* Adds to `place` what the binary knows of its offset, which for a closed one is nothing, and
 * keeps it in the pool. */
struct pak_location const *pak_binary_locate(struct pak_binary const *binary,
                                             struct pak_location place, struct pak_pool *pool);

#endif
