#include "format/comments.h"

#include "format/comment_parts.h"
#include "format/row.h"

char const *const pak_state_names[PAK_STATE_COUNT] = {"running", "finished", "exited", "signal",
                                                      "aborted"};
char const *const pak_misuse_names[PAK_MISUSE_COUNT] = {"", "freed_request", "shared_request"};
char const *const pak_coupling_end_names[PAK_END_COUNT] = {"", "source", "target"};
char const *const pak_signal_source_names[PAK_SOURCE_COUNT] = {"kernel", "self", "other"};

char *pak_put_header(char *out, struct pak_header const *header)
{
    out = count_line(out, "format_version", PAK_FORMAT_VERSION);
    out = text_line(out, "run_id", header->run_id);
    out = count_line(out, "rank", header->place.rank);
    out = count_line(out, "size", header->place.size);
    out = count_line(out, "world_rank", header->place.world_rank);
    out = count_line(out, "world_size", header->place.world_size);
    out = text_line(out, "component", pak_component_text(&header->component));
    out = count_line(out, "component_rank", header->component.rank);
    out = count_line(out, "component_size", header->component.size);
    out = text_line(out, "host", header->host);
    out = count_line(out, "pid", header->pid);
    out = count_line(out, "pid_namespace", header->pid_namespace);
    out = text_line(out, "mode", header->mode);
    out = count_line(out, "stride", header->stride);
    out = time_line(out, "interval", header->interval);
    if (header->standstill > 0)
        out = time_line(out, "standstill", header->standstill);
    out = time_line(out, "origin", header->wall_origin);
    out = text_line(out, "clock", header->clock);
    out = time_line(out, "clock_offset", header->alignment.offset);
    out = header->alignment.uncertainty < 0
              ? text_line(out, "clock_uncertainty", "")
              : time_line(out, "clock_uncertainty", header->alignment.uncertainty);
    out = time_line(out, "clock_origin", header->clock_origin);
    if (header->is_preloaded)
        out = count_line(out, "preloaded", 1);
    return pak_put_column_names(out, header->is_preloaded);
}

char *pak_put_exit(char *out, int status, bool skipped_finalize)
{
    if (status >= 0)
        out = count_line(out, "exit_status", status);
    return skipped_finalize ? count_line(out, "finalized", 0) : out;
}

char *pak_put_status(char *out, struct pak_status const *status)
{
    out = end_line(pak_put_string(put_key(out, "state"), pak_state_names[status->state]));
    out = pak_put_exit(out, status->exit_status, status->skipped_finalize);
    if (status->mpi_error)
        out = text_line(out, "mpi_error", status->mpi_error);
    if (status->signal) {
        out = text_line(out, "signal", status->signal);
        out = text_line(out, "signal_source", pak_signal_source_names[status->signal_source]);
    }
    if (status->has_ended)
        out = time_line(out, "ended", status->ended);
    if (status->write_error != 0)
        out = count_line(out, "write_error", status->write_error);
    out = time_line(out, "updated", status->updated);
    out = count_line(out, "progress", (int64_t)status->progress);
    out = time_line(out, "unchanged_for", status->unchanged_for);
    return count_line(out, "dropped", (int64_t)status->dropped);
}

char *pak_put_newest_count(char *out, uint64_t rows, bool is_truncated)
{
    out = is_truncated ? pak_put_string(out, PAK_TRUNCATED_LINE) : out;
    return count_line(out, "newest_rows", (int64_t)rows);
}

static char const *furthest_setup(unsigned setups_begun)
{
    return setups_begun ? pak_event_type_name(31 - __builtin_clz(setups_begun)) : PAK_NO_SETUP;
}

static char *put_costs(char *out, struct pak_costs const *costs)
{
    out = time_part(put_key(out, "costs"), "timer", costs->timer);
    out = time_part(out, "event", costs->event);
    return end_parts(costs->writing > 0 ? time_part(out, "writing", costs->writing) : out);
}

char *pak_put_counts(char *out, struct pak_counts const *counts)
{
    out = time_line(out, "totals_updated", counts->updated);
    out = count_line(out, "rows", (int64_t)counts->rows);
    out = count_line(out, "filtered", (int64_t)counts->filtered);
    out = count_line(out, "refused", (int64_t)counts->refused);
    out = count_line(out, "untotalled", (int64_t)counts->untotalled);
    out = count_line(out, "ring_memory", (int64_t)counts->ring_memory);
    out = text_line(out, "furthest_setup", furthest_setup(counts->setups_begun));
    out = count_line(out, "catches_sigterm", counts->catches_sigterm);
    if (counts->coupler)
        out = text_line(out, "coupler", counts->coupler);
    if (counts->coupler && counts->coupler_site)
        out = end_line(pak_put_address(put_key(out, "coupler_site"), counts->coupler_site));
    if (counts->flush_time >= 0)
        out = time_line(out, "flush_time", counts->flush_time);
    if (counts->paused > 0)
        out = time_line(out, "paused", counts->paused);
    return counts->costs.event > 0 ? put_costs(out, &counts->costs) : out;
}

char *pak_put_timer_totals(char *out, uint64_t number, struct pak_timer_totals const *timer)
{
    struct pak_timer_figures const *const figures = &timer->figures;
    out = begin_parts(out, "timer", number);
    out = name_part(out, "name", timer->name);
    out = count_part(out, "parent", timer->parent);
    out = count_part(out, "thread", timer->thread);
    out = count_part(out, "calls", (int64_t)figures->calls);
    out = time_part(out, "inclusive", figures->inclusive);
    out = time_part(out, "exclusive", figures->exclusive);
    out = count_part(out, "running", figures->running);
    if (timer->has_mpi)
        out = time_part(out, "mpi", figures->mpi);
    if (figures->exchanges > 0)
        out = time_part(out, "exchanges", figures->exchanges);
    if (figures->extremes.exist) {
        out = time_part(out, "shortest", figures->extremes.shortest);
        out = time_part(out, "longest", figures->extremes.longest);
    }
    return end_parts(out);
}

static char *date_part(char *out, char const *part, union pak_date const *date)
{
    size_t length = 0;
    char const *const text = pak_date_text(date, &length);
    return text_part(out, part, text, length);
}

char *pak_put_field_totals(char *out, uint64_t number, struct pak_label const *label,
                           struct pak_field_totals const *totals, uint64_t slope, bool has_coupler)
{
    out = begin_parts(out, "field", number);
    out = word_part(out, "type", pak_event_type_name(label->type));
    out = name_part(out, "name", label->name);
    out = name_part(out, "component", label->component);
    out = name_part(out, "grid", label->grid);
    out = count_part(out, "put_idx", label->put_idx);
    out = count_part(out, "calls", (int64_t)totals->calls);
    out = count_part(out, "transfers", (int64_t)totals->transfers);
    out = time_part(out, "seconds", pak_clock_scale(totals->ticks, slope));
    out = time_part(out, "longest", pak_clock_scale(totals->longest, slope));
    out = date_part(out, "date", &totals->last_date);
    if (has_coupler)
        out = time_part(out, "local_seconds", pak_clock_scale(totals->local_ticks, slope));
    /* A line has no room for two overlong dates. */
    if (has_coupler && totals->last_local_call == totals->calls &&
        totals->last_local_date.copied.length != PAK_DATE_INTERNED)
        out = date_part(out, "reached", &totals->last_local_date);
    return end_parts(out);
}

char *pak_put_thread_totals(char *out, uint64_t number, struct pak_thread_totals const *thread)
{
    out = count_part(begin_parts(out, "thread", number), "thread", thread->thread);
    out = count_part(out, "tid", thread->tid);
    out = time_part(out, "last_event", thread->last_event);
    if (thread->times.elapsed > 0) {
        out = time_part(out, "seconds", thread->times.elapsed);
        out = time_part(out, "asleep", thread->times.asleep);
        out = time_part(out, "cpu", thread->times.cpu);
        out = time_part(out, "mpi_cpu", thread->times.mpi_cpu);
        out = count_part(out, "mpi_calls", (int64_t)thread->times.mpi_calls);
    }
    if (thread->misuse != PAK_MISUSE_NONE)
        out = word_part(out, "misuse", pak_misuse_names[thread->misuse]);
    return end_parts(out);
}

char *pak_put_own_collectives(char *out, struct pak_own_collectives *own, pak_ns_t origin)
{
    char const *const call = PAK_ACQUIRE(own->call);
    pak_ns_t const changed = PAK_GET(own->changed);
    out = count_part(put_key(out, "group"), "id", (int64_t)(PAK_GET(own->group) >> 16));
    out = count_part(out, "size", PAK_GET(own->group_size));
    out = count_part(out, "reports", (int64_t)PAK_GET(own->reports));
    if (changed != 0)
        out = time_part(out, "time", changed - origin);
    if (call)
        out = count_part(word_part(out, "call", call), "tid", PAK_GET(own->tid));
    return end_parts(out);
}

char *pak_put_mpi_span(char *out, struct pak_mpi_record *record, pak_ns_t origin)
{
    pak_ns_t const start = PAK_GET(record->init_ended);
    pak_ns_t const end = PAK_GET(record->finalize_began);
    out = start ? time_line(out, "init_ended", start - origin) : out;
    return end ? time_line(out, "finalize_began", end - origin) : out;
}

/* The line keeps its length, so a rule's first match changes one byte. */
char *pak_put_filter(char *out, struct pak_filter const *filter)
{
    size_t const count = filter->count < PAK_RULES_IN_FILES ? filter->count : PAK_RULES_IN_FILES;
    out = count_part(word_part(put_key(out, "filter"), "file", filter->path), "id", filter->id);
    out = begin_part(count_part(out, "rules", (int64_t)filter->count), "matched");
    for (size_t first = 0; first < count; first += 4) {
        unsigned bits = 0;
        for (size_t i = 0; i < 4 && first + i < count; i++)
            bits |= (unsigned)PAK_GET(filter->rules[first + i].has_matched) << i;
        out = pak_put_hex(out, bits, 1);
    }
    return end_line(out);
}

char *pak_put_coupling(char *out, uint64_t number, struct pak_coupling const *coupling)
{
    out = begin_parts(out, "coupling", number);
    out = name_part(out, "source_component", coupling->source_component);
    out = name_part(out, "source_field", coupling->source_field);
    out = count_part(out, "put_idx", coupling->put_idx);
    out = name_part(out, "target_component", coupling->target_component);
    out = name_part(out, "target_field", coupling->target_field);
    if (coupling->end == PAK_END_NONE)
        return end_parts(out);
    out = word_part(out, "end", pak_coupling_end_names[coupling->end]);
    out = count_part(out, "entry", coupling->entry);
    out = name_part(out, "period", coupling->period);
    out = name_part(out, "source_lag", coupling->source_lag);
    return end_parts(name_part(out, "target_lag", coupling->target_lag));
}

char *pak_put_clock_check(char *out, uint64_t number, struct pak_clock_reading const *check)
{
    out = time_part(begin_parts(out, "clock_check", number), "time", check->time);
    out = time_part(out, "ahead", check->value);
    return end_parts(time_part(out, "uncertainty", check->uncertainty));
}

char *pak_put_wall_clock(char *out, uint64_t number, struct pak_clock_reading const *anchor)
{
    out = time_part(begin_parts(out, "wall_clock", number), "time", anchor->time);
    return end_parts(time_part(out, "unix", anchor->value));
}

char *pak_put_checksum(char *out, char const *key, uint64_t checksum)
{
    return pak_put_hex(put_key(out, key), checksum, 16);
}
