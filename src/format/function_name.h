/* A function's name as a timer has it. */
#ifndef PAK_FORMAT_FUNCTION_NAME_H
#define PAK_FORMAT_FUNCTION_NAME_H

#include <stddef.h>

/* From a C++ signature, as __PRETTY_FUNCTION__ or a demangler gives it, keeps the name with
 * its namespaces and classes: no return type, parameters, qualifiers or template arguments.
 * Returns `out`, cut to fit. Keeps errno. */
char const *pak_plain_function_name(char *out, size_t size, char const *signature);

#endif
