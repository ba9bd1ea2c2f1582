/* Shows the tests what the reader makes of a run or of one trace, as JSON. */
#include "commands/options.h"
#include "format/json.h"
#include "format/row.h"
#include "model/missing_ranks.h"
#include "model/symbols.h"
#include "util/terminal.h"

#include <stdlib.h>

static bool ok = true;

static cJSON *add(cJSON *parent, char const *key, cJSON *item)
{
    return pak_json_add(&ok, parent, key, item);
}

static cJSON *nanoseconds(pak_ns_t time)
{
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%lld", (long long)time);
    return time == PAK_NO_TIME ? cJSON_CreateNull() : cJSON_CreateRaw(digits);
}

static void add_mpi_cells(cJSON *object, struct pak_row const *row)
{
    add(object, "peer", cJSON_CreateNumber((double)row->peer));
    add(object, "tag", cJSON_CreateNumber((double)row->tag));
    add(object, "role", pak_json_text(pak_role_names[row->role]));
    add(object, "site", pak_json_optional(row->site));
}

static void add_rows(cJSON *list, struct pak_row const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        cJSON *const row = add(list, NULL, cJSON_CreateObject());
        add(row, "id", pak_json_optional(rows[i].id));
        add(row, "type", pak_json_text(pak_event_type_name((int)rows[i].type)));
        add(row, "name", pak_json_text(rows[i].name.text));
        add(row, "put_idx", pak_json_optional(rows[i].put_idx));
        add(row, "datetime", pak_json_text(rows[i].datetime.text));
        add(row, "tstart", nanoseconds(rows[i].tstart));
        add(row, "duration", nanoseconds(rows[i].duration));
        if (rows[i].type >= PAK_EVENT_TYPE_MPI)
            add_mpi_cells(row, &rows[i]);
    }
}

static void add_comms(cJSON *list, struct pak_read_totals const *totals)
{
    for (size_t i = 0; i < totals->comm_count; i++) {
        struct pak_read_comm const *const comm = &totals->comms[i];
        cJSON *const entry = add(list, NULL, cJSON_CreateObject());
        add(entry, "id", pak_json_optional(comm->id));
        cJSON *const members = add(entry, "members", cJSON_CreateArray());
        for (int64_t rank = 0; rank < comm->members.count; rank++)
            add(members, NULL, pak_json_optional(pak_rank_list_at(&comm->members, rank)));
        cJSON *const recent = add(entry, "recent", cJSON_CreateArray());
        for (size_t j = 0; j < comm->recent.count; j++)
            add(recent, NULL, pak_json_text(comm->recent.calls[j].name));
    }
}

/* Where each rank's last rows were called. */
static void add_sites(cJSON *list, struct pak_snapshot const *snapshot, struct pak_symbols *symbols)
{
    for (size_t i = 0; i < snapshot->recent_count; i++) {
        struct pak_location const *const location =
            pak_symbols_locate(symbols, &snapshot->comments.totals, snapshot->recent[i].site);
        if (!location)
            continue;
        cJSON *const entry = add(list, snapshot->recent[i].name.text, cJSON_CreateObject());
        add(entry, "text", pak_json_text(location->text));
        add(entry, "file", pak_json_text(location->file));
        add(entry, "why", pak_json_text(location->why));
    }
}

static void add_comments(cJSON *object, struct pak_comments const *comments)
{
    int64_t const state = comments->status.state;
    add(object, "world_rank", pak_json_optional(comments->header.world_rank));
    add(object, "component", pak_json_text(comments->header.component));
    add(object, "origin", nanoseconds(comments->header.origin));
    add(object, "state", pak_json_text(state < 0 ? NULL : pak_state_names[state]));
    add_comms(add(object, "comms", cJSON_CreateArray()), &comments->totals);
    cJSON *const fields = add(object, "transfers", cJSON_CreateObject());
    for (size_t i = 0; i < comments->totals.field_count; i++)
        add(fields, comments->totals.fields[i].name,
            pak_json_optional(comments->totals.fields[i].transfers));
}

static void add_census(cJSON *list, struct pak_missing_ranks census)
{
    for (size_t i = 0; i < census.count; i++) {
        struct pak_missing_group const *const count = &census.components[i];
        cJSON *const entry = add(list, NULL, cJSON_CreateArray());
        add(entry, NULL, pak_json_text(count->component));
        add(entry, NULL, pak_json_optional(count->missing));
        add(entry, NULL, pak_json_optional(count->left_out));
        cJSON *const ranks = add(entry, NULL, cJSON_CreateArray());
        for (size_t j = 0; j < count->missing_rank_count; j++)
            add(ranks, NULL, pak_json_optional(count->missing_ranks[j]));
        if (count->may_be_untraced)
            add(entry, NULL, pak_json_text("may be untraced"));
    }
    pak_missing_ranks_free(&census);
}

static void add_snapshots(cJSON *root, struct pak_run *run)
{
    struct pak_snapshots snapshots;
    if (!pak_snapshots_take(&snapshots, run, PAK_READ_TAIL))
        return;
    add(root, "run", pak_json_text(run->id));
    struct pak_symbols *const symbols = pak_symbols_new();
    cJSON *const ranks = add(root, "ranks", cJSON_CreateArray());
    for (size_t i = 0; i < snapshots.count; i++) {
        struct pak_snapshot const *const snapshot = &snapshots.ranks[i];
        cJSON *const rank = add(ranks, NULL, cJSON_CreateObject());
        add(rank, "open_unknown", cJSON_CreateBool(snapshot->open_unknown));
        add_comments(rank, &snapshot->comments);
        add_rows(add(rank, "open", cJSON_CreateArray()), snapshot->open, snapshot->open_count);
        add_rows(add(rank, "recent", cJSON_CreateArray()), snapshot->recent,
                 snapshot->recent_count);
        add(rank, "stack_count", pak_json_count(snapshot->stack_count));
        add_sites(add(rank, "sites", cJSON_CreateObject()), snapshot, symbols);
    }
    pak_symbols_free(symbols);
    add_census(add(root, "census", cJSON_CreateArray()), pak_missing_ranks_find(run, &snapshots));
    pak_snapshots_free(&snapshots);
}

static void add_trace(cJSON *root, struct pak_run *run, char const *name, bool only_count)
{
    cJSON *const rows = add(root, "rows", cJSON_CreateArray());
    uint64_t count = 0;
    struct pak_reader reader;
    if (pak_reader_open(&reader, run->directory, name, pak_run_read_options(run, 0)))
        for (struct pak_row row; pak_reader_next(&reader, &row); count++)
            add_rows(rows, &row, !only_count);
    add(root, "count", pak_json_count(count));
    add_comments(root, &reader.comments);
    pak_reader_close(&reader);
}

int main(int argc, char **argv)
{
    char const *trace = NULL;
    bool only_count = false;
    struct pak_option const options[] = {
        {"trace", "NAME", "stream this file of the run", .text = &trace},
        {"count", NULL, "only count its rows", .flag = &only_count}};
    struct pak_usage const usage = {"dump", "", NULL, options, PAK_COUNT_OF(options), NULL};
    char const *path = NULL;
    int status = 0;
    if (!pak_parse_arguments(&usage, argc, argv, &path, &status))
        return status;

    struct pak_run *const run = pak_run_open_or_tell(path);
    if (!run)
        return PAK_EXIT_ERROR;
    cJSON *const root = cJSON_CreateObject();
    if (trace)
        add_trace(root, run, trace, only_count);
    else
        add_snapshots(root, run);
    pak_print_json(stdout, pak_json_finish(ok, root));
    pak_run_print_problems(run);
    status = run->refusal ? PAK_EXIT_ERROR : run->damage_count ? PAK_EXIT_FINDING : PAK_EXIT_FINE;
    pak_run_close(run);
    return status;
}
