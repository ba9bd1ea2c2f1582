#include "model/declarations.h"

#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

static bool is_from(struct pak_read_coupling const *coupling, enum pak_coupling_end end)
{
    return strcmp(coupling->end, pak_coupling_end_names[end]) == 0;
}

void pak_declared_add(struct pak_declared *declared, struct pak_snapshot const *snapshot)
{
    for (size_t i = 0; i < snapshot->comments.totals.coupling_count; i++) {
        struct pak_read_coupling own = snapshot->comments.totals.couplings[i];
        if (is_from(&own, PAK_END_SOURCE))
            own.source_component = pak_component_of(snapshot, own.source_component);
        if (is_from(&own, PAK_END_TARGET))
            own.target_component = pak_component_of(snapshot, own.target_component);
        struct pak_key const key = {
            {own.source_field, own.source_component, own.target_field, own.target_component},
            {own.put_idx, own.entry, is_from(&own, PAK_END_TARGET)}};
        size_t number = 0;
        if (pak_number(&declared->keys, &key, &number))
            *PAK_APPEND(declared->items, declared->count) = own;
    }
}

PAK_DEFINE_ORDER(by_coupling, pak_read_coupling,
                 PAK_BY(entry) || PAK_BY_TEXT(source_field) || PAK_BY_TEXT(target_field))

PAK_DEFINE_ORDER(by_end, pak_read_coupling, PAK_BY_ORDER(by_coupling(a, b)) || PAK_BY_TEXT(end))

/* Separate instances of a coupler, as in an ensemble, may have the same entry and fields. So an
 * end that names its far component is joined to that alone, unless --component has renamed it. */
static void join_ends(struct pak_declared *declared, struct pak_read_coupling const *ends,
                      size_t sources, size_t count)
{
    struct {
        bool has_named_end, is_joined;
    } *const states = pak_allocate(count, sizeof *states);
    for (size_t from = 0; from < sources; from++)
        for (size_t to = sources; to < count; to++) {
            states[from].has_named_end |= ends[from].target_component == ends[to].target_component;
            states[to].has_named_end |= ends[from].source_component == ends[to].source_component;
        }
    for (size_t from = 0; from < sources; from++)
        for (size_t to = sources; to < count; to++) {
            if ((states[from].has_named_end &&
                 ends[from].target_component != ends[to].target_component) ||
                (states[to].has_named_end &&
                 ends[from].source_component != ends[to].source_component))
                continue;
            states[from].is_joined = states[to].is_joined = true;
            struct pak_read_coupling *const both = PAK_APPEND(declared->items, declared->count);
            *both = ends[from];
            both->target_component = ends[to].target_component;
        }
    for (size_t i = 0; i < count; i++)
        if (!states[i].is_joined)
            *PAK_APPEND(declared->items, declared->count) = ends[i];
    free(states);
}

void pak_declared_seal(struct pak_declared *declared)
{
    struct pak_read_coupling *const all = declared->items;
    size_t const count = declared->count;
    PAK_SORT(all, count, by_end);
    declared->items = NULL;
    declared->count = 0;
    /* Of one coupling the sources come first, and then the targets. */
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t targets = first;
        while (targets < count && by_coupling(&all[first], &all[targets]) == 0 &&
               is_from(&all[targets], PAK_END_SOURCE))
            targets++;
        for (end = targets; end < count && by_coupling(&all[first], &all[end]) == 0 &&
                            is_from(&all[end], PAK_END_TARGET);)
            end++;
        end += end == first;
        join_ends(declared, all + first, targets - first, end - first);
    }
    free(all);
}

void pak_declared_free(struct pak_declared *declared)
{
    pak_numbering_free(&declared->keys);
    free(declared->items);
}
