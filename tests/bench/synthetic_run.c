#include "synthetic_run.h"

#include "format/escape.h"
#include "format/number.h"
#include "output/metadata.h"
#include "output/stream.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>

#define STEP_TIME PAK_SECOND
#define HANG_TIME (3600 * PAK_SECOND)
#define NS_PER_TICK ((uint64_t)1 << PAK_CLOCK_SLOPE_BITS)

enum { RANKS_PER_HOST = 128, MAX_OPEN = 4, SPARE_BYTES = 384, YEAR_2000 = 946684800 };

struct generator {
    struct synthetic_run const *run;
    struct pak_output_plan plan;
    struct pak_names names;
    struct pak_name const *timers[SYNTHETIC_MAX_TIMERS];
    char buffer[PAK_STREAM_BYTES];
};

struct rank {
    struct generator *generator;
    struct pak_header header;
    struct pak_row_context context;
    char host[32];
    struct pak_field put, get;
    char path[PATH_MAX];
    struct pak_file file;
    struct pak_stream stream;

    pak_ns_t now;
    int step;
    uint64_t started, finished;
    struct pak_event open[MAX_OPEN];
    int depth;
    pak_ns_t timer_time; /* of one call */
};

static void check(int error, char const *what)
{
    errno = error;
    if (error)
        err(EXIT_FAILURE, "cannot write %s", what);
}

static struct pak_name const *name_of(struct generator *generator, char const *text)
{
    struct pak_name const *name = NULL;
    check(pak_names_intern(&generator->names, text, &name) < 0 ? ENOMEM : 0, text);
    return name;
}

static struct pak_name const *numbered_name(struct generator *generator, char const *prefix,
                                            int number)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%s_%d", prefix, number);
    return name_of(generator, text);
}

/* ---- The model ---- */

static struct pak_event *start(struct rank *rank, int type, struct pak_name const *name)
{
    struct pak_name const *const empty = rank->generator->names.empty;
    struct pak_event *const event = &rank->open[rank->depth];
    event->core = (struct pak_event_core){.start = (pak_ticks_t)rank->now,
                                          .id = rank->started++,
                                          .name = name,
                                          .component = empty,
                                          .grid = empty,
                                          .put_idx = -1,
                                          .action = -1,
                                          .depth = (uint16_t)rank->depth++,
                                          .type = (uint8_t)type,
                                          .flags = PAK_EVENT_IN_NS};
    return event;
}

static void start_region(struct rank *rank, char const *name)
{
    start(rank, PAK_EVENT_TYPE_REGION, name_of(rank->generator, name));
}

/* A step is an hour of model time. */
static void start_exchange(struct rank *rank, struct pak_label const *label)
{
    struct pak_event *const event = start(rank, label->type, label->name);
    event->core.grid = label->grid;
    event->core.put_idx = label->put_idx;
    event->core.action = PAK_ACTION_COUPLING;
    event->core.flags |= PAK_EVENT_HAS_DATE;
    time_t const seconds = YEAR_2000 + (time_t)rank->step * 3600;
    struct tm date;
    event->date.copied.length = (uint8_t)strftime(event->date.copied.text, PAK_DATE_BYTES,
                                                  "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &date));
}

static struct pak_event const *stop_after(struct rank *rank, pak_ns_t time)
{
    struct pak_event *const event = &rank->open[--rank->depth];
    rank->now += time;
    rank->finished++;
    event->core.end = (pak_ticks_t)rank->now;
    pak_stream_advance(&rank->stream, pak_put_finished_row(rank->stream.at, &rank->context, event));
    return event;
}

static void exchange(struct rank *rank, struct pak_field *field, pak_ns_t time)
{
    start_exchange(rank, &field->label);
    pak_field_count(field, stop_after(rank, time), (pak_ticks_t)time);
}

static void run_step(struct rank *rank)
{
    pak_ns_t const end = rank->now + STEP_TIME;
    start_region(rank, "physics");
    for (int i = 0; i < rank->generator->run->timers; i++) {
        start(rank, PAK_EVENT_TYPE_REGION, rank->generator->timers[i]);
        stop_after(rank, rank->timer_time);
    }
    stop_after(rank, rank->timer_time);
    exchange(rank, &rank->put, STEP_TIME / 1000);
    exchange(rank, &rank->get, end - rank->now);
}

static bool is_atmo(struct synthetic_run const *run, int rank)
{
    return rank < run->ranks / 2;
}

static void hang(struct rank *rank)
{
    struct synthetic_run const *const run = rank->generator->run;
    int const number = rank->context.rank;
    if (run->places > 0)
        start(rank, PAK_EVENT_TYPE_REGION,
              numbered_name(rank->generator, "place", number % run->places));
    if (run->ending == SYNTHETIC_STRAGGLER && number == run->straggler) {
        start_region(rank, "physics");
    } else {
        if (run->ending == SYNTHETIC_STRAGGLER && is_atmo(run, number))
            exchange(rank, &rank->put, STEP_TIME / 1000);
        start_exchange(rank, &rank->get.label);
    }
    rank->now += HANG_TIME;
}

static void run_model(struct rank *rank)
{
    start_region(rank, "time_loop");
    for (; rank->step < rank->generator->run->steps; rank->step++)
        run_step(rank);
    if (rank->generator->run->ending == SYNTHETIC_FINISHED)
        stop_after(rank, 0);
    else
        hang(rank);
}

/* ---- The files ---- */

static void begin_file(struct rank *rank, char const *kind)
{
    char *const path = rank->path;
    check(pak_path_format(path, "%s/%s_%s_%06d.csv", rank->generator->plan.run.directory, kind,
                          rank->context.component->text, rank->context.rank),
          kind);
    check(pak_file_create_draft(&rank->file, path), path);
    rank->stream = pak_stream_open(&rank->file, rank->generator->buffer, 0);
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

static void put_totals(struct rank *rank)
{
    struct pak_stream *const stream = &rank->stream;
    struct pak_counts const counts = {
        .updated = rank->now, .rows = rank->finished, .flush_time = -1};
    pak_stream_advance(stream, pak_put_counts(stream->at, &counts));
    for (int i = 0; i < rank->generator->run->timers; i++) {
        struct pak_timer_totals const timer = {.parent = -1,
                                               .calls = (uint64_t)rank->step,
                                               .inclusive = rank->step * rank->timer_time,
                                               .exclusive = rank->step * rank->timer_time,
                                               .name = rank->generator->timers[i]};
        pak_stream_advance(stream, pak_put_timer_totals(stream->at, (uint64_t)i, &timer));
    }
    struct pak_field const *const fields[] = {&rank->put, &rank->get};
    for (uint64_t i = 0; i < 2; i++)
        pak_stream_advance(stream, pak_put_field_totals(stream->at, i, &fields[i]->label,
                                                        &fields[i]->totals, NS_PER_TICK));
    struct pak_clock_reading const anchor = {rank->now, rank->header.wall_origin + rank->now, 0};
    pak_stream_advance(stream, pak_put_wall_clock(stream->at, 0, &anchor));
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
    run_model(rank);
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
    put_status(rank);
    end_section(stream, PAK_CHECKSUM_KEY, SPARE_BYTES);
    put_totals(rank);
    end_section(stream, PAK_TOTALS_CHECKSUM_KEY, 0);
    end_file(rank);
}

static struct pak_component component_of(struct generator *generator, int rank)
{
    int const half = generator->run->ranks / 2;
    if (is_atmo(generator->run, rank))
        return (struct pak_component){name_of(generator, "atmo"), rank, half};
    return (struct pak_component){name_of(generator, "ocean"), rank - half,
                                  generator->run->ranks - half};
}

static struct pak_label label_of(struct generator *generator, int type, bool is_flux)
{
    return (struct pak_label){name_of(generator, is_flux ? "flux" : "sst"), generator->names.empty,
                              name_of(generator, "grid"), type,
                              type == PAK_EVENT_TYPE_PUT ? 0 : -1};
}

static void write_rank(struct generator *generator, int number)
{
    struct synthetic_run const *const run = generator->run;
    struct rank rank = {
        .generator = generator,
        .header = {.run_id = generator->plan.run.id,
                   .place = {number, run->ranks, number, run->ranks},
                   .component = component_of(generator, number),
                   .host = rank.host,
                   .pid = 1000 + number % RANKS_PER_HOST,
                   .mode = "live",
                   .stride = 1,
                   .interval = PAK_SECOND,
                   .wall_origin = generator->plan.run.wall_origin,
                   .clock = "monotonic"},
        .put.label = label_of(generator, PAK_EVENT_TYPE_PUT, is_atmo(run, number)),
        .get.label = label_of(generator, PAK_EVENT_TYPE_GET, !is_atmo(run, number)),
        /* Ranks compute for 80 to 89 % of a step. */
        .timer_time = STEP_TIME / 100 * (80 + number % 10) / (run->timers + 1),
    };
    rank.context = (struct pak_row_context){number, rank.header.component.name, 0, false};
    (void)snprintf(rank.host, sizeof rank.host, "node%04d", number / RANKS_PER_HOST);
    write_trace(&rank);
    if (rank.depth > 0)
        write_open_file(&rank);
}

static void begin_run(struct generator *generator, char const *dir)
{
    struct synthetic_run const *const run = generator->run;
    struct pak_output_plan *const plan = &generator->plan;
    static struct pak_recorder not_preloaded;
    plan->recorder = &not_preloaded;
    pak_settings_read(&plan->settings, true);
    pak_settings_apply_capacity(&plan->settings, 0);
    plan->settings.trace = 1;
    plan->settings.write_mode = PAK_MODE_LIVE;
    plan->settings.stride = 1;
    plan->place = (struct pak_place){0, run->ranks, 0, run->ranks};
    check(pak_path_format(plan->settings.dir, "%s", dir), dir);
    check(pak_run_claim(&plan->run, &plan->settings,
                        (struct pak_claimant){.began = pak_ns_monotonic()}),
          dir);
    plan->run.wall_origin -= run->steps * STEP_TIME + 2 * HANG_TIME;
    if (pak_metadata_write(plan, run->ending == SYNTHETIC_FINISHED, 0) < 0)
        exit(EXIT_FAILURE);
}

void synthetic_run_write(struct synthetic_run const *run, char const *dir)
{
    struct generator *const generator = calloc(1, sizeof *generator);
    if (!generator || pak_names_init(&generator->names, pak_put_cell) < 0)
        errx(EXIT_FAILURE, "out of memory");
    generator->run = run;
    for (int i = 0; i < run->timers; i++)
        generator->timers[i] = numbered_name(generator, "kernel", i);
    begin_run(generator, dir);
    for (int rank = 0; rank < run->ranks; rank++)
        write_rank(generator, rank);
    pak_names_destroy(&generator->names);
    free(generator);
}
