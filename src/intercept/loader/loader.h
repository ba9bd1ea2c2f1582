/* The loader is the part of libpak_mpi that finds the real functions of MPI and of the couplers
 * and, at the first call of one, loads libpak. */
#ifndef PAK_INTERCEPT_LOADER_LOADER_H
#define PAK_INTERCEPT_LOADER_LOADER_H

#include "base/compiler.h"
#include "intercept/coupler/call.h"
#include "intercept/mpi/call.h"

typedef void pak_any_function(void);

struct pak_symbol {
    char const *text;
    _Atomic(pak_any_function *) next;
};

/* All calls go to these handlers. The first replaces them with libpak's, or, if that cannot be
 * used, with ones that only pass calls on. */
extern PAK_HIDDEN _Atomic(pak_mpi_handler *) pak_loader_handler;
extern PAK_HIDDEN _Atomic(pak_coupler_handler *) pak_loader_coupler_handler;

/* Returns whether the handler is libpak's. */
bool pak_loader_has_libpak(void);

/* Finds a symbol that we do not define. */
pak_symbol_finder pak_symbol_find;

PAK_COLD pak_any_function *pak_symbol_resolve(struct pak_symbol *symbol);

/* Returns the definition that ours hides, or NULL, after a message, if there is none. */
static inline pak_any_function *pak_symbol_next(struct pak_symbol *symbol)
{
    pak_any_function *const next = PAK_ACQUIRE(symbol->next);
    return PAK_LIKELY(next) ? next : pak_symbol_resolve(symbol);
}

#endif
