#include "model/processes.h"

#include "model/polyline.h"
#include "model/time_axis.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

struct place {
    int64_t process; /* equal for all files of one process */
    size_t file;
};

struct reading {
    struct pak_run *run;
    struct pak_snapshots *snapshots;
    unsigned wanted;
    struct place *places; /* by process, then pak */
    bool *is_taken;       /* by file */
    struct pak_aligner aligner;
};

/* Whatever is wrong with the file is reported when its snapshot is taken. */
static int64_t world_rank_in(struct pak_run *run, char const *file)
{
    if (!file)
        return PAK_NO_NUMBER;
    struct pak_reader reader;
    struct pak_read_options const options = {&run->pool, .lists = PAK_READ_NO_LISTS,
                                             .opener = run->opener};
    bool const is_open = pak_reader_open(&reader, run->directory, file, options);
    int64_t const rank = is_open ? reader.comments.header.world_rank : PAK_NO_NUMBER;
    pak_reader_close(&reader);
    return rank;
}

/* Without the tail, a trace is read only if its open file is missing or, unforeseen, damaged. */
static void expect_files(struct pak_run *run, struct pak_rank_files const *files, unsigned wanted)
{
    pak_run_expect_open_file(run, files->open);
    if ((wanted & PAK_READ_TAIL) || !files->open)
        pak_run_expect_trace(run, files->trace);
}

PAK_DEFINE_ORDER(by_process, place, PAK_BY(process) || PAK_BY(file))

/* With one pak each rank is a process, which saves opening its files once more. */
static struct place *order_files(struct pak_run *run)
{
    struct place *const places = pak_allocate(run->file_count, sizeof *places);
    for (size_t i = 0; run->part_count > 1 && i < run->file_count; i++)
        expect_files(run, &run->files[i], PAK_READ_NO_LISTS);
    for (size_t i = 0; i < run->file_count; i++) {
        struct pak_rank_files const *const files = &run->files[i];
        int64_t process = run->part_count == 1 ? files->rank : world_rank_in(run, files->open);
        process = process < 0 ? world_rank_in(run, files->trace) : process;
        places[i] = (struct place){process < 0 ? -1 - (int64_t)i : process, i};
    }
    pak_run_end_walk(run);
    PAK_SORT(places, run->file_count, by_process);
    return places;
}

static struct pak_snapshot *take(struct reading *reading, size_t file)
{
    struct pak_snapshot *const snapshot = &reading->snapshots->ranks[file];
    if (!reading->is_taken[file]) {
        reading->is_taken[file] = true;
        pak_snapshot_take(snapshot, reading->run, reading->run->files[file], reading->wanted);
        pak_aligner_add(&reading->aligner, snapshot);
    }
    return snapshot;
}

/* A rank's times are aligned to its pak's first rank, whose times are aligned to the earlier paks
 * of its process. So those snapshots are taken before all others. */
static void take_first_ranks(struct reading *reading)
{
    struct pak_run const *const run = reading->run;
    struct place const *const places = reading->places;
    size_t *const place_of = pak_allocate(run->file_count, sizeof *place_of);
    for (size_t i = 0; i < run->file_count; i++)
        place_of[places[i].file] = i;
    for (size_t file = 0, part = 0; file < run->file_count; file++) {
        if (run->files[file].part < part)
            continue;
        size_t at = place_of[file];
        while (at > 0 && places[at - 1].process == places[at].process)
            at--;
        for (; at < place_of[file]; at++)
            take(reading, places[at].file);
        struct pak_snapshot const *const first = take(reading, file);
        if (!first->readable)
            continue;
        part = run->files[file].part + 1;
        pak_ns_t *const origin = &reading->snapshots->origin;
        if (first->comments.header.origin > 0)
            *origin = pak_min(*origin ? *origin : PAK_FOREVER, first->comments.header.origin);
    }
    free(place_of);
}

static void drop_details(struct pak_snapshot *snapshot)
{
    pak_totals_drop_details(&snapshot->comments.totals);
    free(snapshot->recent);
    snapshot->recent = NULL;
    snapshot->recent_count = 0;
}

bool pak_is_named(char const *component)
{
    return component[0] && strcmp(component, PAK_UNNAMED_COMPONENT) != 0;
}

char const *pak_component_of(struct pak_snapshot const *snapshot, char const *own)
{
    return pak_is_named(own) ? own : snapshot->component;
}

static struct pak_process form_process(struct pak_snapshot **paks, size_t count)
{
    struct pak_process process = {(int)paks[0]->comments.header.world_rank, "", paks, count, NULL};
    for (size_t i = 0; i < count; i++) {
        if (!pak_is_named(process.component))
            process.component = paks[i]->comments.header.component;
        if (!process.preloaded && paks[i]->comments.header.preloaded > 0)
            process.preloaded = paks[i];
    }
    for (size_t i = 0; i < count; i++) {
        char const *const own = paks[i]->comments.header.component;
        paks[i]->component = pak_is_named(own) ? own : process.component;
    }
    return process;
}

static int order_paks(void const *left, void const *right)
{
    struct pak_snapshot const *const a = *(struct pak_snapshot const *const *)left;
    struct pak_snapshot const *const b = *(struct pak_snapshot const *const *)right;
    int const order = PAK_ORDER(a->comments.header.world_rank, b->comments.header.world_rank);
    return order ? order : PAK_ORDER(a, b);
}

/* The files of one pak are read in the order of its ranks, which need not be the world's. */
static void list_processes(struct pak_snapshots *snapshots, size_t count)
{
    struct pak_snapshot **const paks = snapshots->paks;
    pak_sort(paks, count, sizeof(struct pak_snapshot *), order_paks);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count &&
               paks[end]->comments.header.world_rank == paks[first]->comments.header.world_rank)
            end++;
        *PAK_APPEND(snapshots->processes, snapshots->process_count) =
            form_process(&paks[first], end - first);
    }
}

bool pak_processes_visit(struct pak_snapshots *snapshots, struct pak_run *run, unsigned wanted,
                         pak_process_visitor *visit, void *context)
{
    size_t const count = run->file_count;
    struct place *const places = order_files(run);
    *snapshots = (struct pak_snapshots){.ranks = pak_allocate(count, sizeof *snapshots->ranks),
                                        .count = count,
                                        .paks = pak_allocate(count, sizeof(struct pak_snapshot *))};
    struct reading reading = {run, snapshots, wanted, places,
                              .is_taken = pak_allocate(count, sizeof(bool))};
    take_first_ranks(&reading);
    for (size_t i = 0; i < count; i++)
        if (!reading.is_taken[places[i].file])
            expect_files(run, &run->files[places[i].file], wanted);

    size_t readable = 0;
    for (size_t first = 0, end = 0; first < count && !run->refusal; first = end) {
        size_t const before = readable;
        for (; end < count && places[end].process == places[first].process; end++) {
            struct pak_snapshot *const snapshot = take(&reading, places[end].file);
            pak_ns_t const origin = snapshot->comments.header.origin;
            if (origin > 0 && snapshots->origin > 0)
                snapshot->offset = pak_bounded_ns(origin - snapshots->origin);
            if (snapshot->readable)
                snapshots->paks[readable++] = snapshot;
        }
        if (visit && readable > before && !run->refusal) {
            struct pak_process const process =
                form_process(&snapshots->paks[before], readable - before);
            visit(context, &process);
        }
        for (size_t i = first; visit && i < end; i++)
            drop_details(&snapshots->ranks[places[i].file]);
    }
    pak_run_end_walk(run);
    list_processes(snapshots, readable);
    free(reading.is_taken);
    pak_aligner_free(&reading.aligner);
    free(places);
    if (run->refusal)
        pak_snapshots_free(snapshots);
    return !run->refusal;
}

bool pak_snapshots_take(struct pak_snapshots *snapshots, struct pak_run *run, unsigned wanted)
{
    return pak_processes_visit(snapshots, run, wanted, NULL, NULL);
}

void pak_snapshots_free(struct pak_snapshots *snapshots)
{
    for (size_t i = 0; i < snapshots->count; i++) {
        pak_timescale_free(snapshots->ranks[i].timescale);
        pak_snapshot_free(&snapshots->ranks[i]);
    }
    free(snapshots->ranks);
    free(snapshots->processes);
    free(snapshots->paks);
    *snapshots = (struct pak_snapshots){0};
}

static int order_rank(void const *process, void const *rank)
{
    return PAK_ORDER(((struct pak_process const *)process)->rank, *(int64_t const *)rank);
}

struct pak_process const *pak_process_of(struct pak_snapshots const *snapshots, int64_t rank)
{
    return PAK_FIND(snapshots->processes, snapshots->process_count, &rank, order_rank);
}
