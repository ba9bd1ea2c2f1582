#include "format/row.h"

#include "format/escape.h"
#include "format/mpi_text.h"
#include "format/number.h"
#include "record/component.h"

char const *const pak_column_names[PAK_COLUMN_COUNT] = {
    "rank",    "thread",   "id",     "component", "type",   "name", "grid",
    "put_idx", "datetime", "action", "depth",     "tstart", "tend", "duration"};

#define TYPE(word) [PAK_EVENT_TYPE_##word] = {#word, sizeof #word - 1}

static struct pak_short_word const types[PAK_ROW_TYPE_COUNT] = {
    TYPE(INIT), TYPE(DEF_COMP), TYPE(SYNC_DEF), TYPE(ENDDEF), TYPE(FINALIZE),
    TYPE(GET),  TYPE(AGET),     TYPE(PUT),      TYPE(REGION), TYPE(UPDATE),
    TYPE(WAIT), TYPE(MPI),      TYPE(MESSAGE),  TYPE(STEP)};

char const *pak_event_type_name(int type)
{
    return types[type].text;
}

PAK_INLINE char *end_cell(char *out)
{
    *out = ',';
    return out + 1;
}

char *pak_put_column_names(char *out, bool with_mpi)
{
    for (int column = 0; column < PAK_COLUMN_COUNT; column++)
        out = end_cell(pak_put_string(out, pak_column_names[column]));
    for (int column = 0; with_mpi && column < PAK_MPI_COLUMN_COUNT; column++)
        out = end_cell(pak_put_string(out, pak_mpi_column_names[column]));
    out[-1] = '\n';
    return out;
}

PAK_INLINE char *put_name(char *out, struct pak_name const *name)
{
    size_t const length = name->cell_length;
    if (PAK_LIKELY(length <= PAK_NAME_SLACK))
        memcpy(out, name->cell, PAK_NAME_SLACK);
    else
        memcpy(out, name->cell, length);
    return out + length;
}

PAK_INLINE char *put_component(char *out, struct pak_name const *own,
                               struct pak_name const *of_rank)
{
    struct pak_name const *const name = own->length > 0 ? own : of_rank;
    return name ? put_name(out, name) : pak_put_string(out, PAK_UNNAMED_COMPONENT);
}

/* Whether it starts with a digit and has only ASCII from '-' up, so needs no escaping.
 * Tests eight bytes at a time: a lower byte borrows, and a higher has its top bit set. */
PAK_INLINE bool is_plain_date(char const *text, size_t length)
{
    uint64_t const each_byte = UINT64_MAX / 0xFF;
    if (length < sizeof each_byte || length > PAK_NAME_SLACK || text[0] < '0' || text[0] > '9')
        return false;
    uint64_t flagged = 0;
    for (size_t i = 0; i < PAK_NAME_SLACK; i += sizeof flagged) {
        uint64_t word = 0;
        memcpy(&word, text + (i < length - sizeof word ? i : length - sizeof word), sizeof word);
        flagged |= (word - '-' * each_byte) | word;
    }
    return (flagged & 0x80 * each_byte) == 0;
}

PAK_INLINE char *put_date(char *out, struct pak_event const *event)
{
    if (!(event->core.flags & PAK_EVENT_HAS_DATE))
        return out;
    size_t length = 0;
    char const *const text = pak_date_text(&event->date, &length);
    if (PAK_UNLIKELY(!is_plain_date(text, length)))
        return pak_put_date_cell(out, text, length);
    memcpy(out, text, PAK_NAME_SLACK);
    return out + length;
}

/* The cells `grid` to `action`, which are all empty for timers and MPI calls. */
PAK_INLINE char *put_exchange_cells(char *out, struct pak_event const *event)
{
    struct pak_event_core const *const core = &event->core;
    if (core->put_idx < 0 && core->action < 0 && core->grid->cell_length == 0 &&
        !(core->flags & PAK_EVENT_HAS_DATE))
        return pak_put_string(out, ",,,,");
    out = end_cell(put_name(out, core->grid));
    out = end_cell(pak_put_optional(out, core->put_idx));
    out = end_cell(put_date(out, event));
    return end_cell(pak_put_optional(out, core->action));
}

PAK_INLINE char *put_cells_before_times(char *out, struct pak_row_context const *context,
                                        struct pak_event const *event)
{
    struct pak_event_core const *const core = &event->core;
    out = end_cell(pak_put_uint(out, (uint64_t)context->rank));
    out = end_cell(pak_put_uint(out, core->thread));
    out = end_cell(pak_put_uint(out, core->id));
    out = end_cell(put_component(out, core->component, context->component));
    out = end_cell(pak_put_short_word(out, &types[core->type]));
    out = end_cell(put_name(out, core->name));
    out = put_exchange_cells(out, event);
    return end_cell(pak_put_uint(out, core->depth));
}

PAK_INLINE pak_ns_t time_of(struct pak_row_context const *context, struct pak_event const *event,
                            pak_ticks_t ticks)
{
    return pak_event_time(event, ticks) - context->origin;
}

static PAK_NOINLINE char *put_new_time(char *out, struct pak_recent_time *recent, pak_ns_t time)
{
    char *const end = pak_put_seconds(out, time);
    if (time >= 0) {
        recent->end = (uint64_t)(time - time % PAK_MILLISECOND) + PAK_MILLISECOND;
        recent->length = (size_t)(end - out) - 6;
        memcpy(recent->text, out, sizeof recent->text);
    }
    return end;
}

PAK_INLINE char *put_time(char *out, struct pak_recent_time *recent, pak_ns_t time)
{
    uint64_t const rest = (uint64_t)time - recent->end + PAK_MILLISECOND;
    if (PAK_UNLIKELY(rest >= PAK_MILLISECOND || time < 0))
        return put_new_time(out, recent, time);
    memcpy(out, recent->text, sizeof recent->text);
    return pak_put_six_digits(out + recent->length, (uint32_t)rest);
}

char *pak_put_next_row(char *out, struct pak_row_context const *context,
                       struct pak_recent_time *recent, struct pak_event const *event)
{
    pak_ns_t const start = time_of(context, event, event->core.start);
    pak_ns_t const end = time_of(context, event, event->core.end);
    out = put_cells_before_times(out, context, event);
    out = end_cell(put_time(out, recent, start));
    out = end_cell(put_time(out, recent, end));
    out = pak_put_duration(out, end - start);
    if (context->with_mpi)
        out = pak_put_finished_mpi_cells(out, event, context->origin);
    *out++ = '\n';
    return out;
}

char *pak_put_finished_row(char *out, struct pak_row_context const *context,
                           struct pak_event const *event)
{
    return pak_put_next_row(out, context, &(struct pak_recent_time){0}, event);
}

char *pak_put_open_row(char *out, struct pak_row_context const *context,
                       struct pak_event const *event)
{
    out = put_cells_before_times(out, context, event);
    out = pak_put_seconds(out, time_of(context, event, event->core.start));
    out = pak_put_string(out, ",,");
    if (context->with_mpi)
        out = pak_put_open_mpi_cells(out, event, context->origin);
    return pak_put_string(out, "\n");
}

size_t pak_row_length(char const *rows, size_t length)
{
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        quoted ^= rows[i] == '"';
        if (rows[i] == '\n' && !quoted)
            return i + 1;
    }
    return 0;
}

char *pak_put_renamed_row(char *out, char const *row, size_t length,
                          struct pak_name const *component)
{
    static char const placeholder[] = PAK_UNNAMED_COMPONENT ",";
    size_t cell = 0; /* only numbers come before the component */
    for (int commas = 0; cell < length && commas < PAK_COLUMN_COMPONENT; cell++)
        commas += row[cell] == ',';
    size_t const after = cell + strlen(placeholder);
    if (!component || after > length || memcmp(row + cell, placeholder, after - cell) != 0)
        return pak_put_bytes(out, row, length);

    out = end_cell(put_name(pak_put_bytes(out, row, cell), component));
    return pak_put_bytes(out, row + after, length - after);
}
