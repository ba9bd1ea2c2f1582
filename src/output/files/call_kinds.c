#include "output/files/call_kinds.h"

#include "base/hash.h"

/* One measurement sees only a moment, which may lie in one rare long wait or miss it. So a sample
 * counts for about this many measurements. */
enum { SAMPLES_REMEMBERED = 16 };

struct pak_call_kind *pak_call_kinds_get(struct pak_call_kinds *kinds, struct pak_awaited key)
{
    size_t at = pak_hash_word((uintptr_t)key.name, (uint64_t)(uint16_t)key.put_idx << 8 | key.type);
    for (; kinds->slots[at %= PAK_COUNT_OF(kinds->slots)]; at++)
        if (pak_awaited_equals(kinds->items[kinds->slots[at] - 1].key, key))
            return &kinds->items[kinds->slots[at] - 1];
    if (kinds->count == PAK_MAX_CALL_KINDS)
        return NULL;
    kinds->items[kinds->count].key = key;
    kinds->slots[at] = (uint16_t)++kinds->count;
    return &kinds->items[kinds->count - 1];
}

static void fade(pak_ns_t *time)
{
    *time -= *time / SAMPLES_REMEMBERED;
}

void pak_call_kind_sample(struct pak_call_kind *kind, pak_ns_t time, struct pak_awaited on,
                          pak_ns_t waiting)
{
    if (!kind->has_new_sample) {
        kind->has_new_sample = true;
        fade(&kind->sampled_time);
        fade(&kind->sampled_waits.rest);
        for (size_t i = 0; i < kind->sampled_waits.count; i++)
            fade(&kind->sampled_waits.items[i].time);
    }
    kind->sampled_time += time;
    pak_waits_add(&kind->sampled_waits, on, waiting);
}

static void add_total(struct pak_call_kinds *kinds, struct pak_awaited key, pak_ticks_t ticks)
{
    struct pak_call_kind *const kind = pak_call_kinds_get(kinds, key);
    if (kind)
        kind->total += ticks;
}

void pak_call_kinds_add_totals(struct pak_call_kinds *kinds, struct pak_recorder *recorder,
                               struct pak_thread *thread)
{
    struct pak_mpi_totals *const mpi = PAK_ACQUIRE(thread->mpi);
    for (int id = 0; mpi && id < PAK_MAX_MPI_FUNCTIONS; id++) {
        pak_ticks_t const ticks = pak_site_table_sum(&mpi->sites, id).ticks;
        if (ticks > 0)
            add_total(kinds,
                      pak_call_kind_key(PAK_EVENT_TYPE_MPI, recorder->mpi->functions[id], -1),
                      ticks);
    }
    bool const has_coupler = PAK_GET(recorder->coupler) != NULL;
    for (struct pak_field *field = PAK_ACQUIRE(thread->fields.first); field;
         field = PAK_ACQUIRE(field->next)) {
        struct pak_label const *const label = &field->label;
        if (!pak_event_type_waits(label->type))
            continue;
        struct pak_field_totals const totals = pak_field_sample(field);
        add_total(kinds, pak_call_kind_key(label->type, label->name, label->put_idx),
                  totals.ticks - (has_coupler ? totals.local_ticks : 0));
    }
}

/* This uses integers, since it may run on a thread of the model's. */
static pak_ns_t share_of(pak_ns_t time, pak_ns_t part, pak_ns_t whole)
{
    return (pak_ns_t)((__int128_t)time * part / whole);
}

/* That call is long and often unseen, but waits on nothing that could be named. */
static bool starts_mpi(struct pak_name const *function)
{
    return strcmp(function->text, "MPI_Init") == 0 ||
           strcmp(function->text, "MPI_Init_thread") == 0;
}

static void divide(struct pak_call_kind const *kind, pak_ns_t time, struct pak_waits *waits)
{
    struct pak_waits const *const sample = &kind->sampled_waits;
    if (kind->sampled_time > 0) {
        waits->rest += share_of(time, sample->rest, kind->sampled_time);
        for (size_t i = 0; i < sample->count; i++)
            pak_waits_add(waits, sample->items[i].on,
                          share_of(time, sample->items[i].time, kind->sampled_time));
    } else if (kind->key.type != PAK_EVENT_TYPE_MPI) {
        pak_waits_add(waits, kind->key, time);
    } else if (!starts_mpi(kind->key.name)) {
        waits->rest += time;
    }
}

void pak_call_kinds_estimate(struct pak_call_kinds *kinds, pak_ns_t unseen, struct pak_waits *waits)
{
    uint64_t const slope = pak_clock_mean_slope();
    for (struct pak_call_kind *kind = kinds->items; kind < kinds->items + kinds->count; kind++) {
        if (unseen > 0 && !kind->polls && kind->total > kind->earlier_total) {
            pak_ns_t const time =
                pak_clock_scale(kind->total - kind->earlier_total, slope) - kind->seen;
            /* A call that ends while we look is missing from this total, and whole in the next. */
            if (time > 0)
                divide(kind, time < unseen ? time : unseen, waits);
        }
        kind->earlier_total = kind->total;
        kind->total = 0;
        kind->seen = 0;
        kind->has_new_sample = false;
    }
}
