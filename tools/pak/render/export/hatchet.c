#include "render/export/formats.h"
#include "render/export/profile.h"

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
    struct export_profile profile;
    FILE *out;
    size_t rows;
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

static void print_nodes(FILE *out, struct export_profile const *profile)
{
    struct pak_profile const *const paths = &profile->tree.paths;
    fputs("],\n\"nodes\":[", out);
    for (int i = 0; i < paths->count; i++) {
        fprintf(out, "%s\n{\"column\":\"path\",\"label\":", i ? "," : "");
        print_text(out, call_tree_label(&profile->tree, &profile->samples, i));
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
        fprintf(out, ",\n\"pak.from\":%.9f", pak_seconds(selection->from));
    if (selection->to != INT64_MAX)
        fprintf(out, ",\n\"pak.to\":%.9f", pak_seconds(selection->to));
    fputs("}\n", out);
}

/* Hatchet wants one row for a path and a rank, so the paks of a process are added up. */
static void print_process(void *context, struct pak_process const *process)
{
    struct writer *const writer = context;
    struct export_profile *const profile = &writer->profile;
    if (!export_profile_add(profile, process))
        return;
    call_tree_add_samples(&profile->tree, "[samples]", &profile->samples.latest);
    print_rows(writer->out, &profile->tree, process->rank, &writer->rows);
    call_tree_next_rank(&profile->tree);
}

static bool finish(struct writer *writer)
{
    struct timeline_selection const *const selection = writer->profile.selection;
    export_profile_finish(&writer->profile);
    if (writer->rows == 0) {
        pak_message("no timers, exchanges or MPI calls %s, and Hatchet loads no empty tree",
                    timeline_has_window(selection) ? "in that time" : "in the totals");
        return false;
    }
    print_nodes(writer->out, &writer->profile);
    print_metadata(writer->out, selection);
    return true;
}

static bool write_hatchet(struct timeline_selection const *selection,
                          struct export_destination const *destination)
{
    struct writer writer = {.profile.selection = selection, .out = destination->out};
    bool const is_written =
        export_profile_visit(selection, print_process, &writer) && finish(&writer);
    export_profile_free(&writer.profile);
    return is_written;
}

struct pak_export_format const pak_format_hatchet = {
    .name = "hatchet",
    .from_totals = true,
    .write = write_hatchet,
};
