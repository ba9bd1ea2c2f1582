/* A binary's symbols, sorted by address, since libdw goes through all of them for each look-up. */
#ifndef PAK_MODEL_SYMBOL_TABLE_H
#define PAK_MODEL_SYMBOL_TABLE_H

#include <stdint.h>

struct Dwfl_Module;
struct pak_symbol_table;

/* The texts last as long as the module. */
struct pak_symbol {
    char const *name; /* as the linker has it; NULL if there is no symbol */
    char const *file; /* the source file of a static function, without its directory; else "" */
};

struct pak_symbol_table *pak_symbol_table_read(struct Dwfl_Module *module);
void pak_symbol_table_free(struct pak_symbol_table *table);

/* The stubs that lead to other binaries have no symbols, and together are named "[plt]". */
struct pak_symbol pak_symbol_at(struct pak_symbol_table *table, uint64_t address);

#endif
