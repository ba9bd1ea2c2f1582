/* The ranks' histories as CSV: a row for each bin, and a column for each component. */
#include "render/export/formats.h"

#include "model/history.h"
#include "render/csv.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

struct writer {
    struct timeline_selection const *selection;
    struct pak_counterparts counterparts;
    struct pak_numbering components;
    FILE *out;
    size_t rows, with_history, without_history, unfinished;
};

static void print_names(struct writer *writer)
{
    fputs("rank,pak,component,tstart,tend,mpi,cpu,memory,waiting,within_component,unattributed,"
          "unknown_component",
          writer->out);
    struct pak_rank_components const *const ranks = &writer->counterparts.ranks;
    for (size_t i = 0, number = 0; i < ranks->count; i++) {
        char const *const component = ranks->items[i].component;
        if (!pak_number(&writer->components, &(struct pak_key){.texts = {component}}, &number))
            continue;
        char *const name = pak_format("waiting_for_%s", component);
        csv_print_text(writer->out, name);
        free(name);
    }
    fputc('\n', writer->out);
}

/* A wait for several components is in the column of each. */
static void print_waits(struct writer const *writer, struct pak_history_bin const *bin)
{
    size_t const count = writer->components.count;
    pak_ns_t *const times = pak_allocate(count + 1, sizeof *times); /* the last is for all others */
    pak_ns_t waiting = 0;
    for (struct pak_history_wait const *wait = bin->waits; wait < bin->waits + bin->wait_count;
         wait++) {
        pak_add_figure(&waiting, wait->time);
        if (wait->partners->count == 0)
            pak_add_figure(&times[count], wait->time);
        for (size_t i = 0; i < wait->partners->count; i++) {
            struct pak_key const key = {.texts = {wait->partners->names[i]}};
            pak_add_figure(&times[pak_number_of(&writer->components, &key)], wait->time);
        }
    }
    csv_print_seconds(writer->out, waiting);
    csv_print_seconds(writer->out, bin->within_component);
    csv_print_seconds(writer->out, bin->unattributed);
    csv_print_seconds(writer->out, times[count]);
    for (size_t i = 0; i < count; i++)
        csv_print_seconds(writer->out, times[i]);
    free(times);
}

static void print_bin(struct writer *writer, struct pak_snapshot const *snapshot,
                      struct pak_history_bin const *bin)
{
    FILE *const out = writer->out;
    if (writer->rows++ == 0)
        print_names(writer);
    fprintf(out, "%" PRId64 ",%d", snapshot->comments.header.world_rank,
            writer->selection->run->parts[snapshot->files.part].number);
    csv_print_text(out, snapshot->component);
    csv_print_seconds(out, bin->start);
    csv_print_seconds(out, bin->end);
    csv_print_seconds(out, bin->mpi);
    csv_print_seconds(out, bin->cpu);
    fputc(',', out);
    if (bin->memory >= 0)
        fprintf(out, "%" PRId64, bin->memory);
    print_waits(writer, bin);
    fputc('\n', out);
}

static void print_process(void *context, struct pak_process const *process)
{
    struct writer *const writer = context;
    struct timeline_selection const *const selection = writer->selection;
    if (!timeline_selects(selection, process->rank))
        return;
    bool has_history = false;
    bool is_unfinished = false;
    for (size_t i = 0; i < process->pak_count; i++) {
        struct pak_snapshot const *const snapshot = process->paks[i];
        struct pak_rank_history history = pak_history_of(&writer->counterparts, process, snapshot);
        for (size_t k = 0; k < history.count; k++)
            if (history.bins[k].end > selection->from && history.bins[k].start < selection->to)
                print_bin(writer, snapshot, &history.bins[k]);
        has_history |= history.count > 0;
        is_unfinished |= history.count > 0 && !pak_has_closed(snapshot);
        pak_rank_history_free(&history);
    }
    ++*(has_history ? &writer->with_history : &writer->without_history);
    writer->unfinished += is_unfinished;
}

static bool finish(struct writer const *writer)
{
    size_t const ranks = writer->with_history + writer->without_history;
    if (writer->without_history > 0)
        pak_message("%zu of %zu ranks left no history: they were killed before they wrote one, or "
                    "ran with an older pak",
                    writer->without_history, ranks);
    if (writer->unfinished > 0)
        pak_message("%zu of %zu ranks did not finish; their histories end at their last write",
                    writer->unfinished, ranks);
    if (writer->rows == 0 && writer->with_history > 0)
        pak_message("no history reaches into the time between --from and --to");
    return writer->rows > 0;
}

static bool write_history(struct timeline_selection const *selection,
                          struct export_destination const *destination)
{
    struct writer writer = {selection, pak_counterparts_survey(selection->run),
                            .out = destination->out};
    bool const is_written = pak_processes_visit(selection->snapshots, selection->run, PAK_READ_BINS,
                                                print_process, &writer) &&
                            export_has_any_rank(selection) && finish(&writer);
    pak_counterparts_free(&writer.counterparts);
    pak_numbering_free(&writer.components);
    return is_written;
}

struct pak_export_format const pak_format_history = {
    .name = "history",
    .needs_no_rows = true,
    .write = write_history,
};
