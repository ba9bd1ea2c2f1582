#include "export/hatchet.h"

#include "cli/cli.h"
#include "export/hatchet_tree.h"
#include "format/json.h"
#include "format/read_memory.h"
#include "run/events.h"

#include <stdlib.h>

/* Hatchet renames the first four to nid, rank, time and "time (inc)". */
#define HEAD                                                                                       \
    "{\"columns\":[\"path\",\"mpi.rank\",\"sum#time.duration\",\"inclusive#sum#time.duration\","   \
    "\"count\"],\n"                                                                                \
    "\"column_metadata\":[{\"is_value\":false},{\"is_value\":true},{\"is_value\":true},"           \
    "{\"is_value\":true},{\"is_value\":true}],\n"                                                  \
    "\"data\":["

static bool has_window(struct pak_export const *export)
{
    return export->from != INT64_MIN || export->to != INT64_MAX;
}

static void print_text(FILE *out, char const *text)
{
    cJSON *const item = pak_json_text(text);
    char *const json = cJSON_PrintUnformatted(item);
    if (!json)
        pak_out_of_memory();
    fputs(json, out);
    cJSON_free(json);
    cJSON_Delete(item);
}

static int64_t world_rank(struct pak_snapshot const *snapshot)
{
    return snapshot->comments.header.world_rank;
}

static int by_world_rank(void const *left, void const *right)
{
    struct pak_snapshot const *const a = *(struct pak_snapshot const *const *)left;
    struct pak_snapshot const *const b = *(struct pak_snapshot const *const *)right;
    if (world_rank(a) != world_rank(b))
        return world_rank(a) < world_rank(b) ? -1 : 1;
    return (a > b) - (a < b);
}

/* Hatchet wants one row for a path and a rank, so the paks of a process must be adjacent. */
static size_t select_ranks(struct pak_export const *export, struct pak_snapshot const **ranks)
{
    size_t count = 0;
    for (size_t i = 0; i < export->snapshots->count; i++)
        if (pak_export_has_rank(export, &export->snapshots->ranks[i]))
            ranks[count++] = &export->snapshots->ranks[i];
    qsort(ranks, count, sizeof(struct pak_snapshot *), by_world_rank);
    return count;
}

static void print_rows(FILE *out, struct pak_hatchet_tree const *tree, int64_t rank, size_t *rows)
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
static void print_metadata(struct pak_export const *export)
{
    FILE *const out = export->out;
    fputs(",\n\"pak.run_id\":", out);
    print_text(out, export->run->id);
    fprintf(out, ",\n\"pak.source\":\"%s\"", has_window(export) ? "rows" : "totals");
    if (export->from != INT64_MIN)
        fprintf(out, ",\n\"pak.from\":%.9f", (double)export->from / PAK_SECOND);
    if (export->to != INT64_MAX)
        fprintf(out, ",\n\"pak.to\":%.9f", (double)export->to / PAK_SECOND);
    fputs("}\n", out);
}

static size_t print_data(struct pak_export const *export, struct pak_hatchet_tree *tree)
{
    struct pak_snapshot const **const ranks =
        pak_allocate(export->snapshots->count + 1, sizeof(struct pak_snapshot *));
    size_t const count = select_ranks(export, ranks);
    size_t rows = 0;
    size_t without_totals = 0;
    size_t unfinished = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t const state = ranks[i]->comments.status.state;
        unfinished += state != PAK_STATE_FINISHED && state != PAK_STATE_EXITED;
        if (has_window(export))
            pak_hatchet_add_window(tree, export, ranks[i]);
        else if (ranks[i]->comments.totals.updated == PAK_NO_TIME)
            without_totals++;
        else
            pak_hatchet_add_totals(tree, ranks[i]);
        if (i + 1 == count || world_rank(ranks[i + 1]) != world_rank(ranks[i])) {
            print_rows(export->out, tree, world_rank(ranks[i]), &rows);
            pak_hatchet_next_rank(tree);
        }
    }
    if (unfinished > 0)
        pak_message("%zu of %zu ranks did not finish; their figures end at their last write",
                    unfinished, count);
    if (without_totals > 0)
        pak_message("%zu of %zu ranks left no totals; --from 0 uses the rows instead",
                    without_totals, count);
    free(ranks);
    return rows;
}

static bool write_hatchet(struct pak_export const *export)
{
    struct pak_hatchet_tree tree = {0};
    bool const has_rows = print_data(export, &tree) > 0;
    if (has_rows) {
        print_nodes(export->out, &tree.paths);
        print_metadata(export);
    } else {
        pak_message("no timers, exchanges or MPI calls %s, and Hatchet loads no empty tree",
                    has_window(export) ? "in that time" : "in the totals");
    }
    pak_hatchet_tree_free(&tree);
    return has_rows;
}

struct pak_export_format const pak_format_hatchet = {
    .name = "hatchet",
    .wanted = PAK_READ_TIMERS | PAK_READ_FUNCTIONS | PAK_READ_EVENTS,
    .from_totals = true,
    .write = write_hatchet,
};
