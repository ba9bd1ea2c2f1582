/* Finds the components at the other end of each field. */
#include "analysis/balance/stages.h"
#include "util/memory.h"

static struct pak_field_use use_of(struct summary_field const *field)
{
    return (struct pak_field_use){field->component, field->name, field->grid, field->type,
                                  .put_idx = field->put_idx};
}

void summary_find_partners(struct pak_summary *summary, struct pak_couplings *couplings,
                           struct pak_pool *pool)
{
    /* The rows may show fields that the totals had no room for. */
    for (size_t i = 0; i < summary->field_count; i++) {
        struct pak_field_use const use = use_of(&summary->fields[i]);
        if (pak_starts_transfer(use.type))
            pak_couplings_add_use(couplings, &use);
    }
    pak_couplings_seal(couplings);
    for (size_t i = 0; i < summary->field_count; i++) {
        struct pak_field_use const use = use_of(&summary->fields[i]);
        summary->fields[i].partners = pak_partners_of_field(pool, couplings, &use);
    }
}

static void add_part(struct summary_wait *wait, struct summary_wait_part part)
{
    size_t at = 0;
    while (at < wait->part_count && wait->parts[at].field != part.field)
        at++;
    if (at == wait->part_count)
        PAK_APPEND(wait->parts, wait->part_count)->field = part.field;
    wait->parts[at].seconds += part.seconds;
    for (; at > 0 && wait->parts[at - 1].seconds < wait->parts[at].seconds; at--) {
        part = wait->parts[at];
        wait->parts[at] = wait->parts[at - 1];
        wait->parts[at - 1] = part;
    }
}

void summary_add_wait(struct summary_component *component, struct pak_partners const *partners,
                      struct summary_wait_part part)
{
    size_t at = 0;
    while (at < component->wait_count && component->waits[at].partners != partners)
        at++;
    if (at == component->wait_count)
        (void)PAK_APPEND(component->waits, component->wait_count);
    struct summary_wait wait = component->waits[at];
    wait.partners = partners;
    wait.seconds += part.seconds;
    add_part(&wait, part);
    for (; at > 0 && component->waits[at - 1].seconds < wait.seconds; at--)
        component->waits[at] = component->waits[at - 1];
    component->waits[at] = wait;
}
