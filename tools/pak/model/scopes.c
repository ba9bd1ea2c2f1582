#include "model/scopes.h"

#include "util/intervals.h"
#include "util/memory.h"

#include <dwarf.h>
#include <stdlib.h>

#define NO_CALLER SIZE_MAX

struct function {
    Dwarf_Die entry;
    size_t caller; /* the function that it was inlined into */
};

struct unit {
    Dwarf_Die entry;
    bool is_read;
    struct function *functions;
    size_t function_count;
    struct pak_intervals addresses;
};

struct pak_scope_index {
    struct unit *units;
    size_t unit_count;
    struct pak_intervals addresses;
    bool is_damaged;
};

/* Code that the linker discarded is said to start at 0 or 1, and may seem to reach real code. */
static bool add_addresses(struct pak_intervals *addresses, Dwarf_Die *entry, size_t item, int depth)
{
    size_t const before = addresses->count;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start > 1)
            pak_intervals_add(addresses, start, end, item, depth);
    return addresses->count > before;
}

struct pak_scope_index *pak_scope_index_read(Dwarf *dwarf)
{
    struct pak_scope_index *const index = pak_allocate(1, sizeof *index);
    Dwarf_CU *cursor = NULL;
    Dwarf_Die entry;
    int end = 0;
    while (!(end = dwarf_get_units(dwarf, cursor, &cursor, NULL, NULL, &entry, NULL)))
        if (add_addresses(&index->addresses, &entry, index->unit_count, 0))
            PAK_APPEND(index->units, index->unit_count)->entry = entry;
    index->is_damaged = end < 0;
    pak_intervals_sort(&index->addresses);
    return index;
}

bool pak_scope_index_is_damaged(struct pak_scope_index const *index)
{
    return index->is_damaged;
}

static void read_functions(struct unit *unit, Dwarf_Die *parent, size_t caller, int depth)
{
    Dwarf_Die entry;
    for (int end = depth < PAK_MAX_SCOPES ? dwarf_child(parent, &entry) : 1; !end;
         end = dwarf_siblingof(&entry, &entry)) {
        int const tag = dwarf_tag(&entry);
        size_t inner = caller;
        if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
            add_addresses(&unit->addresses, &entry, unit->function_count, depth)) {
            inner = unit->function_count;
            *PAK_APPEND(unit->functions, unit->function_count) =
                (struct function){entry, tag == DW_TAG_subprogram ? NO_CALLER : caller};
        }
        read_functions(unit, &entry, inner, depth + 1);
    }
}

static void read_unit(struct unit *unit)
{
    /* With -gsplit-dwarf the functions are in a file of their own. */
    Dwarf_Die top;
    if (dwarf_cu_info(unit->entry.cu, NULL, NULL, NULL, &top, NULL, NULL, NULL) != 0 || !top.addr)
        top = unit->entry;
    read_functions(unit, &top, NO_CALLER, 0);
    pak_intervals_sort(&unit->addresses);
    unit->is_read = true;
}

bool pak_scopes_find(struct pak_scope_index *index, Dwarf_Addr address, struct pak_scopes *scopes)
{
    size_t number = 0;
    if (!pak_intervals_find(&index->addresses, address, &number))
        return false;
    struct unit *const unit = &index->units[number];
    if (!unit->is_read)
        read_unit(unit);
    size_t innermost = NO_CALLER;
    pak_intervals_find(&unit->addresses, address, &innermost);
    scopes->unit = unit->entry;
    scopes->count = 0;
    for (size_t at = innermost; at != NO_CALLER; at = unit->functions[at].caller)
        scopes->count++;
    for (size_t at = innermost, i = scopes->count; i-- > 0; at = unit->functions[at].caller)
        scopes->functions[i] = unit->functions[at].entry;
    return true;
}

void pak_scope_index_free(struct pak_scope_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->unit_count; i++) {
        pak_intervals_free(&index->units[i].addresses);
        free(index->units[i].functions);
    }
    pak_intervals_free(&index->addresses);
    free(index->units);
    free(index);
}
