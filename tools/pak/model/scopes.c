#include "model/scopes.h"

#include "util/intervals.h"
#include "util/memory.h"
#include "util/sort.h"
#include "util/text.h"

#include <dwarf.h>
#include <stdlib.h>

#define NONE SIZE_MAX

/* Damaged entries may refer to each other in a circle. */
enum { MOST_REFERENCES = 32 };

struct function {
    Dwarf_Die entry;
    size_t caller; /* the function that it was inlined into */
};

/* A module, namespace, class or function. */
struct declaration {
    Dwarf_Die entry;
    size_t outer; /* the declaration that holds it */
};

struct pak_unit {
    Dwarf_Die entry;
    bool is_read;
    struct function *functions;
    size_t function_count;
    struct declaration *declarations; /* in the order of the file */
    size_t declaration_count;
    struct pak_intervals addresses;
};

struct pak_scope_index {
    struct pak_unit *units;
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

static bool is_class(int tag)
{
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static void read_functions(struct pak_unit *unit, Dwarf_Die *parent, size_t caller, size_t outer,
                           int depth)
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
                (struct function){entry, tag == DW_TAG_subprogram ? NONE : caller};
        }
        bool const declares = tag == DW_TAG_subprogram || tag == DW_TAG_module ||
                              tag == DW_TAG_namespace || is_class(tag);
        if (declares)
            *PAK_APPEND(unit->declarations, unit->declaration_count) =
                (struct declaration){entry, outer};
        read_functions(unit, &entry, inner, declares ? unit->declaration_count - 1 : outer,
                       depth + 1);
    }
}

static void read_unit(struct pak_unit *unit)
{
    /* With -gsplit-dwarf the functions are in a file of their own. */
    Dwarf_Die top;
    if (dwarf_cu_info(unit->entry.cu, NULL, NULL, NULL, &top, NULL, NULL, NULL) != 0 || !top.addr)
        top = unit->entry;
    read_functions(unit, &top, NONE, NONE, 0);
    pak_intervals_sort(&unit->addresses);
    unit->is_read = true;
}

bool pak_scopes_find(struct pak_scope_index *index, Dwarf_Addr address, struct pak_scopes *scopes)
{
    size_t number = 0;
    if (!pak_intervals_find(&index->addresses, address, &number))
        return false;
    struct pak_unit *const unit = &index->units[number];
    if (!unit->is_read)
        read_unit(unit);
    size_t innermost = NONE;
    pak_intervals_find(&unit->addresses, address, &innermost);
    scopes->unit = unit->entry;
    scopes->contents = unit;
    scopes->count = 0;
    for (size_t at = innermost; at != NONE; at = unit->functions[at].caller)
        scopes->count++;
    for (size_t at = innermost, i = scopes->count; i-- > 0; at = unit->functions[at].caller)
        scopes->functions[i] = unit->functions[at].entry;
    return true;
}

PAK_DEFINE_ORDER(by_place, declaration,
                 PAK_BY_ORDER(PAK_ORDER((uintptr_t)a->entry.addr, (uintptr_t)b->entry.addr)))

/* Finds where the entry was first declared. False if that is at the top, or in another unit. */
static bool find_outer(struct pak_unit const *unit, Dwarf_Die entry, Dwarf_Die *outer)
{
    Dwarf_Attribute link;
    for (int i = 0; i < MOST_REFERENCES; i++)
        if (!(dwarf_attr(&entry, DW_AT_abstract_origin, &link) ||
              dwarf_attr(&entry, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &entry))
            break;
    struct declaration const *const found =
        PAK_FIND(unit->declarations, unit->declaration_count, &(struct declaration){.entry = entry},
                 by_place);
    if (found && found->outer != NONE)
        *outer = unit->declarations[found->outer].entry;
    return found && found->outer != NONE;
}

/* Spelt as a demangler would. A class without a name has functions only if it is a lambda's. */
static char const *outer_name(Dwarf_Die *outer)
{
    char const *const name = dwarf_diename(outer);
    if (is_class(dwarf_tag(outer)) && (!name || pak_starts_with(name, "._anon")))
        return "{lambda}";
    return name ? name : "(anonymous namespace)";
}

char *pak_scopes_qualified_name(struct pak_scopes const *scopes, Dwarf_Die *function)
{
    char const *const own = dwarf_diename(function);
    Dwarf_Die outer;
    /* A contained procedure goes by its own name, as its symbol does. */
    if (!own || !find_outer(scopes->contents, *function, &outer) ||
        dwarf_tag(&outer) == DW_TAG_subprogram)
        return NULL;
    char *name = pak_format("%s", own);
    int count = 0;
    do {
        char *const inner = name;
        name = pak_format("%s::%s", outer_name(&outer), inner);
        free(inner);
    } while (++count < MOST_REFERENCES && find_outer(scopes->contents, outer, &outer));
    return name;
}

void pak_scope_index_free(struct pak_scope_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->unit_count; i++) {
        pak_intervals_free(&index->units[i].addresses);
        free(index->units[i].functions);
        free(index->units[i].declarations);
    }
    pak_intervals_free(&index->addresses);
    free(index->units);
    free(index);
}
