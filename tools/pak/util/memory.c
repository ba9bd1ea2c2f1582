#include "util/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void pak_out_of_memory(void)
{
    fputs("pak: out of memory; raise the limit (ulimit -v) or use a larger machine\n", stderr);
    exit(2);
}

void pak_exit_if_exhausted(int error)
{
    if (error == ENOMEM)
        pak_out_of_memory();
    if (error == EMFILE || error == ENFILE) {
        fprintf(stderr, "pak: out of file descriptors; %s\n",
                error == EMFILE ? "raise the limit (ulimit -n)" : "the system's table is full");
        exit(2);
    }
}

void *pak_checked(void *memory)
{
    if (!memory)
        pak_out_of_memory();
    return memory;
}

void *pak_allocate(size_t count, size_t size)
{
    return pak_checked(calloc(count ? count : 1, size));
}

void *pak_reallocate(void *memory, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        pak_out_of_memory();
    return pak_checked(realloc(memory, bytes ? bytes : 1));
}

char *pak_vformat(char const *format, va_list arguments)
{
    char *text = NULL;
    return pak_checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *pak_format(char const *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const text = pak_vformat(format, arguments);
    va_end(arguments);
    return text;
}

/* The capacity is the next power of two, so it need not be stored. */
void *pak_grow(void *items, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0)
        items = pak_reallocate(items, count ? 2 * count : 1, size);
    memset((char *)items + count * size, 0, size);
    return items;
}
