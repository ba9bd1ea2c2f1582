/* A function's name as a timer or a call site has it. */
#ifndef PAK_FORMAT_FUNCTION_NAME_H
#define PAK_FORMAT_FUNCTION_NAME_H

#include <stdbool.h>
#include <stddef.h>

/* From a C++ signature, as __PRETTY_FUNCTION__ or a demangler gives it, keeps the name with
 * its namespaces and classes: no return type, parameters, qualifiers or template arguments.
 * Returns `out`, cut to fit. Keeps errno. */
char const *pak_plain_function_name(char *out, size_t size, char const *signature);

/* The same from a C++ symbol. False for any other, or if the program has no C++ runtime. */
bool pak_cxx_function_name(char *out, size_t size, char const *symbol);

/* For the symbol of a procedure in a Fortran module, as GNU, Intel or Flang spell it, gives
 * "module::procedure". For any other it gives `declared`, the name in the source; if that is NULL,
 * the symbol without a version or a suffix such as ".part.0". Returns `out`, cut to fit. */
char *pak_symbol_function_name(char *out, size_t size, char const *symbol, char const *declared);

bool pak_is_fortran_main(char const *symbol);

#endif
