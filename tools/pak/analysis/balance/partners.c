/* Finds the components at the other end of each field. */
#include "analysis/balance/stages.h"
#include "util/memory.h"
#include "util/sort.h"

static int by_name(void const *a, void const *b)
{
    return strcmp(*(char const *const *)a, *(char const *const *)b);
}

static void find_partners(struct summary_field *field, struct pak_couplings const *couplings)
{
    bool const puts =
        pak_is_putting_side(field->type, pak_types_used(couplings, field->component, field->name));
    struct pak_peers peers =
        pak_peers_find(couplings, (struct pak_endpoint){field->name, puts, field->component,
                                                        .put_idx = field->put_idx});
    char const **const names = pak_allocate(peers.count, sizeof *names);
    size_t count = 0;
    for (size_t i = 0; i < peers.count; i++)
        if (!peers.items[i].declared || peers.items[i].component[0])
            names[count++] = peers.items[i].component;
    field->partners = (struct summary_partners){names, PAK_SORT_UNIQUE(names, count, by_name)};
    pak_peers_free(&peers);
}

void summary_find_partners(struct pak_summary *summary, struct pak_couplings *couplings)
{
    /* The rows may show fields that the totals had no room for. */
    for (size_t i = 0; i < summary->field_count; i++) {
        struct summary_field const *const field = &summary->fields[i];
        if (pak_starts_transfer(field->type))
            pak_couplings_add_use(couplings, &(struct pak_field_use){field->component, field->name,
                                                                     field->grid, field->type,
                                                                     .put_idx = field->put_idx});
    }
    pak_couplings_seal(couplings);
    for (size_t i = 0; i < summary->field_count; i++)
        find_partners(&summary->fields[i], couplings);
}

static bool are_same(struct summary_partners const *a, struct summary_partners const *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (a->names[i] != b->names[i])
            return false;
    return a->count == b->count;
}

void summary_add_wait(struct summary_component *component, struct summary_partners const *partners,
                      double seconds)
{
    size_t at = 0;
    while (at < component->wait_count && !are_same(component->waits[at].partners, partners))
        at++;
    if (at == component->wait_count)
        (void)PAK_APPEND(component->waits, component->wait_count);
    struct summary_wait const wait = {partners, component->waits[at].seconds + seconds};
    for (; at > 0 && component->waits[at - 1].seconds < wait.seconds; at--)
        component->waits[at] = component->waits[at - 1];
    component->waits[at] = wait;
}
