/* All ranks' events as one CSV table, with world ranks and the times of the run's axis. */
#include "render/export/formats.h"

#include "format/mpi_text.h"
#include "format/row.h"
#include "render/csv.h"

#include <inttypes.h>
#include <stdlib.h>

/* A wildcard is -1, so that the column stays one of numbers. */
static void print_number(FILE *out, int64_t number)
{
    fputc(',', out);
    if (number >= 0 || number == PAK_WILDCARD)
        fprintf(out, "%" PRId64, number >= 0 ? number : -1);
}

static void print_event(FILE *out, struct pak_slice const *slice)
{
    struct pak_row const *const row = &slice->row;
    print_number(out, row->thread);
    print_number(out, row->id);
    csv_print_text(out, row->component.text);
    csv_print_text(out, pak_event_type_name((int)row->type));
    csv_print_text(out, row->name.text);
    csv_print_text(out, row->grid.text);
    print_number(out, row->put_idx);
    fputc(',', out);
    csv_print_cell(out, row->datetime.text, pak_put_date_cell);
    print_number(out, row->action);
    print_number(out, row->depth);
    csv_print_seconds(out, row->tstart);
    csv_print_seconds(out, row->tend);
    csv_print_seconds(out, row->tend - row->tstart);
    print_number(out, slice->is_unfinished);
    int64_t const numbers[] = {row->peer, row->tag, row->comm, row->seq, row->bytes};
    for (size_t i = 0; i < PAK_COUNT_OF(numbers); i++)
        print_number(out, numbers[i]);
    csv_print_text(out, row->role > PAK_ROLE_NONE ? pak_role_names[row->role] : "");
    csv_print_seconds(out, row->completed);
    print_number(out, row->polls);
    fputc('\n', out);
}

static void print_events(FILE *out, struct timeline_selection const *selection,
                         struct pak_snapshot const *snapshot)
{
    struct pak_row_ids ids = {0};
    struct pak_events events;
    pak_events_open(&events, selection->run, snapshot);
    for (struct pak_slice slice; !ferror(out) && pak_events_next(&events, &slice);) {
        pak_row_ids_add(&ids, &slice);
        if (!timeline_reaches_window(selection, slice.row.tstart, slice.done))
            continue;
        fprintf(out, "%" PRId64 ",%d", snapshot->comments.header.world_rank,
                selection->run->parts[snapshot->files.part].number);
        print_event(out, &slice);
    }
    timeline_lost_rows(selection, &ids, &events);
    pak_row_ids_free(&ids);
    pak_events_close(&events);
}

static bool write_events(struct timeline_selection const *selection,
                         struct export_destination const *destination)
{
    if (!pak_snapshots_take(selection->snapshots, selection->run, PAK_READ_EVENTS) ||
        !export_has_any_rank(selection))
        return false;
    fputs("rank,pak,thread,id,component,type,name,grid,put_idx,datetime,action,depth,tstart,tend,"
          "duration,unfinished,peer,tag,comm,seq,bytes,role,completed,polls\n",
          destination->out);
    struct timeline_sources const sources = timeline_sources_list(selection);
    timeline_expect_all(&sources);
    for (size_t i = 0; i < sources.count; i++)
        print_events(destination->out, selection, sources.items[i].snapshot);
    pak_run_end_walk(selection->run);
    free(sources.items);
    return true;
}

struct pak_export_format const pak_format_events = {.name = "events", .write = write_events};
