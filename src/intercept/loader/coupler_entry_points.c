/* The couplers' symbols in libpak_mpi, for a model whose coupler is a shared library.
 *
 * They have a symbol version that is not the default. The dynamic linker binds a model's calls to
 * them all the same, but the static linker and dlsym do not see them. So a model that is linked
 * with -lpak_mpi still gets the real functions out of a static coupler. */
#include "intercept/loader/coupler_entry_points.h"

#include "intercept/loader/loader.h"

static PAK_NOINLINE void *route(struct pak_coupler_entry *entry, struct pak_symbol *symbol,
                                void *const *arguments, void const *site)
{
    pak_coupler_routine *const next = (pak_coupler_routine *)pak_symbol_next(symbol);
    return next ? PAK_ACQUIRE(pak_loader_coupler_handler)(entry, next, arguments, site) : NULL;
}

/* couplers.map defines the version, and hides the names that begin with pak_entry_. */
#define ENTRY(name, ...)                                                                           \
    EXPORT pak_coupler_routine pak_entry_##name;                                                   \
    void *pak_entry_##name(LIST_13(PARAMETER, void))                                               \
    {                                                                                              \
        static struct pak_symbol symbol = {.text = #name};                                         \
        static struct pak_coupler_entry entry = {#name, pak_symbol_find, NULL};                    \
        return route(&entry, &symbol, (void *const[]){LIST_13(ARGUMENT, NULL)},                    \
                     __builtin_return_address(0));                                                 \
    }                                                                                              \
    __asm__(".symver pak_entry_" #name ", " #name "@PAK_COUPLERS");

#define CALL ENTRY
#include "intercept/oasis/symbols.def"
#define CALL ENTRY
#include "intercept/yac/symbols.def"

void *pak_private_coupler_call(struct pak_coupler_entry *entry, pak_coupler_routine *next,
                               void *const *arguments, void const *site)
{
    return PAK_ACQUIRE(pak_loader_coupler_handler)(entry, next, arguments, site);
}
