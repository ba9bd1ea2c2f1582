#include "model/symbol_table.h"

#include "util/intervals.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"
#include "util/text.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>

struct pak_symbol_table {
    struct pak_symbol *symbols;
    size_t count;
    struct pak_intervals addresses;
    struct pak_symbol *by_name; /* a sorted copy, made when it is first needed */
};

static void add(struct pak_symbol_table *table, struct pak_symbol symbol, uint64_t start,
                uint64_t size, int64_t priority)
{
    pak_intervals_add(&table->addresses, start, start + size, table->count, priority);
    *PAK_APPEND(table->symbols, table->count) = symbol;
}

/* Of several names for one function, this prefers the one that programs call it by. */
static int64_t priority_of(char const *name, int binding)
{
    int64_t const underscores = pak_min((int64_t)strspn(name, "_"), 3);
    return (binding == STB_LOCAL ? 0 : 8) - 2 * underscores + (binding == STB_GLOBAL);
}

/* A file's name comes before its local symbols. */
static void add_symbols(struct pak_symbol_table *table, Dwfl_Module *module)
{
    char const *file = "";
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym entry;
        GElf_Addr start = 0;
        char const *const name =
            dwfl_module_getsym_info(module, i, &entry, &start, NULL, NULL, NULL);
        if (!name)
            continue;
        int const type = GELF_ST_TYPE(entry.st_info);
        int const binding = GELF_ST_BIND(entry.st_info);
        bool const is_static =
            binding == STB_LOCAL && GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT;
        if (type == STT_FILE)
            file = basename(name);
        else if (name[0] && type != STT_TLS && type != STT_SECTION && entry.st_shndx != SHN_UNDEF)
            add(table, (struct pak_symbol){name, is_static ? file : ""}, start, entry.st_size,
                priority_of(name, binding));
    }
}

static void add_stubs(struct pak_symbol_table *table, Dwfl_Module *module)
{
    GElf_Addr bias = 0;
    Elf *const elf = dwfl_module_getelf(module, &bias);
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        char const *const name = elf_strptr(elf, names, header.sh_name);
        if (name && pak_starts_with(name, ".plt"))
            add(table, (struct pak_symbol){"[plt]", ""}, header.sh_addr + bias, header.sh_size,
                INT64_MIN);
    }
}

struct pak_symbol_table *pak_symbol_table_read(Dwfl_Module *module)
{
    struct pak_symbol_table *const table = pak_allocate(1, sizeof *table);
    add_symbols(table, module);
    add_stubs(table, module);
    pak_intervals_sort(&table->addresses);
    return table;
}

PAK_DEFINE_ORDER(by_name, pak_symbol, PAK_BY_TEXT(name) || PAK_BY_TEXT(file))

static bool has_symbol(struct pak_symbol_table *table, struct pak_symbol symbol)
{
    if (!table->by_name) {
        table->by_name = pak_allocate(table->count, sizeof symbol);
        memcpy(table->by_name, table->symbols, table->count * sizeof symbol);
        PAK_SORT(table->by_name, table->count, by_name);
    }
    return PAK_FIND(table->by_name, table->count, &symbol, by_name);
}

/* A piece that the compiler split off, such as "solve.cold", is local even if `solve` is not. */
static bool is_piece_of_global(struct pak_symbol_table *table, struct pak_symbol symbol)
{
    char const *const dot = strchr(symbol.name, '.');
    if (!dot || !symbol.file[0])
        return false;
    char *const whole = pak_format("%.*s", (int)(dot - symbol.name), symbol.name);
    bool const is_global = !has_symbol(table, (struct pak_symbol){whole, symbol.file}) &&
                           has_symbol(table, (struct pak_symbol){whole, ""});
    free(whole);
    return is_global;
}

struct pak_symbol pak_symbol_at(struct pak_symbol_table *table, uint64_t address)
{
    size_t index = 0;
    if (!pak_intervals_find(&table->addresses, address, &index))
        return (struct pak_symbol){NULL, ""};
    struct pak_symbol const symbol = table->symbols[index];
    return (struct pak_symbol){symbol.name, is_piece_of_global(table, symbol) ? "" : symbol.file};
}

void pak_symbol_table_free(struct pak_symbol_table *table)
{
    if (!table)
        return;
    pak_intervals_free(&table->addresses);
    free(table->symbols);
    free(table->by_name);
    free(table);
}
