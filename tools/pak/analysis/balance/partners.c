/* Who is at the other end of each field. */
#include "analysis/balance/stages.h"
#include "util/memory.h"
#include "util/sort.h"
#include "util/text.h"

static int by_ends(void const *first, void const *second)
{
    struct pak_read_coupling const *const a = first;
    struct pak_read_coupling const *const b = second;
    int order = strcmp(a->source_field, b->source_field);
    order = order ? order : strcmp(a->source_component, b->source_component);
    order = order ? order : strcmp(a->target_field, b->target_field);
    order = order ? order : strcmp(a->target_component, b->target_component);
    return order ? order : PAK_ORDER(a->put_idx, b->put_idx);
}

/* Every rank may declare them all, so a repeat must be cheap. */
void summary_add_couplings(struct summary_couplings *couplings,
                           struct pak_read_totals const *totals)
{
    size_t const known = couplings->count;
    for (size_t i = 0; i < totals->coupling_count; i++)
        if (known == 0 ||
            !bsearch(&totals->couplings[i], couplings->all, known, sizeof *couplings->all, by_ends))
            *PAK_APPEND(couplings->all, couplings->count) = totals->couplings[i];
    if (couplings->count > known)
        PAK_SORT(couplings->all, couplings->count, by_ends);
}

static void add_partner(struct summary_partners *partners, char const *name)
{
    for (size_t i = 0; i < partners->count; i++)
        if (partners->names[i] == name)
            return;
    *PAK_APPEND(partners->names, partners->count) = name;
}

static bool is_get(struct summary_field const *field)
{
    return field->type == PAK_EVENT_TYPE_GET || field->type == PAK_EVENT_TYPE_AGET;
}

/* A WAIT is for a get, unless the component only puts that field. */
static bool sends(struct pak_summary const *summary, struct summary_field const *field)
{
    if (field->type == PAK_EVENT_TYPE_PUT || is_get(field))
        return !is_get(field);
    bool puts = false;
    for (size_t i = 0; i < summary->field_count; i++) {
        struct summary_field const *const other = &summary->fields[i];
        if (other->name != field->name || other->component != field->component)
            continue;
        if (is_get(other))
            return false;
        puts |= other->type == PAK_EVENT_TYPE_PUT;
    }
    return puts;
}

/* The other end, or NULL if the coupling is not this field's. */
static char const *other_end(struct pak_read_coupling const *coupling,
                             struct summary_field const *field, bool is_source)
{
    if (!is_source)
        return coupling->target_component == field->component &&
                       coupling->target_field == field->name
                   ? coupling->source_component
                   : NULL;
    bool const serves =
        coupling->put_idx < 0 || field->put_idx < 0 || coupling->put_idx == field->put_idx;
    return serves && coupling->source_component == field->component &&
                   coupling->source_field == field->name
               ? coupling->target_component
               : NULL;
}

static bool has_declared_source(struct summary_couplings const *couplings,
                                struct summary_field const *get)
{
    for (size_t i = 0; i < couplings->count; i++)
        if (other_end(&couplings->all[i], get, false))
            return true;
    return false;
}

/* A component is its own partner only if no other one fits. */
static void match_by_name(struct pak_summary const *summary,
                          struct summary_couplings const *couplings, struct summary_field *field,
                          bool is_source)
{
    bool fits_itself = false;
    for (size_t i = 0; i < summary->field_count; i++) {
        struct summary_field const *const other = &summary->fields[i];
        if (other->name != field->name ||
            (is_source ? !is_get(other) || has_declared_source(couplings, other)
                       : other->type != PAK_EVENT_TYPE_PUT))
            continue;
        if (other->component == field->component)
            fits_itself = true;
        else
            add_partner(&field->partners, other->component);
    }
    if (fits_itself && field->partners.count == 0)
        add_partner(&field->partners, field->component);
}

static int by_name(void const *a, void const *b)
{
    return strcmp(*(char const *const *)a, *(char const *const *)b);
}

void summary_find_partners(struct pak_summary *summary, struct summary_couplings const *couplings)
{
    for (size_t i = 0; i < summary->field_count; i++) {
        struct summary_field *const field = &summary->fields[i];
        bool const is_source = sends(summary, field);
        for (size_t j = 0; j < couplings->count; j++) {
            char const *const partner = other_end(&couplings->all[j], field, is_source);
            if (partner)
                add_partner(&field->partners, partner);
        }
        /* A put without an index may serve undeclared targets as well. */
        if (field->partners.count == 0 || (is_source && field->put_idx < 0))
            match_by_name(summary, couplings, field, is_source);
        PAK_SORT(field->partners.names, field->partners.count, by_name);
    }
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

char *summary_partner_names(struct summary_partners const *partners)
{
    char *names = pak_format("%s", partners->count ? partners->names[0] : "an unknown component");
    for (size_t i = 1; i < partners->count; i++)
        pak_append(&names, "%s%s", i + 1 < partners->count ? ", " : " and ", partners->names[i]);

    return names;
}
