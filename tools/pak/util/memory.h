/* Memory for the tool, never for the library: these calls do not fail.
 * Without memory they say so on stderr and end the program with status 2. */
#ifndef PAK_UTIL_MEMORY_H
#define PAK_UTIL_MEMORY_H

#include "base/compiler.h"

#include <stdarg.h>

_Noreturn void pak_out_of_memory(void);

/* Passes on the result of another allocator, or calls pak_out_of_memory if it is NULL. */
void *pak_checked(void *memory);

/* Ends the program if that errno value means a lack of memory or of descriptors. Such a failure
 * says nothing about a file, so going on without the file would give a wrong result. */
void pak_exit_if_exhausted(int error);

/* None of these returns NULL, and pak_allocate zeroes. Release their results with free. */
void *pak_allocate(size_t count, size_t size);
void *pak_reallocate(void *memory, size_t count, size_t size);
char *pak_format(char const *format, ...) PAK_PRINTF(1, 2);
char *pak_vformat(char const *format, va_list arguments) PAK_PRINTF(1, 0);

/* Makes room for item number `count` in an array that only this call has allocated,
 * and zeroes that item. */
void *pak_grow(void *items, size_t count, size_t size);

/* Adds a zeroed item to such an array and gives its address. */
#define PAK_APPEND(items, count)                                                                   \
    ((items) = pak_grow((items), (count), sizeof *(items)), &(items)[(count)++])

#endif
