/* The compilation units and functions in a binary's debug information, sorted by address.
 * libdw's own search needs .debug_aranges, which Clang does not write, and does not enter Fortran's
 * modules or contained procedures. A unit's functions are read when it is first asked for. */
#ifndef PAK_MODEL_SCOPES_H
#define PAK_MODEL_SCOPES_H

#include <elfutils/libdw.h>
#include <stdbool.h>

enum { PAK_MAX_SCOPES = 256 };

struct pak_scope_index;

/* What an address lies in: a function, then each call that was inlined into the one before. */
struct pak_scopes {
    Dwarf_Die unit;
    Dwarf_Die functions[PAK_MAX_SCOPES];
    size_t count;
    struct pak_unit const *contents;
};

/* `dwarf` may be NULL, and must outlive the result. */
struct pak_scope_index *pak_scope_index_read(Dwarf *dwarf);
void pak_scope_index_free(struct pak_scope_index *index);

/* Whether the list of units could not be read to its end. */
bool pak_scope_index_is_damaged(struct pak_scope_index const *index);

/* False if no unit covers the address. */
bool pak_scopes_find(struct pak_scope_index *index, Dwarf_Addr address, struct pak_scopes *scopes);

/* The function's name with its module, or its namespaces and classes, to be freed; or NULL. GCC
 * gives a function that is private to its unit no linkage name that would tell them. */
char *pak_scopes_qualified_name(struct pak_scopes const *scopes, Dwarf_Die *function);

#endif
