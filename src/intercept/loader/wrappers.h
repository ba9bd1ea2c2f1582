/* The entry points for a model whose coupler is a static library. The linker's --wrap=X sends the
 * calls of X to __wrap_X, and those of __real_X to the coupler.
 *
 * A source file defines SYMBOLS as the coupler's table, and ANCHOR as a name for the linker's
 * --undefined. Without that the linker would pass over our archive whenever the first call to be
 * wrapped is in the coupler's own, as with YAC's Fortran interface. */
#include "intercept/loader/coupler_entry_points.h"

#include <string.h>

extern char const ANCHOR;
char const ANCHOR = 0;

/* A weak reference takes nothing out of an archive. The strong ones take what holds the rest. */
#define IN_ALL EXPORT
#define IN_SOME EXPORT __attribute__((weak))

#define USE(name, ...) extern IN_SOME char used_##name[] __asm__(#name);
#include SYMBOLS

static void *find(char const *symbol)
{
    static struct {
        char const *symbol;
        void *address;
    } const used[] = {
#define USE(name, ...) {#name, used_##name},
#include SYMBOLS
    };
    for (size_t i = 0; i < sizeof used / sizeof *used; i++)
        if (strcmp(used[i].symbol, symbol) == 0)
            return used[i].address;
    return NULL;
}

#define CALL(name, versions, ...)                                                                  \
    IN_##versions pak_coupler_routine real_##name __asm__("__real_" #name);                        \
    pak_coupler_routine wrap_##name __asm__("__wrap_" #name);                                      \
    void *wrap_##name(LIST_13(PARAMETER, void))                                                    \
    {                                                                                              \
        static struct pak_coupler_entry entry = {#name, find, NULL};                               \
        return pak_private_coupler_call(&entry, real_##name,                                       \
                                        (void *const[]){LIST_13(ARGUMENT, NULL)},                  \
                                        __builtin_return_address(0));                              \
    }
#include SYMBOLS
