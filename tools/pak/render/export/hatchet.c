#include "render/export/export.h"

#include "analysis/timeline/call_tree.h"
#include "model/profile.h"
#include "render/json.h"
#include "util/message.h"

#include <stdlib.h>

/* Hatchet renames the first four to nid, rank, time and "time (inc)". */
#define HEAD                                                                                       \
    "{\"columns\":[\"path\",\"mpi.rank\",\"sum#time.duration\",\"inclusive#sum#time.duration\","   \
    "\"count\"],\n"                                                                                \
    "\"column_metadata\":[{\"is_value\":false},{\"is_value\":true},{\"is_value\":true},"           \
    "{\"is_value\":true},{\"is_value\":true}],\n"                                                  \
    "\"data\":["

struct writer {
    struct timeline_selection const *selection;
    FILE *out;
    struct call_tree tree;
    size_t rows;
    size_t snapshots;
    size_t unfinished;
    size_t without_totals;
};

static void print_text(FILE *out, char const *text)
{
    char *const quoted = json_quote(text);
    fputs(quoted, out);
    free(quoted);
}

static void print_rows(FILE *out, struct call_tree const *tree, int64_t rank, size_t *rows)
{
    for (size_t i = 0; i < tree->used_count; i++) {
        struct pak_path_stats const *const stats = &tree->paths.nodes[tree->used[i]].stats;
        fputs((*rows)++ ? ",\n" : HEAD "\n", out);
        fprintf(out, "[%d,%lld,%.9f,%.9f,%llu]", tree->used[i], (long long)rank,
                stats->exclusive_sum / PAK_SECOND, stats->inclusive_sum / PAK_SECOND,
                (unsigned long long)stats->calls);
    }
}

static void print_nodes(FILE *out, struct pak_profile const *paths)
{
    fputs("],\n\"nodes\":[", out);
    for (int i = 0; i < paths->count; i++) {
        fprintf(out, "%s\n{\"column\":\"path\",\"label\":", i ? "," : "");
        print_text(out, paths->nodes[i].name);
        if (paths->nodes[i].parent != PAK_NO_NODE)
            fprintf(out, ",\"parent\":%d", paths->nodes[i].parent);
        fputc('}', out);
    }
    fputc(']', out);
}

/* Further members become the GraphFrame's metadata. */
static void print_metadata(FILE *out, struct timeline_selection const *selection)
{
    fputs(",\n\"pak.run_id\":", out);
    print_text(out, selection->run->id);
    fprintf(out, ",\n\"pak.source\":\"%s\"", timeline_has_window(selection) ? "rows" : "totals");
    if (selection->from != INT64_MIN)
        fprintf(out, ",\n\"pak.from\":%.9f", (double)selection->from / PAK_SECOND);
    if (selection->to != INT64_MAX)
        fprintf(out, ",\n\"pak.to\":%.9f", (double)selection->to / PAK_SECOND);
    fputs("}\n", out);
}

/* Hatchet wants one row for a path and a rank, so the paks of a process are added up. */
static void print_process(void *context, struct pak_process const *process)
{
    struct writer *const writer = context;
    struct timeline_selection const *const selection = writer->selection;
    if (!timeline_selects(selection, process->rank))
        return;
    for (size_t i = 0; i < process->pak_count; i++) {
        struct pak_snapshot const *const snapshot = process->paks[i];
        writer->snapshots++;
        writer->unfinished += !pak_has_closed(snapshot);
        if (timeline_has_window(selection))
            call_tree_add_window(&writer->tree, selection, snapshot);
        else if (snapshot->comments.totals.updated == PAK_NO_TIME)
            writer->without_totals++;
        else
            call_tree_add_totals(&writer->tree, snapshot);
    }
    print_rows(writer->out, &writer->tree, process->rank, &writer->rows);
    call_tree_next_rank(&writer->tree);
}

static bool finish(struct writer const *writer)
{
    if (writer->unfinished > 0)
        pak_message("%zu of %zu ranks did not finish; their figures end at their last write",
                    writer->unfinished, writer->snapshots);
    if (writer->without_totals > 0)
        pak_message("%zu of %zu ranks left no totals; --from 0 uses the rows instead",
                    writer->without_totals, writer->snapshots);
    if (writer->rows == 0) {
        pak_message("no timers, exchanges or MPI calls %s, and Hatchet loads no empty tree",
                    timeline_has_window(writer->selection) ? "in that time" : "in the totals");
        return false;
    }
    print_nodes(writer->out, &writer->tree.paths);
    print_metadata(writer->out, writer->selection);
    return true;
}

static bool write_hatchet(struct timeline_selection const *selection,
                          struct export_destination const *destination)
{
    struct writer writer = {.selection = selection, .out = destination->out};
    unsigned const wanted =
        timeline_has_window(selection) ? PAK_READ_EVENTS : PAK_READ_PROFILE | PAK_READ_TAIL;
    bool const is_written =
        pak_processes_visit(selection->snapshots, selection->run, wanted, print_process, &writer) &&
        export_has_any_rank(selection) && finish(&writer);
    call_tree_free(&writer.tree);
    return is_written;
}

struct pak_export_format const pak_format_hatchet = {
    .name = "hatchet",
    .from_totals = true,
    .write = write_hatchet,
};
