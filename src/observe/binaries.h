/* The binaries that frames refer to. The list belongs to the process and only grows, so a number
 * keeps its meaning after the binary is unloaded. Async-signal-safe. */
#ifndef PAK_OBSERVE_BINARIES_H
#define PAK_OBSERVE_BINARIES_H

#include "record/native_stack.h"

#include <stdatomic.h>
#include <stddef.h>

struct pak_known_binary {
    char const *path;
    char const *function; /* empty unless it stands for one function of a script */
    char build_id[PAK_BUILD_ID_BYTES];
    atomic_bool is_used; /* by some frame */
};

/* Returns its number, or PAK_NO_BINARY if there is no room. Signals must be blocked. */
unsigned pak_binary_number(char const *path, char const *build_id);

/* Does the same for a script's function, and marks it as used. */
unsigned pak_script_function_number(char const *path, char const *function);

/* Returns NULL past the end of the list. */
struct pak_known_binary *pak_known_binary(unsigned number);

/* If these ELF notes have a build id, it stores that as text and returns its position. Else 0. */
size_t pak_find_build_id(char hex[PAK_BUILD_ID_BYTES], char const *notes, size_t size);

#endif
