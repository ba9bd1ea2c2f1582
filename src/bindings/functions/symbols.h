/* Function symbols from the ELF files of this process, static ones included. */
#ifndef PAK_BINDINGS_FUNCTIONS_SYMBOLS_H
#define PAK_BINDINGS_FUNCTIONS_SYMBOLS_H

#include <stdint.h>

/* Where an address lies. */
struct pak_code_place {
    char const *path; /* empty for the executable; NULL if it is in no file */
    uintptr_t base;
    uintptr_t address;
};

/* Takes the loader's lock, so hold no other. */
struct pak_code_place pak_code_place_of(void const *address);

/* The symbol of the function that starts there, valid for good; or NULL. Callers take turns. */
char const *pak_symbol_at(struct pak_code_place const *place);

#endif
