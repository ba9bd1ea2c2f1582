#include "format/step_text.h"

#include "format/comment_parts.h"
#include "format/row.h"

char *pak_put_step_header(char *out, char const *run_id, struct pak_place const *place,
                          char const *component, bool is_merged)
{
    out = count_line(out, "format_version", PAK_FORMAT_VERSION);
    out = text_line(out, "run_id", run_id);
    out = count_line(out, "rank", place->rank);
    out = count_line(out, "world_rank", place->world_rank);
    out = text_line(out, "component", component);
    out = is_merged ? text_line(out, "merged", "max_bytes") : out;
    out = pak_put_string(out, "step,datetime,tstart,tend,timer,calls,inclusive,exclusive");
    return end_line(is_merged ? pak_put_string(out, ",step_count,first_step,longest_step") : out);
}

static char *end_row(char *out, struct pak_step_row const *row)
{
    if (row->step_count == 0)
        return end_line(out);
    out = pak_put_string(pak_put_uint(pak_put_string(out, ","), row->step_count), ",");
    if (row->timer)
        return pak_put_string(out, ",\n");
    out = pak_put_string(pak_put_uint(out, row->first_step), ",");
    return end_line(pak_put_seconds(out, row->longest_step));
}

char *pak_put_step_row(char *out, struct pak_step_row const *row)
{
    out = pak_put_string(pak_put_uint(out, row->step), ",");
    out = pak_put_string(pak_put_date_cell(out, row->datetime, strlen(row->datetime)), ",");
    out = pak_put_string(pak_put_seconds(out, row->tstart), ",");
    out = pak_put_string(pak_put_seconds(out, row->tend), ",");
    if (!row->timer) {
        out = pak_put_seconds(pak_put_string(out, ",,"), row->inclusive);
        return end_row(pak_put_string(out, ","), row);
    }
    out = pak_put_string(pak_put_bytes(out, row->timer->cell, row->timer->cell_length), ",");
    out = pak_put_string(pak_put_uint(out, row->calls), ",");
    out = pak_put_string(pak_put_seconds(out, row->inclusive), ",");
    return end_row(pak_put_seconds(out, row->exclusive), row);
}

char *pak_put_step_summary(char *out, struct pak_step_summary const *steps, pak_ns_t origin)
{
    struct pak_model_time const *const time = &steps->model_time;
    out = count_part(put_key(out, "steps"), "count", (int64_t)steps->count);
    out = count_part(out, "cores", steps->cores);
    out = time_part(out, "last", steps->last - origin);
    if (time->calendar < 0)
        return end_parts(out);
    out = time_part(out, "wall_seconds", steps->wall_time);
    out = count_part(out, "model_days", time->span.days);
    out = time_part(out, "model_seconds", time->span.rest);
    out = word_part(out, "calendar", pak_calendar_names[time->calendar]);
    return end_parts(count_part(out, "calendar_assumed", time->is_assumed));
}

char *pak_put_metadata(char *out, uint64_t number, struct pak_name const *key, char const *value)
{
    out = name_part(begin_parts(out, "metadata", number), "key", key);
    return end_parts(word_part(out, "value", value));
}
