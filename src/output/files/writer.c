#include "output/files/writer.h"

#include "base/log.h"
#include "base/signal_action.h"
#include "output/files/launch.h"
#include "output/files/newest.h"

#include <errno.h>
#include <unistd.h>

/* What sparing updates may write, in bytes. */
enum {
    ALLOWANCE = 900,       /* an interval */
    SITES_ALLOWANCE = 75,  /* on top of that */
    MOST_FOR_EVENTS = 600, /* more is not charged, so that the totals always get their turn */
    MAX_DEBT = 4096,
    MAX_CREDIT = 64 * 1024,
    MAX_SITES_CREDIT = 256 * 1024, /* enough to write the totals whole */
    /* So a small job that is killed early has all its figures, where it would have next to none. */
    FIRST_CREDIT = 32 * 1024,
    FIRST_SITES_CREDIT = 16 * 1024
};

/* A further wall-clock anchor means writing the totals whole. */
enum { SPARING_LAST_ROWS = 1, SPARING_INTERVALS_PER_ANCHOR = 256 };

/* Logs the wall clock against ours. It takes the quickest of several tries, since an interrupted
 * one would look like drift. */
static void log_wall_clock(struct pak_writer *writer)
{
    struct pak_clock_reading best = {.uncertainty = PAK_FOREVER};
    for (int i = 0; i < 3; i++) {
        pak_ns_t const before = pak_ns_wall();
        pak_ns_t const time = pak_clock_now_ns() - writer->context.origin;
        pak_ns_t const width = pak_ns_wall() - before;
        if (width < best.uncertainty)
            best = (struct pak_clock_reading){time, before + (width > 0 ? width / 2 : 0), width};
    }
    pak_clock_log_add(&writer->wall_clock, best);
}

void pak_writer_init(struct pak_writer *writer, struct pak_output_plan *plan)
{
    writer->plan = plan;
    writer->context = (struct pak_row_context){plan->place.rank, NULL, pak_plan_origin(plan),
                                               plan->recorder->mpi != NULL};
    writer->open.file.fd = -1;
    pak_trace_file_init(&writer->trace, plan->options.max_bytes, plan->options.is_sparing);
    pak_history_init(&writer->history, writer->context.origin, plan->options.interval,
                     plan->place.world_rank);
    writer->credit = (struct pak_credit){.general = FIRST_CREDIT, .sites = FIRST_SITES_CREDIT};
    writer->credited = pak_clock_now_ns();
    if (plan->options.is_sparing)
        writer->wall_clock.spacing = SPARING_INTERVALS_PER_ANCHOR * plan->options.interval;
    atomic_init(&writer->exit_status, -1);
    log_wall_clock(writer);
}

void pak_writer_start_timing(struct pak_writer *writer)
{
    if (writer->plan->options.measures_flush_time)
        writer->writing_since = pak_clock_now_ns();
}

void pak_writer_stop_timing(struct pak_writer *writer)
{
    if (writer->plan->options.measures_flush_time)
        writer->flush_time += pak_clock_now_ns() - writer->writing_since;
}

static uint64_t dropped_from_rings(struct pak_writer *writer)
{
    bool const takes_no_more = PAK_GET(writer->error) != 0 ||
                               pak_trace_file_is_behind(&writer->trace, writer->plan->recorder);
    uint64_t gone = 0;
    PAK_FOR_EACH_THREAD (thread, writer->plan->recorder) {
        uint64_t const head = PAK_ACQUIRE(thread->ring.head);
        uint64_t const consumed = PAK_ACQUIRE(thread->progress.consumed);
        uint64_t const within_reach = takes_no_more ? 0 : thread->ring.capacity + thread->ring.kept;
        gone += head > consumed + within_reach ? head - within_reach : consumed;
    }
    uint64_t const rows = pak_trace_file_rows(&writer->trace);
    return gone > rows ? gone - rows : 0;
}

uint64_t pak_writer_dropped(struct pak_writer *writer)
{
    if (!PAK_GET(writer->has_files))
        return 0;
    return dropped_from_rings(writer) + PAK_GET(writer->plan->recorder->abandoned);
}

uint64_t pak_writer_unwritten(struct pak_writer *writer)
{
    uint64_t const rows = pak_trace_file_rows(&writer->trace);
    uint64_t const finished = pak_recorder_count(writer->plan->recorder).finished;
    return PAK_GET(writer->has_files) ? finished - rows : 0;
}

/* Returns the time. */
static pak_ns_t note_progress(struct pak_writer *writer)
{
    uint64_t const progress = pak_recorder_progress(writer->plan->recorder);
    pak_ns_t const now = pak_clock_now_ns();
    if (progress != writer->progress || writer->progress_time == 0) {
        writer->progress = progress;
        writer->progress_time = now;
    }
    return now;
}

void pak_writer_measure(struct pak_writer *writer)
{
    note_progress(writer);
    pak_history_measure(&writer->history, writer->plan->recorder);
}

static struct pak_status take_status(struct pak_writer *writer)
{
    pak_ns_t const now = note_progress(writer);
    uint64_t const progress = writer->progress;
    struct pak_status status = {
        .state = PAK_GET(writer->state),
        .exit_status = PAK_GET(writer->exit_status),
        .skipped_finalize = PAK_GET(writer->skipped_finalize),
        .mpi_error = PAK_GET(writer->mpi_error),
        .write_error = PAK_GET(writer->error),
        .signal = PAK_ACQUIRE(writer->cause.name),
        .updated = now - writer->context.origin,
        .progress = progress,
        .unchanged_for = now > writer->progress_time ? now - writer->progress_time : 0,
        .dropped = pak_writer_dropped(writer),
    };
    status.signal_source = PAK_GET(writer->cause.source);
    bool const is_in_handler = pak_cause_is_active(&writer->cause, now);
    if (status.signal && status.state == PAK_STATE_RUNNING &&
        (is_in_handler || progress == PAK_GET(writer->progress_at_signal)))
        status.state = PAK_STATE_SIGNAL;
    pak_ns_t const ended = atomic_load(&writer->cause.ended);
    status.has_ended = ended != 0 && (is_in_handler || status.state == PAK_STATE_EXITED ||
                                      status.exit_status >= 0);
    status.ended = ended - writer->context.origin;
    return status;
}

/* A ring becomes resident as it fills, which looks like a leak. A coarse figure seldom changes. */
static uint64_t ring_memory(struct pak_recorder *recorder)
{
    uint64_t const mebibyte = 1 << 20;
    uint64_t bytes = 0;
    PAK_FOR_EACH_THREAD (thread, recorder) {
        uint64_t const head = PAK_ACQUIRE(thread->ring.head);
        uint64_t const slots = thread->ring.capacity + thread->ring.kept;
        bytes += (head < slots ? head : slots) * sizeof(struct pak_event);
    }
    return (bytes + mebibyte - 1) / mebibyte * mebibyte;
}

static struct pak_totals take_totals(struct pak_writer *writer)
{
    struct pak_recorder *const recorder = writer->plan->recorder;
    struct pak_recorder_counts const counts = pak_recorder_count(recorder);
    pak_ns_t const now = pak_clock_now_ns();
    pak_ns_t const updated = now - writer->context.origin;
    log_wall_clock(writer);

    pak_signal_handler *const own_handler = PAK_GET(writer->own_handler);
    pak_ns_t const flush_time = writer->flush_time + now - writer->writing_since;
    return (struct pak_totals){
        .counts = {.updated = updated,
                   .rows = pak_trace_file_rows(&writer->trace),
                   .filtered = counts.filtered,
                   .refused = PAK_GET(recorder->refused),
                   .untotalled = counts.untotalled,
                   .ring_memory = ring_memory(recorder),
                   .paused = pak_recorder_paused(recorder),
                   .costs = pak_recorder_costs(recorder),
                   .setups_begun = PAK_GET(recorder->setups_begun),
                   .catches_sigterm = own_handler
                                          ? pak_signal_action(SIGTERM).sa_sigaction == own_handler
                                          : writer->plan->options.catches_signals,
                   .coupler = PAK_GET(recorder->coupler),
                   .coupler_site = PAK_GET(recorder->coupler_site),
                   .flush_time = writer->plan->options.measures_flush_time ? flush_time : -1},
        .recorder = recorder,
        .history = &writer->history,
        .clock_checks = &writer->clock_checks,
        .wall_clock = &writer->wall_clock,
        .stacks = {.has_look = pak_writer_has_look(writer),
                   .progress = atomic_load(&writer->progress_at_look) - 1,
                   .cause = &writer->cause,
                   .has_samples = writer->plan->options.sample_rate > 0,
                   .origin = writer->context.origin,
                   .scratch = &writer->stack_scratch},
    };
}

/* Keeps the first error, and returns whether there has been none. */
static bool check(struct pak_writer *writer, struct pak_file const *file, int error)
{
    if (error && PAK_GET(writer->error) == 0) {
        writer->failed_file = file;
        PAK_SET(writer->error, error);
    }
    return PAK_GET(writer->error) == 0;
}

void pak_writer_log_failure(struct pak_writer *writer)
{
    if (PAK_LIKELY(PAK_GET(writer->error) == 0) || writer->failure_is_logged)
        return;
    writer->failure_is_logged = true;
    char const *const path = writer->failed_file->path;
    pak_problem_with_file(&writer->plan->problems, "cannot write",
                          path[0] ? path : writer->plan->directory.path, PAK_GET(writer->error));
}

static void begin_open_update(struct pak_writer *writer, struct pak_header const *header,
                              size_t last_rows)
{
    struct pak_recorder *const recorder = writer->plan->recorder;
    pak_open_file_begin_update(&writer->open, header, recorder, &writer->context,
                               pak_trace_file_is_behind(&writer->trace, recorder) ? last_rows : 0);
}

PAK_INLINE void end_open_update(struct pak_writer *writer, bool with_totals)
{
    struct pak_status const status = take_status(writer);
    struct pak_totals totals;
    with_totals = with_totals || pak_open_file_needs_totals(&writer->open);
    if (with_totals)
        totals = take_totals(writer);
    check(writer, &writer->open.file,
          pak_open_file_end_update(&writer->open, &status, with_totals ? &totals : NULL));
}

/* Rewriting in place mostly works even on a full disk, so the open file can still say
 * that the output has stopped, and how much it lacks. */
static void note_failure(struct pak_writer *writer)
{
    if (PAK_GET(writer->error) == 0 || writer->open.file.fd < 0 || writer->open.rows.end == 0)
        return;
    begin_open_update(writer, NULL, PAK_MAX_LAST_ROWS);
    end_open_update(writer, true);
}

static void write_trailer(struct pak_writer *writer)
{
    struct pak_status const status = take_status(writer);
    struct pak_totals const totals = take_totals(writer);
    check(writer, &writer->trace.file,
          pak_trace_file_write_trailer(&writer->trace, &status, &totals));
}

typedef int row_writer(struct pak_trace_file *, struct pak_recorder *,
                       struct pak_row_context const *);

PAK_INLINE bool write_rows(struct pak_writer *writer, row_writer *write)
{
    return check(writer, &writer->trace.file,
                 write(&writer->trace, writer->plan->recorder, &writer->context));
}

/* Each return after a system call is mispredicted, so an instant event makes few calls. */
PAK_INLINE void write_events(struct pak_writer *writer, row_writer *write, size_t last_rows,
                             bool with_totals)
{
    if (!pak_writer_is_active(writer))
        return;
    begin_open_update(writer, NULL, last_rows);
    if (write_rows(writer, write))
        end_open_update(writer, with_totals);
    note_failure(writer);
}

void pak_writer_write_rows(struct pak_writer *writer)
{
    if (pak_writer_is_active(writer) && !write_rows(writer, pak_trace_file_append))
        note_failure(writer);
}

void pak_writer_write_events(struct pak_writer *writer)
{
    write_events(writer, pak_trace_file_append, PAK_MAX_LAST_ROWS, false);
}

void pak_writer_write_events_and_totals(struct pak_writer *writer)
{
    write_events(writer, pak_trace_file_append, PAK_MAX_LAST_ROWS, true);
}

void pak_writer_write_newest(struct pak_writer *writer)
{
    write_events(writer, pak_trace_file_write_newest, PAK_MAX_LAST_ROWS, true);
}

/* The sites also get what the rest has no room to save. */
static void earn_credit(struct pak_writer *writer)
{
    enum { SHARES = ALLOWANCE / SITES_ALLOWANCE };
    _Static_assert(ALLOWANCE % SITES_ALLOWANCE == 0, "both accounts earn whole bytes at once");
    struct pak_credit *const credit = &writer->credit;
    pak_ns_t const time_per_byte = writer->plan->options.interval / SITES_ALLOWANCE;
    int64_t const earned = (pak_clock_now_ns() - writer->credited) / time_per_byte;
    writer->credited += earned * time_per_byte;
    int64_t const for_history = pak_history_is_overdue(&writer->history) ? SHARES / 4 * earned : 0;
    credit->history += for_history;
    credit->general += SHARES * earned - for_history;
    int64_t const excess = credit->general > MAX_CREDIT ? credit->general - MAX_CREDIT : 0;
    credit->general -= excess;
    credit->sites += earned + excess;
    if (credit->sites > MAX_SITES_CREDIT)
        credit->sites = MAX_SITES_CREDIT;
}

/* The open events and the status always go out. Totals that cost more than is left wait. */
static void update_sparingly(struct pak_writer *writer)
{
    struct pak_open_file *const open = &writer->open;
    earn_credit(writer);
    open->mirror.written = 0;
    write_events(writer, pak_trace_file_append, SPARING_LAST_ROWS, false);
    writer->credit.general -=
        open->mirror.written < MOST_FOR_EVENTS ? (int64_t)open->mirror.written : MOST_FOR_EVENTS;
    if (!pak_writer_is_active(writer) || writer->credit.general < -MAX_DEBT)
        return;

    struct pak_totals const totals = take_totals(writer);
    check(writer, &open->file, pak_open_file_amend_totals(open, &totals, &writer->credit));
    note_failure(writer);
}

void pak_writer_update(struct pak_writer *writer)
{
    if (writer->plan->options.is_sparing)
        update_sparingly(writer);
    else
        pak_writer_write_events_and_totals(writer);
}

void pak_writer_write_all(struct pak_writer *writer)
{
    pak_writer_measure(writer);
    pak_writer_write_newest(writer);
    /* If it is the open file that has failed, only the trace can say so. */
    if (writer->trace.file.fd >= 0 && writer->failed_file != &writer->trace.file)
        write_trailer(writer);
    note_failure(writer);
}

void pak_writer_write_all_open_file_first(struct pak_writer *writer)
{
    if (pak_writer_is_active(writer)) {
        begin_open_update(writer, NULL, PAK_MAX_LAST_ROWS);
        end_open_update(writer, true);
    }
    pak_writer_write_all(writer);
}

bool pak_writer_recover(struct pak_writer *writer)
{
    if (atomic_load(&writer->is_moving_files))
        return false;
    pak_trace_file_recover(&writer->trace, writer->plan->recorder);
    pak_open_file_recover(&writer->open);
    return true;
}

void pak_writer_take_late_results(struct pak_writer *writer, int of_trace, int of_open_file)
{
    if (!of_trace && !of_open_file)
        return;
    if (of_trace)
        PAK_SET(writer->unconfirmed_rows,
                pak_trace_file_rows(&writer->trace) - writer->synced_rows);
    pak_open_file_recover(&writer->open);
    check(writer, &writer->trace.file, of_trace);
    check(writer, &writer->open.file, of_open_file);
    pak_writer_write_all(writer);
}

void pak_writer_confirm(struct pak_writer *writer)
{
    int const of_trace = pak_file_confirm(&writer->trace.file);
    pak_writer_take_late_results(writer, of_trace, pak_file_confirm(&writer->open.file));
}

/* A file that stays behind would be taken for that of a rank which has stopped. */
static void remove_file(struct pak_writer *writer, struct pak_file *file)
{
    int const error = pak_file_remove(file);
    if (error)
        pak_problem_with_file(&writer->plan->problems, "cannot remove", file->path, error);
}

static void remove_files(struct pak_writer *writer)
{
    PAK_SET(writer->has_files, false);
    writer->synced_rows = 0;
    remove_file(writer, &writer->open.file);
    remove_file(writer, &writer->trace.file);
}

void pak_writer_close(struct pak_writer *writer)
{
    if (PAK_GET(writer->is_withdrawn))
        remove_files(writer);
    pak_writer_write_all(writer);
    atomic_store(&writer->is_moving_files, true);
    atomic_store(&writer->is_closed, true);
    pak_writer_take_late_results(writer, pak_file_close(&writer->trace.file), 0);
    if (PAK_GET(writer->error) == 0 && writer->open.open_count == 0)
        remove_file(writer, &writer->open.file);
    check(writer, &writer->open.file, pak_file_close(&writer->open.file));
}

void pak_writer_read_size_limit(struct pak_writer *writer)
{
    pak_file_read_size_limit(&writer->trace.file);
    writer->open.file.size_limit = writer->trace.file.size_limit;
}

void pak_writer_check_directory(struct pak_writer *writer)
{
    struct pak_output_plan const *const plan = writer->plan;
    bool const is_shared = plan->alignment.uncertainty < 0;
    if (writer->removal_is_logged ||
        !(is_shared ? plan->directory.made_shared : plan->place.rank == 0))
        return;
    char const *const path =
        writer->trace.file.fd >= 0 ? writer->trace.file.path : plan->directory.path;
    if (access(path, F_OK) == 0 || (errno != ENOENT && errno != ESTALE))
        return;
    writer->removal_is_logged = true;
    pak_log_texts(-1, (char const *[]){"the run in ", plan->directory.path,
                                       " was deleted or moved; the model goes on, but a deleted "
                                       "trace is lost and pak hang cannot watch it",
                                       NULL});
}

static void write_headers(struct pak_writer *writer, struct pak_component const *component)
{
    struct pak_output_plan const *const plan = writer->plan;
    struct pak_header const header = {
        .run_id = plan->directory.run_id,
        .place = plan->place,
        .component = *component,
        .host = pak_launch()->host,
        .pid = getpid(),
        .pid_namespace = pak_pid_namespace(),
        .mode = plan->options.write_mode_name,
        .stride = plan->options.stride,
        .interval = plan->options.interval,
        .standstill = plan->options.is_sparing ? plan->options.standstill : 0,
        .wall_origin = plan->directory.wall_origin,
        .clock = pak_clock_name(),
        .alignment = plan->alignment,
        .clock_origin = writer->context.origin,
        .is_preloaded = writer->context.with_mpi,
    };

    char path[PATH_MAX];
    char const *const name = pak_component_text(component);
    struct pak_file const *const trace = &writer->trace.file;
    struct pak_file *const open = &writer->open.file;
    bool const is_new = open->fd < 0;
    if (!check(
            writer, trace,
            pak_run_directory_csv_path(path, &plan->directory, "trace", name, plan->place.rank)) ||
        !check(writer, trace,
               pak_trace_file_set_header(&writer->trace, path, &header, plan->recorder)) ||
        !check(
            writer, open,
            pak_run_directory_csv_path(path, &plan->directory, "open", name, plan->place.rank)) ||
        (is_new && !check(writer, open, pak_open_file_create_draft(&writer->open, path))))
        return;
    pak_writer_measure(writer);
    begin_open_update(writer, &header, PAK_MAX_LAST_ROWS);
    end_open_update(writer, true);
    if (PAK_GET(writer->error) == 0)
        check(writer, open, pak_file_rename(open, path));
    if (PAK_GET(writer->error) != 0 && is_new)
        pak_file_remove(open);
}

static void provide_files(struct pak_writer *writer, struct pak_component const *component,
                          bool are_wanted)
{
    atomic_store(&writer->is_moving_files, true);
    writer->context.component = component->name;
    PAK_SET(writer->has_files, are_wanted);
    if (!are_wanted) {
        remove_files(writer);
    } else if (PAK_GET(writer->error) == 0) {
        write_headers(writer, component);
        note_failure(writer);
    }
    atomic_store(&writer->is_moving_files, false);
}

static bool needs_files_on_standby(struct pak_writer *writer)
{
    return PAK_GET(writer->is_on_standby) &&
           (PAK_GET(writer->has_failed) ||
            (PAK_GET(writer->is_stuck) && PAK_GET(writer->state) == PAK_STATE_RUNNING));
}

void pak_writer_follow_component(struct pak_writer *writer)
{
    struct pak_output_plan const *const plan = writer->plan;
    struct pak_component const component = pak_component_current(&plan->recorder->component);
    int const rank = component.rank >= 0 ? component.rank : plan->place.rank;
    bool const is_chosen = rank % plan->options.stride == 0;
    PAK_SET(writer->is_on_standby, !is_chosen && plan->options.is_sparing);
    provide_files(writer, &component, is_chosen || needs_files_on_standby(writer));
}

void pak_writer_follow_need(struct pak_writer *writer)
{
    if (PAK_GET(writer->is_on_standby) && !PAK_GET(writer->is_closed) &&
        needs_files_on_standby(writer) != PAK_GET(writer->has_files))
        pak_writer_follow_component(writer);
}
