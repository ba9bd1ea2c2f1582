#include "model/processes.h"

#include "model/time_axis.h"
#include "read/row.h"
#include "util/memory.h"
#include "util/sort.h"

#include <stdlib.h>

struct place {
    int64_t process; /* equal for the files of one */
    size_t file;
};

struct tour {
    struct pak_run *run;
    struct pak_snapshots *snapshots;
    unsigned wanted;
    struct place *places; /* by process, then pak */
    bool *is_taken;       /* by file */
    struct pak_aligner aligner;
};

static void ignore(void *context, struct pak_read_problem const *problem)
{
    (void)context;
    (void)problem;
}

/* Whatever is wrong with the file is reported when its snapshot is taken. */
static int64_t world_rank_in(struct pak_run *run, char const *file)
{
    if (!file)
        return PAK_NO_NUMBER;
    struct pak_reader reader;
    struct pak_read_options const options = {&run->pool, PAK_READ_NO_LISTS, ignore, NULL};
    bool const is_open = pak_reader_open(&reader, run->directory, file, options);
    int64_t const rank = is_open ? reader.comments.header.world_rank : PAK_NO_NUMBER;
    pak_reader_close(&reader);
    return rank;
}

static int by_process(void const *left, void const *right)
{
    struct place const *const a = left;
    struct place const *const b = right;
    return a->process != b->process ? PAK_ORDER(a->process, b->process)
                                    : PAK_ORDER(a->file, b->file);
}

/* With one pak each rank is a process, which saves opening its files once more. */
static struct place *order_files(struct pak_run *run)
{
    struct place *const places = pak_allocate(run->file_count, sizeof *places);
    for (size_t i = 0; i < run->file_count; i++) {
        struct pak_rank_files const *const files = &run->files[i];
        int64_t process = run->part_count == 1 ? files->rank : world_rank_in(run, files->open);
        process = process < 0 ? world_rank_in(run, files->trace) : process;
        places[i] = (struct place){process < 0 ? -1 - (int64_t)i : process, i};
    }
    PAK_SORT(places, run->file_count, by_process);
    return places;
}

static struct pak_snapshot *take(struct tour *tour, size_t file)
{
    struct pak_snapshot *const snapshot = &tour->snapshots->ranks[file];
    if (!tour->is_taken[file]) {
        tour->is_taken[file] = true;
        pak_snapshot_take(snapshot, tour->run, tour->run->files[file], tour->wanted);
        pak_aligner_add(&tour->aligner, snapshot);
    }
    return snapshot;
}

/* A rank's times are measured against its pak's first rank, and that one's against the earlier
 * paks of its process. So these are taken before all others. */
static void take_first_ranks(struct tour *tour)
{
    struct pak_run const *const run = tour->run;
    struct place const *const places = tour->places;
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
            take(tour, places[at].file);
        if (take(tour, file)->readable)
            part = run->files[file].part + 1;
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

bool pak_processes_visit(struct pak_snapshots *snapshots, struct pak_run *run, unsigned wanted,
                         pak_process_visitor *visit, void *context)
{
    size_t const count = run->file_count;
    struct place *const places = order_files(run);
    struct pak_process process = {.paks = pak_allocate(count, sizeof(struct pak_snapshot const *))};
    *snapshots = (struct pak_snapshots){pak_allocate(count, sizeof *snapshots->ranks), count};
    struct tour tour = {run, snapshots, wanted, places, pak_allocate(count, sizeof *tour.is_taken),
                        {0}};
    take_first_ranks(&tour);
    for (size_t first = 0, end = 0; first < count && !run->refusal; first = end) {
        process.pak_count = 0;
        for (; end < count && places[end].process == places[first].process; end++) {
            struct pak_snapshot const *const snapshot = take(&tour, places[end].file);
            if (snapshot->readable)
                process.paks[process.pak_count++] = snapshot;
        }
        if (process.pak_count > 0 && !run->refusal) {
            process.rank = (int)process.paks[0]->comments.header.world_rank;
            visit(context, &process);
        }
        for (size_t i = first; i < end; i++)
            drop_details(&snapshots->ranks[places[i].file]);
    }
    free(process.paks);
    free(tour.is_taken);
    pak_aligner_free(&tour.aligner);
    free(places);
    if (run->refusal)
        pak_snapshots_free(snapshots);
    return !run->refusal;
}
