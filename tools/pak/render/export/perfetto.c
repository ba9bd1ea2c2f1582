/* Trace Event JSON, an event to a line. It is streamed, so cJSON only quotes the texts. */
#include "render/export/formats.h"

#include "analysis/timeline/timeline.h"
#include "format/row.h"
#include "render/json.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

struct writer {
    FILE *out;
    struct timeline_sources const *sources;
    struct timeline_source const *source;
    char const *separator;
    struct pak_numbering texts;
    char **quoted; /* by the number of the text */
    size_t quoted_count;
    struct pak_numbering tracks; /* of the current source */
    size_t first_tid;            /* of that source; a tid must be unique, and not a pid */
};

static char const *quote_pooled(struct writer *writer, char const *text)
{
    size_t number = 0;
    if (pak_number(&writer->texts, &(struct pak_key){.texts = {text}}, &number))
        *PAK_APPEND(writer->quoted, writer->quoted_count) = json_quote(text);
    return writer->quoted[number];
}

static void begin_event(struct writer *writer, char phase, char const *quoted_name, size_t tid)
{
    fprintf(writer->out, "%s{\"ph\":\"%c\",\"name\":%s,\"pid\":%d,\"tid\":%zu", writer->separator,
            phase, quoted_name, writer->source->rank, tid);
    writer->separator = ",\n";
}

static void put_microseconds(struct writer const *writer, char const *key, pak_ns_t time)
{
    fprintf(writer->out, ",\"%s\":%" PRId64 ".%03d", key, time / 1000, (int)(time % 1000));
}

/* Frees the name. */
static void write_label(struct writer *writer, bool of_process, size_t tid, char *name,
                        int64_t position)
{
    char *const quoted = json_quote(name);
    begin_event(writer, 'M', of_process ? "\"process_name\"" : "\"thread_name\"", tid);
    fprintf(writer->out, ",\"args\":{\"name\":%s}}", quoted);
    begin_event(writer, 'M', of_process ? "\"process_sort_index\"" : "\"thread_sort_index\"", tid);
    fprintf(writer->out, ",\"args\":{\"sort_index\":%" PRId64 "}}", position);
    free(quoted);
    free(name);
}

static size_t track_of(struct writer *writer, int64_t thread, size_t lane, bool of_requests)
{
    size_t number = 0;
    bool const is_new =
        pak_number(&writer->tracks,
                   &(struct pak_key){.numbers = {thread, (int64_t)lane, of_requests}}, &number);
    size_t const tid = writer->first_tid + number;
    if (is_new)
        write_label(writer, false, tid,
                    timeline_track_name(writer->source, thread, lane, of_requests), (int64_t)tid);
    return tid;
}

static void put_text(struct writer *writer, char const *key, struct pak_text text)
{
    if (text.length > 0)
        fprintf(writer->out, ",\"%s\":%s", key, quote_pooled(writer, text.text));
}

static void put_number(struct writer const *writer, char const *key, int64_t number)
{
    if (number == PAK_WILDCARD)
        fprintf(writer->out, ",\"%s\":\"" PAK_WILDCARD_CELL "\"", key);
    else if (number >= 0)
        fprintf(writer->out, ",\"%s\":%" PRId64, key, number);
}

static void put_details(struct writer *writer, struct pak_row const *row)
{
    if (row->component.text != writer->source->snapshot->comments.header.component)
        put_text(writer, "component", row->component);
    put_text(writer, "grid", row->grid);
    put_text(writer, "datetime", row->datetime);
    put_number(writer, "put_idx", row->put_idx);
    put_number(writer, "action", row->action);
    if (row->role > PAK_ROLE_NONE)
        fprintf(writer->out, ",\"role\":\"%s\"", pak_role_names[row->role]);
    put_number(writer, "peer", row->peer);
    put_number(writer, "tag", row->tag);
    put_number(writer, "comm", row->comm);
    put_number(writer, "seq", row->seq);
    put_number(writer, "bytes", row->bytes);
    put_number(writer, "polls", row->polls);
}

static char const *quote_title(struct writer *writer, struct pak_row const *row, bool is_unfinished)
{
    size_t number = 0;
    if (pak_number(&writer->texts,
                   &(struct pak_key){{row->name.text}, {row->type + 1, is_unfinished}}, &number)) {
        char *const title = timeline_title(row);
        char *const text = pak_format("%s%s", title, is_unfinished ? " (unfinished)" : "");
        *PAK_APPEND(writer->quoted, writer->quoted_count) = json_quote(text);
        free(text);
        free(title);
    }
    return writer->quoted[number];
}

/* Returns its tid. */
static size_t write_span(struct writer *writer, struct timeline_placed const *placed,
                         bool is_request)
{
    struct pak_row const *const row = &placed->slice.row;
    struct timeline_span const *const span = is_request ? &placed->request : &placed->call;
    bool const is_unfinished = placed->slice.is_unfinished && is_request == pak_row_is_request(row);
    bool const is_mark = row->type == PAK_EVENT_TYPE_STEP;
    size_t const tid = track_of(writer, row->thread, span->lane, is_request);
    begin_event(writer, is_mark ? 'i' : 'X', quote_title(writer, row, is_unfinished), tid);
    put_microseconds(writer, "ts", span->start + writer->sources->shift);
    if (is_mark)
        fputs(",\"s\":\"t\"", writer->out);
    else
        put_microseconds(writer, "dur", span->end - span->start);
    fprintf(writer->out, ",\"cat\":\"%s\",\"args\":{\"id\":%" PRId64,
            is_request ? "REQUEST" : pak_event_type_name((int)row->type), row->id);
    put_details(writer, row);
    fprintf(writer->out, "%s%s}}", is_unfinished ? ",\"unfinished\":true" : "",
            span->is_cut ? ",\"cut\":true" : "");
    return tid;
}

/* Perfetto joins whole slices, and from version 52 on points from the one that starts first. A
 * receive mostly starts before its send, so the arrow ends at a slice of its own within that. */
static void write_arrival(struct writer *writer, pak_ns_t time, bool is_instant, size_t tid)
{
    begin_event(writer, 'X', "\"arrival\"", tid);
    put_microseconds(writer, "ts", time + writer->sources->shift);
    put_microseconds(writer, "dur", !is_instant);
    fputs(",\"cat\":\"ARRIVAL\",\"args\":{}}", writer->out);
}

static void write_flow(struct writer *writer, struct timeline_link const *link, size_t tid)
{
    char const *const kind = link->kind == TIMELINE_FIELD ? "\"field\"" : "\"message\"";
    pak_ns_t const time = link->is_arrival ? timeline_arrival_time(&link->end) : link->end.start;
    if (link->is_arrival)
        write_arrival(writer, time, time == link->end.done, tid);
    begin_event(writer, link->is_arrival ? 'f' : 's', kind, tid);
    put_microseconds(writer, "ts", time + writer->sources->shift);
    fprintf(writer->out, ",\"cat\":%s,\"id\":%" PRIu64 "%s}", kind, link->number,
            link->is_arrival ? ",\"bp\":\"e\"" : "");
}

static void write_slice(void *context, struct timeline_placed const *placed)
{
    struct writer *const writer = context;
    size_t const call = placed->call.is_shown ? write_span(writer, placed, false) : 0;
    size_t const request = placed->request.is_shown ? write_span(writer, placed, true) : 0;
    for (size_t i = 0; i < placed->link_count; i++)
        write_flow(writer, &placed->links[i], request ? request : call);
}

static void write_head(struct timeline_links const *links, FILE *out)
{
    struct timeline_causality const *const causality = &links->causality;
    char *const run_id = json_quote(links->sources->selection->run->id);
    fprintf(out,
            "{\"displayTimeUnit\":\"ns\",\n\"otherData\":{\"run_id\":%s,\"time_shift_ns\":%" PRId64
            ",\"clock_uncertainty_ns\":%" PRId64 ",\"clock_estimate_ns\":%" PRId64
            ",\"early_receives\":%" PRIu64 "},\n\"traceEvents\":[\n",
            run_id, links->sources->shift, timeline_uncertainty(causality), causality->estimate,
            causality->early_count);
    free(run_id);
}

/* chrome://tracing shows the label beside the name of the process. Perfetto reads neither that
 * nor otherData, so it gets an instant. */
static void write_uncertainty(struct writer *writer, struct timeline_causality const *causality)
{
    char *const text = export_uncertainty_text(causality);
    char *const quoted = json_quote(text);
    begin_event(writer, 'M', "\"process_labels\"", writer->first_tid);
    fprintf(writer->out, ",\"args\":{\"labels\":%s}}", quoted);
    begin_event(writer, 'i', quoted, writer->first_tid);
    put_microseconds(writer, "ts", writer->sources->first + writer->sources->shift);
    fputs(",\"s\":\"p\",\"cat\":\"CLOCKS\"}", writer->out);
    free(quoted);
    free(text);
}

static void write_json(struct timeline_links *links, struct export_destination const *destination)
{
    struct timeline_sources const *const sources = links->sources;

    struct writer writer = {.out = destination->out, .sources = sources, .separator = ""};
    write_head(links, writer.out);
    for (size_t i = 0; i < sources->count && !ferror(writer.out); i++) {
        struct timeline_source const *const source = writer.source = &sources->items[i];
        if (i == 0)
            writer.first_tid = (size_t)sources->items[sources->count - 1].rank + 1;
        if (i == 0 || source->rank != source[-1].rank)
            write_label(&writer, true, writer.first_tid, timeline_process_name(source),
                        source->rank);
        if (i == 0 && timeline_uncertainty_matters(&links->causality))
            write_uncertainty(&writer, &links->causality);
        timeline_walk(links, source, write_slice, &writer);
        writer.first_tid += writer.tracks.count;
        pak_numbering_free(&writer.tracks);
    }
    fputs("\n]}\n", writer.out);

    for (size_t i = 0; i < writer.texts.count; i++)
        free(writer.quoted[i]);
    free(writer.quoted);
    pak_numbering_free(&writer.texts);
}

struct pak_export_format const pak_format_perfetto = {
    .name = "perfetto", .write_timeline = write_json, .has_arrows = true};
