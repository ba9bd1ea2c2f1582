/* libFuzzer's input becomes a rank's trace and its open file, which are read in every way. */
#include "analysis/balance/causes/workloads.h"
#include "format/row.h"
#include "model/history.h"
#include "model/missing_ranks.h"
#include "model/open.h"
#include "model/samples.h"
#include "model/sites.h"
#include "util/memory.h"
#include "util/text.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(uint8_t const *data, size_t size);

static void check_row(struct pak_row const *row)
{
    assert(row->type >= 0 && row->type < PAK_ROW_TYPE_COUNT);
    assert(row->role >= 0 && row->role < PAK_ROLE_COUNT && row->peer >= PAK_WILDCARD);
    assert(row->rank >= 0 && row->thread >= 0 && row->id >= 0 && row->depth >= 0);
    assert(row->tstart != PAK_NO_TIME && row->duration >= 0);
    assert(strlen(row->name.text) == row->name.length);
    assert(strlen(row->datetime.text) == row->datetime.length);
}

static void check_comms(struct pak_read_totals const *totals)
{
    for (size_t i = 0; i < totals->comm_count; i++) {
        struct pak_read_comm const *const comm = &totals->comms[i];
        int64_t const last = pak_rank_list_at(&comm->members, comm->members.count - 1);
        assert(comm->members.count == 0 || pak_rank_list_find(&comm->members, last) >= 0);
        for (size_t k = 0; k < comm->recent.count; k++)
            assert(comm->recent.items[k].name[0]);
    }
}

static uint64_t digest_rows(struct pak_run *run, bool quickly)
{
    uint64_t digest = 0;
    struct pak_reader reader;
    if (pak_reader_open(
            &reader, run->directory, run->files->trace,
            pak_run_read_options(run, PAK_READ_TIMERS | PAK_READ_CLOCKS | PAK_READ_FUNCTIONS))) {
        reader.quick &= quickly;
        for (struct pak_row row; pak_reader_next(&reader, &row);) {
            check_row(&row);
            pak_row_keep(&row, &run->pool);
            for (size_t i = 0; i < sizeof row; i++)
                digest = 31 * digest + ((unsigned char const *)&row)[i];
        }
    }
    check_comms(&reader.comments.totals);
    pak_reader_close(&reader);
    return digest;
}

/* The fuzzer is not to open the files that its input names. */
static void add_samples(void *samples, struct pak_process const *process)
{
    struct pak_read_totals const *const totals = &process->paks[0]->comments.totals;
    for (size_t i = 0; i < totals->binary_count; i++)
        totals->binaries[i].path = pak_phrase("/dev/null/%s", basename(totals->binaries[i].path));
    pak_samples_add(samples, process);
}

static void check_samples(struct pak_run *run)
{
    struct pak_snapshots snapshots;
    struct pak_samples samples = {0};
    pak_processes_visit(&snapshots, run, PAK_READ_SAMPLES | PAK_READ_TAIL, add_samples, &samples);
    pak_samples_finish(&samples);
    for (size_t i = 0; i < samples.component_count; i++)
        for (size_t k = 0; k < samples.components[i].function_count; k++) {
            struct pak_function_times const *const times = &samples.components[i].functions[k];
            assert(times->function->label[0] && times->self.sum <= times->total.sum);
            assert(times->total.sum <= samples.components[i].sampled.sum);
        }
    pak_samples_free(&samples);
    pak_snapshots_free(&snapshots);
}

static void add_sites(void *sites, struct pak_process const *process)
{
    struct pak_read_totals const *const totals = &process->paks[0]->comments.totals;
    for (size_t i = 0; i < totals->module_count; i++)
        totals->modules[i].path = pak_phrase("/dev/null/%s", basename(totals->modules[i].path));
    for (size_t i = 0; i < totals->site_count; i++) {
        size_t const number = pak_sites_number(sites, totals, &totals->sites[i]);
        struct pak_call_site const *const site = pak_sites_describe(sites, number);
        assert(site->function[0] && site->place[0] && site->original <= number);
    }
}

static void check_sites(struct pak_run *run)
{
    struct pak_snapshots snapshots;
    struct pak_sites *const sites = pak_sites_new();
    pak_processes_visit(&snapshots, run, PAK_READ_SITES | PAK_READ_TAIL, add_sites, sites);
    pak_sites_free(sites);
    pak_snapshots_free(&snapshots);
}

static void check_history(void *counterparts, struct pak_process const *process)
{
    struct pak_rank_history history = pak_history_of(counterparts, process, process->paks[0]);
    for (size_t i = 0; i < history.count; i++) {
        struct pak_history_bin const *const bin = &history.bins[i];
        assert(bin->start <= bin->end && bin->within_component >= 0 && bin->unattributed >= 0);
    }
    pak_rank_history_free(&history);
}

static void check_histories(struct pak_run *run)
{
    struct pak_snapshots snapshots;
    struct pak_counterparts counterparts = pak_counterparts_survey(run);
    pak_processes_visit(&snapshots, run, PAK_READ_BINS, check_history, &counterparts);
    pak_counterparts_free(&counterparts);
    pak_snapshots_free(&snapshots);
}

struct weighing {
    struct run_workloads workloads;
    struct pak_sites *sites;
};

static void weigh(void *context, struct pak_process const *process)
{
    struct weighing *const weighing = context;
    workloads_add(&weighing->workloads, process, weighing->sites, &(struct pak_samples){0});
}

static void check_workloads(struct pak_run *run)
{
    struct pak_snapshots snapshots;
    struct weighing weighing = {.sites = pak_sites_new()};
    pak_processes_visit(&snapshots, run, PAK_READ_WORKLOAD, weigh, &weighing);
    workloads_finish(&weighing.workloads);
    for (size_t i = 0; i < weighing.workloads.count; i++) {
        struct workload const *const rank = weighing.workloads.components[i].ranks;
        assert(rank->work >= 0 && rank->work <= rank->elapsed && rank->memory.rate >= 0);
        assert(rank->pace.lost >= 0 && isfinite(rank->pace.lost + rank->pace.work));
    }
    workloads_free(&weighing.workloads);
    pak_sites_free(weighing.sites);
    pak_snapshots_free(&snapshots);
}

static void find_missing_ranks(struct pak_run *run)
{
    struct pak_snapshots snapshots;
    if (!pak_snapshots_take(&snapshots, run, PAK_READ_TAIL))
        return;
    struct pak_missing_ranks absent = pak_missing_ranks_find(run, &snapshots);
    for (size_t i = 0; i < absent.count; i++)
        assert(absent.components[i].missing >= 0 && absent.components[i].left_out >= 0);
    pak_missing_ranks_free(&absent);
    pak_snapshots_free(&snapshots);
}

int LLVMFuzzerTestOneInput(uint8_t const *data, size_t size)
{
    int const fd = memfd_create("input", 0);
    if (fd < 0 || write(fd, data, size) != (ssize_t)size)
        abort();
    struct pak_run *const run = pak_allocate(1, sizeof *run);
    run->path = pak_format("fuzz");
    run->directory = fd; /* never searched, since the names are absolute */
    PAK_APPEND(run->parts, run->part_count)->number = 1;
    *PAK_APPEND(run->files, run->file_count) = (struct pak_rank_files){
        .trace = pak_format("/proc/self/fd/%d", fd), .open = pak_format("/proc/self/fd/%d", fd)};

    if (digest_rows(run, true) != digest_rows(run, false))
        abort();
    find_missing_ranks(run);
    check_samples(run);
    check_sites(run);
    check_histories(run);
    check_workloads(run);
    pak_run_close(run);
    return 0;
}
