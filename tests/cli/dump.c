/* Shows the tests what the reader makes of a run or of one trace, as JSON. */
#include "commands/options.h"
#include "format/json.h"
#include "format/row.h"
#include "model/missing_ranks.h"
#include "model/open.h"
#include "model/symbols.h"
#include "render/json.h"
#include "util/message.h"

static cJSON *nanoseconds(pak_ns_t time)
{
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%lld", (long long)time);
    return time == PAK_NO_TIME ? cJSON_CreateNull() : cJSON_CreateRaw(digits);
}

static void add_mpi_cells(cJSON *object, struct pak_row const *row)
{
    json_add_number(object, "peer", (double)row->peer);
    json_add_number(object, "tag", (double)row->tag);
    json_add_text(object, "role", pak_role_names[row->role]);
    json_add_count(object, "site", row->site);
}

static void add_rows(cJSON *list, struct pak_row const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        cJSON *const row = json_add_object(list, NULL);
        json_add_count(row, "id", rows[i].id);
        json_add_text(row, "type", pak_event_type_name((int)rows[i].type));
        json_add_text(row, "name", rows[i].name.text);
        json_add_count(row, "put_idx", rows[i].put_idx);
        json_add_text(row, "datetime", rows[i].datetime.text);
        json_add(row, "tstart", nanoseconds(rows[i].tstart));
        json_add(row, "duration", nanoseconds(rows[i].duration));
        if (rows[i].type >= PAK_EVENT_TYPE_MPI)
            add_mpi_cells(row, &rows[i]);
    }
}

static void add_comms(cJSON *list, struct pak_read_totals const *totals)
{
    for (size_t i = 0; i < totals->comm_count; i++) {
        struct pak_read_comm const *const comm = &totals->comms[i];
        cJSON *const entry = json_add_object(list, NULL);
        json_add_count(entry, "id", comm->id);
        cJSON *const members = json_add_array(entry, "members");
        for (int64_t rank = 0; rank < comm->members.count; rank++)
            json_add_count(members, NULL, pak_rank_list_at(&comm->members, rank));
        cJSON *const recent = json_add_array(entry, "recent");
        for (size_t j = 0; j < comm->recent.count; j++)
            json_add_text(recent, NULL, comm->recent.items[j].name);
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
        cJSON *const entry = json_add(list, snapshot->recent[i].name.text, cJSON_CreateObject());
        json_add_text(entry, "text", location->text);
        json_add_text(entry, "file", location->file);
        json_add_text(entry, "why", location->why);
        if (!location->inlined_into)
            continue;
        cJSON *const callers = json_add_array(entry, "inlined_into");
        for (struct pak_location const *at = location; (at = at->inlined_into);)
            json_add_text(callers, NULL, at->text);
    }
}

static void add_comments(cJSON *object, struct pak_comments const *comments)
{
    int64_t const state = comments->status.state;
    json_add_count(object, "world_rank", comments->header.world_rank);
    json_add_text(object, "component", comments->header.component);
    json_add(object, "origin", nanoseconds(comments->header.origin));
    json_add_text(object, "state", state < 0 ? NULL : pak_state_names[state]);
    add_comms(json_add_array(object, "comms"), &comments->totals);
    cJSON *const fields = json_add_object(object, "transfers");
    for (size_t i = 0; i < comments->totals.field_count; i++)
        json_add(fields, comments->totals.fields[i].name,
                 pak_json_optional(comments->totals.fields[i].transfers));
}

static void add_missing(cJSON *list, struct pak_missing_ranks absent)
{
    for (size_t i = 0; i < absent.count; i++) {
        struct pak_missing_group const *const count = &absent.components[i];
        cJSON *const entry = json_add_array(list, NULL);
        json_add_text(entry, NULL, count->component);
        json_add_count(entry, NULL, count->missing);
        json_add_count(entry, NULL, count->left_out);
        cJSON *const ranks = json_add_array(entry, NULL);
        for (size_t j = 0; j < count->missing_rank_count; j++)
            json_add_count(ranks, NULL, count->missing_ranks[j]);
        if (count->may_be_untraced)
            json_add_text(entry, NULL, "may be untraced");
    }
    pak_missing_ranks_free(&absent);
}

static void add_snapshots(cJSON *root, struct pak_run *run)
{
    struct pak_snapshots snapshots;
    if (!pak_snapshots_take(&snapshots, run, PAK_READ_TAIL))
        return;
    json_add_text(root, "run", run->id);
    struct pak_symbols *const symbols = pak_symbols_new();
    cJSON *const ranks = json_add_array(root, "ranks");
    for (size_t i = 0; i < snapshots.count; i++) {
        struct pak_snapshot const *const snapshot = &snapshots.ranks[i];
        cJSON *const rank = json_add_object(ranks, NULL);
        json_add_flag(rank, "open_unknown", snapshot->open_unknown);
        add_comments(rank, &snapshot->comments);
        add_rows(json_add_array(rank, "open"), snapshot->open, snapshot->open_count);
        add_rows(json_add_array(rank, "recent"), snapshot->recent, snapshot->recent_count);
        json_add_count(rank, "stack_count", (int64_t)snapshot->stack_count);
        add_sites(json_add_object(rank, "sites"), snapshot, symbols);
    }
    pak_symbols_free(symbols);
    add_missing(json_add_array(root, "census"), pak_missing_ranks_find(run, &snapshots));
    pak_snapshots_free(&snapshots);
}

static void add_trace(cJSON *root, struct pak_run *run, char const *name, bool only_count)
{
    cJSON *const rows = json_add_array(root, "rows");
    uint64_t count = 0;
    struct pak_reader reader;
    if (pak_reader_open(&reader, run->directory, name, pak_run_read_options(run, 0)))
        for (struct pak_row row; pak_reader_next(&reader, &row); count++)
            add_rows(rows, &row, !only_count);
    json_add_count(root, "count", (int64_t)count);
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
    struct pak_usage const usage = {"dump", "", PAK_OPTIONS(options)};
    int status = 0;
    if (!pak_parse_arguments(&usage, argc, argv, &status))
        return status;

    struct pak_run *const run = pak_run_open_or_tell(argv[1]);
    if (!run)
        return PAK_EXIT_ERROR;
    cJSON *const root = cJSON_CreateObject();
    if (trace)
        add_trace(root, run, trace, only_count);
    else
        add_snapshots(root, run);
    json_print(stdout, root);
    pak_run_print_problems(run);
    status = run->refusal ? PAK_EXIT_ERROR : run->damage_count ? PAK_EXIT_FINDING : PAK_EXIT_FINE;
    pak_run_close(run);
    return status;
}
