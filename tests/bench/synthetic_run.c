/* The files of a synthetic run. */
#include "synthetic_rank.h"

#include "api/settings.h"
#include "format/escape.h"
#include "format/mpi_text.h"
#include "format/number.h"
#include "format/step_text.h"
#include "output/files/metadata.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>

#define NS_PER_TICK ((uint64_t)1 << PAK_CLOCK_SLOPE_BITS)

enum { RANKS_PER_HOST = 128, SPARE_BYTES = 384, MOST_ANCHORS = 32 };

static void check(int error, char const *what)
{
    errno = error;
    if (error)
        err(EXIT_FAILURE, "cannot write %s", what);
}

static void create_file(struct rank *rank)
{
    check(pak_file_create_draft(&rank->file, rank->path), rank->path);
    rank->stream = pak_stream_open(&rank->file, rank->generator->buffer, 0);
}

static void begin_file(struct rank *rank, char const *kind)
{
    check(pak_path_format(rank->path, "%s/%s_%s_%06d.csv", rank->generator->plan.directory.path,
                          kind, rank->context.component->text, rank->context.rank),
          kind);
    create_file(rank);
    pak_stream_advance(&rank->stream, pak_put_header(rank->stream.at, &rank->header));
}

static void end_file(struct rank *rank)
{
    check(pak_stream_close(&rank->stream), rank->file.path);
    check(pak_file_rename(&rank->file, rank->path), rank->path);
    check(pak_file_close(&rank->file), rank->path);
}

static void put_status(struct rank *rank)
{
    struct pak_status status = {.state = PAK_STATE_FINISHED,
                                .exit_status = -1,
                                .updated = rank->now,
                                .progress = rank->started + rank->finished};
    if (rank->depth > 0) {
        status.state = PAK_STATE_SIGNAL;
        status.signal = "SIGTERM";
        status.signal_source = PAK_SOURCE_OTHER;
        status.unchanged_for = HANG_TIME;
    }
    pak_stream_advance(&rank->stream, pak_put_status(rank->stream.at, &status));
}

static void put_sites(struct rank *rank)
{
    struct pak_stream *const stream = &rank->stream;
    for (uint64_t i = 0, number = 0; i < FUNCTION_COUNT; i++)
        if (rank->sites[i].address)
            pak_stream_advance(stream, pak_put_site_totals(stream->at, number++,
                                                           rank->generator->functions[i], 0,
                                                           &rank->sites[i], NS_PER_TICK));
    static char const path[] = "/nowhere/model";
    struct pak_module *const module = calloc(1, sizeof *module + sizeof path);
    if (!module)
        abort();
    module->base = module->begin = synthetic_base(rank);
    module->end = module->begin + SYNTHETIC_CODE_BYTES;
    memcpy(module->path, path, sizeof path);
    pak_stream_advance(stream, pak_put_module(stream->at, 0, module));
    free(module);
}

static void put_mpi_totals(struct rank *rank)
{
    struct pak_stream *const stream = &rank->stream;
    struct pak_step_summary const steps = {
        .count = (uint64_t)rank->step, .model_time.calendar = -1, .cores = 1};
    pak_stream_advance(stream, pak_put_step_summary(stream->at, &steps, 0));
    for (uint64_t i = 0; i < FUNCTION_COUNT; i++)
        if (rank->functions[i].calls > 0)
            pak_stream_advance(stream,
                               pak_put_function_totals(stream->at, i, rank->generator->functions[i],
                                                       0, &rank->functions[i], NS_PER_TICK));
    for (uint64_t i = 0; i < NEIGHBOURS; i++)
        pak_stream_advance(stream, pak_put_peer_totals(stream->at, i, &rank->peers[i]));
    pak_stream_advance(stream, pak_put_comm(stream->at, 0, &rank->world));
    put_sites(rank);
}

static void put_anchors(struct rank *rank, int count)
{
    for (int i = 0; i < count; i++) {
        pak_ns_t const time = rank->now / count * (i + 1);
        struct pak_clock_reading const anchor = {time, rank->header.wall_origin + time, 0};
        pak_stream_advance(&rank->stream,
                           pak_put_wall_clock(rank->stream.at, (uint64_t)i, &anchor));
    }
}

static void put_totals(struct rank *rank)
{
    struct pak_stream *const stream = &rank->stream;
    struct pak_counts const counts = {
        .updated = rank->now, .rows = rank->finished, .flush_time = -1};
    pak_stream_advance(stream, pak_put_counts(stream->at, &counts));
    for (int i = 0; i < rank->generator->run->timers; i++) {
        struct pak_timer_totals const timer = {
            .parent = -1,
            .figures = {.calls = (uint64_t)rank->step,
                        .inclusive = rank->step * rank->timer_time,
                        .exclusive = rank->step * rank->timer_time},
            .name = rank->generator->timers[i]};
        pak_stream_advance(stream, pak_put_timer_totals(stream->at, (uint64_t)i, &timer));
    }
    struct pak_field const *const fields[] = {&rank->put, &rank->get};
    for (uint64_t i = 0; i < 2; i++)
        pak_stream_advance(stream, pak_put_field_totals(stream->at, i, &fields[i]->label,
                                                        &fields[i]->totals, NS_PER_TICK, false));
    if (rank->generator->run->mpi)
        put_mpi_totals(rank);
    put_anchors(rank, rank->generator->run->mpi ? MOST_ANCHORS : 1);
}

static void end_section(struct pak_stream *stream, char const *key, uint64_t blanks)
{
    uint64_t const checksum = pak_stream_take_checksum(stream);
    pak_stream_advance(stream, pak_put_checksum(stream->at, key, checksum));
    pak_stream_pad(stream, pak_stream_position(stream) + blanks);
    pak_stream_advance(stream, pak_put_string(stream->at, "\n"));
    pak_stream_take_checksum(stream);
}

static void write_trace(struct rank *rank)
{
    begin_file(rank, "trace");
    synthetic_run_model(rank);
    put_status(rank);
    put_totals(rank);
    end_file(rank);
}

static void write_open_file(struct rank *rank)
{
    struct pak_stream *const stream = &rank->stream;
    begin_file(rank, "open");
    pak_stream_take_checksum(stream);
    for (int i = 0; i < rank->depth; i++)
        pak_stream_advance(stream, pak_put_open_row(stream->at, &rank->context, &rank->open[i]));
    for (int i = 0; i < rank->request_count; i++)
        pak_stream_advance(stream,
                           pak_put_open_row(stream->at, &rank->context, &rank->requests[i]));
    put_status(rank);
    end_section(stream, PAK_CHECKSUM_KEY, SPARE_BYTES);
    put_totals(rank);
    end_section(stream, PAK_TOTALS_CHECKSUM_KEY, 0);
    end_file(rank);
}

static void put_step(struct rank *rank, int step)
{
    struct pak_stream *const stream = &rank->stream;
    char date[DATE_BYTES];
    synthetic_date(date, step);
    struct pak_step_row row = {.step = (uint64_t)step,
                               .datetime = date,
                               .tstart = (step - 1) * STEP_TIME,
                               .tend = step * STEP_TIME,
                               .calls = 1,
                               .exclusive = rank->timer_time};
    for (int i = 0; i <= rank->generator->run->timers; i++) {
        row.timer = i < rank->generator->run->timers ? rank->generator->timers[i] : NULL;
        row.inclusive = row.timer ? rank->timer_time : STEP_TIME;
        pak_stream_advance(stream, pak_put_step_row(stream->at, &row));
    }
}

static void write_step_file(struct rank *rank)
{
    struct pak_header const *const header = &rank->header;
    char const *const component = header->component.name->text;
    check(pak_path_format(rank->path, "%s/timer_stats_%s.csv", rank->generator->plan.directory.path,
                          component),
          component);
    create_file(rank);
    pak_stream_advance(&rank->stream, pak_put_step_header(rank->stream.at, header->run_id,
                                                          &header->place, component, false));
    for (int step = 1; step <= rank->step; step++)
        put_step(rank, step);
    end_file(rank);
}

static struct pak_component component_of(struct generator *generator, int rank)
{
    int const half = generator->run->ranks / 2;
    if (is_atmo(generator->run, rank))
        return (struct pak_component){synthetic_name(generator, "atmo"), rank, half};
    return (struct pak_component){synthetic_name(generator, "ocean"), rank - half,
                                  generator->run->ranks - half};
}

static struct pak_label label_of(struct generator *generator, int type, bool is_flux)
{
    return (struct pak_label){synthetic_name(generator, is_flux ? "flux" : "sst"),
                              generator->names.empty, synthetic_name(generator, "grid"), type,
                              type == PAK_EVENT_TYPE_PUT ? 0 : -1};
}

static void write_rank(struct generator *generator, int number)
{
    struct synthetic_run const *const run = generator->run;
    struct rank rank = {
        .generator = generator,
        .header = {.run_id = generator->plan.directory.run_id,
                   .place = {number, run->ranks, number, run->ranks},
                   .component = component_of(generator, number),
                   .host = rank.host,
                   .pid = 1000 + number % RANKS_PER_HOST,
                   .mode = "live",
                   .stride = 1,
                   .interval = PAK_SECOND,
                   .wall_origin = generator->plan.directory.wall_origin,
                   .clock = "monotonic",
                   .is_preloaded = run->mpi},
        .put.label = label_of(generator, PAK_EVENT_TYPE_PUT, is_atmo(run, number)),
        .get.label = label_of(generator, PAK_EVENT_TYPE_GET, !is_atmo(run, number)),
        /* Ranks compute for 80 to 89 % of a step. */
        .timer_time = STEP_TIME / 100 * (80 + number % 10) / (run->timers + 1),
    };
    rank.context = (struct pak_row_context){number, rank.header.component.name, 0, run->mpi};
    (void)snprintf(rank.host, sizeof rank.host, "node%04d", number / RANKS_PER_HOST);
    write_trace(&rank);
    if (rank.depth > 0)
        write_open_file(&rank);
    if (run->mpi && rank.header.component.rank == 0)
        write_step_file(&rank);
}

static void begin_run(struct generator *generator, char const *dir)
{
    struct synthetic_run const *const run = generator->run;
    struct pak_output_plan *const plan = &generator->plan;
    static struct pak_settings settings;
    static struct pak_recorder recorder;
    static struct pak_mpi_record mpi;
    recorder.mpi = run->mpi ? &mpi : NULL;
    plan->recorder = &recorder;
    pak_clock_init(false); /* so that a tick is a nanosecond */
    pak_settings_read(&settings, true);
    pak_settings_apply_capacity(&settings, 0);
    settings.trace = 1;
    settings.write_mode = PAK_MODE_LIVE;
    settings.stride = 1;
    plan->options = pak_settings_for_output(&settings);
    plan->place = (struct pak_place){0, run->ranks, 0, run->ranks};
    check(pak_path_format(settings.dir, "%s", dir), dir);
    check(pak_run_directory_claim(&plan->directory, settings.dir, settings.run,
                                  (struct pak_claimant){.began = pak_ns_monotonic()}),
          dir);
    /* A hung rank's next record would be due after twice the time. Until then, `pak hang` would
     * wait for it and read the run again. */
    plan->directory.wall_origin -= run->steps * STEP_TIME + 3 * HANG_TIME;
    if (pak_metadata_write(plan, run->ending == SYNTHETIC_FINISHED, 0) < 0)
        exit(EXIT_FAILURE);
}

void synthetic_run_write(struct synthetic_run const *run, char const *dir)
{
    static char const *const functions[FUNCTION_COUNT] = {
        "MPI_Init", "MPI_Irecv", "MPI_Isend", "MPI_Waitall", "MPI_Allreduce", "MPI_Finalize"};
    struct generator *const generator = calloc(1, sizeof *generator);
    if (!generator || pak_names_init(&generator->names, pak_put_cell) < 0)
        errx(EXIT_FAILURE, "out of memory");
    generator->run = run;
    for (int i = 0; i < run->timers; i++)
        generator->timers[i] = synthetic_numbered_name(generator, "kernel", i);
    for (int i = 0; i < FUNCTION_COUNT; i++)
        generator->functions[i] = synthetic_name(generator, functions[i]);
    begin_run(generator, dir);
    for (int rank = 0; rank < run->ranks; rank++)
        write_rank(generator, rank);
    pak_names_destroy(&generator->names);
    free(generator);
}
