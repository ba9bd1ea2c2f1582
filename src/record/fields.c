#include "record/fields.h"

#include "base/hash.h"
#include "base/memory.h"

static bool labels_equal(struct pak_label const *a, struct pak_label const *b)
{
    return a->name == b->name && a->component == b->component && a->grid == b->grid &&
           a->type == b->type && a->put_idx == b->put_idx;
}

struct pak_field *pak_fields_get(struct pak_fields *fields, struct pak_label label)
{
    /* A caller who passes a counter as put_idx must not use up the table. */
    if (label.put_idx < 0 || label.put_idx > PAK_MAX_FIELD_TARGET)
        label.put_idx = -1;
    uint64_t const hash =
        pak_hash_word((uint64_t)label.name->hash << 32 | label.grid->hash,
                      (uint64_t)label.put_idx * PAK_EVENT_TYPE_COUNT + label.type);
    struct pak_field **const bucket = &fields->buckets[hash % PAK_FIELD_BUCKETS];
    for (struct pak_field *field = *bucket; field; field = field->next_in_bucket)
        if (labels_equal(&field->label, &label))
            return field;

    struct pak_field *const field =
        fields->count < PAK_MAX_FIELDS ? pak_allocate_zeroed(1, sizeof *field) : NULL;
    if (!field)
        return NULL;
    field->label = label;
    field->next_in_bucket = *bucket;
    *bucket = field;
    PAK_PUBLISH(*(fields->last ? &fields->last->next : &fields->first), field);
    fields->last = field;
    fields->count++;
    return field;
}

void pak_fields_destroy(struct pak_fields *fields)
{
    struct pak_field *field = PAK_GET(fields->first);
    while (field) {
        struct pak_field *const next = PAK_GET(field->next);
        pak_free(field);
        field = next;
    }
}

struct pak_field_totals pak_field_sample(struct pak_field *field)
{
    struct pak_field_totals totals;
    if (!pak_sequence_read(&field->version, &totals, &field->totals, sizeof totals))
        totals.last_date.copied.length = totals.last_local_date.copied.length = 0;
    return totals;
}
