/* The instrumented functions seen so far. Entries are only ever added, so finding takes no lock. */
#ifndef PAK_BINDINGS_FUNCTIONS_FUNCTIONS_H
#define PAK_BINDINGS_FUNCTIONS_FUNCTIONS_H

#include <pak.h>
#include <stdbool.h>

struct pak_function {
    void const *address;
    struct pak_function *next;
    struct pak_site site;
    bool is_excluded;
    char name[];
};

/* NULL if it has not been added. */
struct pak_function *pak_function_find(void const *address);

/* Names the function and asks the filter of `pak` about it. NULL without memory. Keeps errno. */
struct pak_function *pak_function_add(struct pak const *pak, void const *address);

#endif
