/* The timers as CSV: a row for each rank and call path. */
#include "render/export/formats.h"
#include "render/export/profile.h"

#include "render/csv.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

#define COLUMNS "rank,component,path,name,depth,calls,inclusive,exclusive\n"

struct writer {
    struct export_profile profile;
    FILE *out;
    size_t rows;
};

static void print_path(struct writer *writer, struct pak_process const *process, int node)
{
    struct call_tree const *const tree = &writer->profile.tree;
    struct pak_profile_node const *const nodes = tree->paths.nodes;
    int root = node;
    while (nodes[root].parent != PAK_NO_NODE)
        root = nodes[root].parent;
    bool const is_timer = call_tree_is_component(tree, root);
    if (is_timer && node == root)
        return;
    char *path = pak_format("%s", nodes[node].name);
    for (int at = nodes[node].parent; at != (is_timer ? root : PAK_NO_NODE);
         at = nodes[at].parent) {
        char *const longer = pak_format("%s/%s", nodes[at].name, path);
        free(path);
        path = longer;
    }
    fprintf(writer->out, "%s%d", writer->rows++ ? "" : COLUMNS, process->rank);
    csv_print_text(writer->out, is_timer ? nodes[root].name : process->component);
    csv_print_text(writer->out, path);
    csv_print_text(writer->out, nodes[node].name);
    struct pak_path_stats const *const stats = &nodes[node].stats;
    fprintf(writer->out, ",%d,%" PRIu64 ",%.9f,%.9f\n", nodes[node].depth - is_timer, stats->calls,
            stats->inclusive_sum / PAK_SECOND, stats->exclusive_sum / PAK_SECOND);
    free(path);
}

static void print_process(void *context, struct pak_process const *process)
{
    struct writer *const writer = context;
    struct call_tree *const tree = &writer->profile.tree;
    if (!export_profile_add(&writer->profile, process))
        return;
    for (size_t i = 0; i < tree->used_count; i++)
        print_path(writer, process, tree->used[i]);
    call_tree_next_rank(tree);
}

static bool write_timers(struct timeline_selection const *selection,
                         struct export_destination const *destination)
{
    struct writer writer = {.profile = {.selection = selection, .wants_no_samples = true},
                            .out = destination->out};
    bool const is_written = export_profile_visit(selection, print_process, &writer);
    if (is_written) {
        fputs(writer.rows ? "" : COLUMNS, writer.out);
        export_profile_finish(&writer.profile);
    }
    export_profile_free(&writer.profile);
    return is_written;
}

struct pak_export_format const pak_format_timers = {
    .name = "timers",
    .from_totals = true,
    .write = write_timers,
};
