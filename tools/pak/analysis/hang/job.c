#include "analysis/hang/job.h"

#include "model/elapsed.h"
#include "model/lost_rows.h"
#include "model/mpi_traits.h"
#include "output/files/plan.h"
#include "util/memory.h"
#include "util/numbering.h"

#include <inttypes.h>
#include <pak.h>
#include <stdlib.h>

pak_ns_t hang_time(struct pak_snapshot const *pak, pak_ns_t time)
{
    return pak_bounded(pak_axis_time(pak, pak_bounded(time)));
}

struct hang_rank const *hang_job_find_rank(struct hang_job const *job, int64_t world_rank)
{
    struct pak_process const *const process = pak_process_of(&job->snapshots, world_rank);
    return process ? &job->ranks[process - job->snapshots.processes] : NULL;
}

bool hang_shows_mpi(struct hang_rank const *rank)
{
    return rank->preloaded && rank->fate != HANG_UNKNOWN;
}

bool hang_rank_has_closed(struct hang_rank const *rank)
{
    return rank->fate <= HANG_LEFT;
}

bool hang_rank_is_past_mpi(struct hang_rank const *rank)
{
    return rank->has_finalized || hang_rank_has_closed(rank);
}

bool hang_rank_is_under_way(struct hang_rank const *rank)
{
    return rank->fate != HANG_UNKNOWN && !hang_rank_has_closed(rank);
}

size_t hang_count_ranks(struct hang_job const *job, bool (*test)(struct hang_rank const *))
{
    size_t count = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        count += test(&job->ranks[i]);
    return count;
}

bool hang_has_fate(struct hang_job const *job, enum hang_fate fate)
{
    for (size_t i = 0; i < job->rank_count; i++)
        if (job->ranks[i].fate == fate)
            return true;
    return false;
}

bool hang_has_process(struct hang_job const *job, enum hang_process process)
{
    for (size_t i = 0; i < job->rank_count; i++)
        if (job->ranks[i].process == process && !hang_rank_has_closed(&job->ranks[i]))
            return true;
    return false;
}

pak_ns_t hang_pak_interval(struct pak_snapshot const *pak)
{
    pak_ns_t const interval = pak_bounded(pak->comments.header.interval);
    return interval > 0 ? interval : PAK_SECOND;
}

pak_ns_t hang_standby_delay(struct hang_job const *job)
{
    struct pak_snapshot const *const pak = job->rank_count > 0 ? job->ranks->main : NULL;
    if (!pak || job->absent.left_out == 0 || pak->comments.header.standstill <= 0)
        return 0;
    int64_t const size = pak->comments.header.world_size;
    pak_ns_t const interval = hang_pak_interval(pak);
    return pak_bounded(pak->comments.header.standstill) +
           pak_standby_second_round_start(size, interval) + pak_standby_round(size, interval);
}

bool hang_pak_has_last_rows(struct pak_snapshot const *pak)
{
    struct pak_comments const *const comments = &pak->comments;
    bool const may_lag = pak_has_mode(pak, "flight") || comments->newest_rows > 0;
    return pak->recent_are_latest ||
           !(pak_ends_early(comments) || (may_lag && comments->status.state == PAK_NO_NUMBER));
}

/* The last rows are the latest events only if there is one thread, and each event has a row. */
static bool rows_show_last_activity(struct pak_snapshot const *pak)
{
    for (size_t i = 0; i < pak->recent_count; i++)
        if (pak->recent[i].thread != 0)
            return false;
    bool const is_whole = (pak->recent_are_latest || !pak_has_dropped_rows(&pak->comments)) &&
                          pak->comments.totals.filtered <= 0;
    return is_whole &&
           (pak->recent_count > 0 || pak->comments.status.progress <= (int64_t)pak->open_count);
}

/* Ids count starts, and progress counts starts and stops. */
static bool newest_event_is_open(struct pak_snapshot const *pak)
{
    if (pak->open_count == 0 || pak->comments.header.preloaded > 0)
        return false;
    int64_t const started = pak_bounded(pak->open[pak->open_count - 1].id) + 1;
    return 2 * started - (int64_t)pak->open_count == pak->comments.status.progress;
}

static pak_ns_t last_activity_of(struct pak_snapshot const *pak)
{
    struct pak_read_status const *const status = &pak->comments.status;
    pak_ns_t seen = 0;
    for (size_t i = 0; i < pak->open_count; i++)
        seen = pak_max(seen, hang_has_stopped_polling(pak, &pak->open[i]) ? pak->open[i].last_poll
                                                                          : pak->open[i].tstart);
    for (size_t i = 0; i < pak->recent_count; i++)
        seen = pak_max(seen, pak->recent[i].tend);

    /* The helper thread notices a change up to an interval late, so this errs on the late side. In
     * at_finalize mode no helper runs, and this is merely when the files were written. */
    pak_ns_t const noticed = pak_bounded(status->updated) - pak_bounded(status->unchanged_for);
    bool const has_only_rows = pak_has_mode(pak, "at_finalize") && hang_pak_has_last_rows(pak);
    if (has_only_rows || rows_show_last_activity(pak) || newest_event_is_open(pak))
        return seen;
    return pak_max(seen, noticed);
}

static void add_own_call(struct hang_rank *rank, struct pak_snapshot const *pak)
{
    struct pak_read_group const *const group = &pak->comments.totals.group;
    if (!group->call[0] || rank->own_call)
        return;
    struct pak_text const none = {"", 0};
    rank->own_call_pak = pak;
    rank->own_call = pak_allocate(1, sizeof *rank->own_call);
    *rank->own_call = (struct pak_row){.thread = PAK_NO_NUMBER,
                                       .id = PAK_NO_NUMBER,
                                       .type = PAK_EVENT_TYPE_REGION,
                                       .name = {group->call, strlen(group->call)},
                                       .component = none,
                                       .datetime = none,
                                       .tstart = group->time,
                                       .peer = PAK_NO_NUMBER};
}

static void add_pak(struct hang_rank *rank, struct pak_snapshot const *pak)
{
    struct pak_read_status const *const status = &pak->comments.status;
    enum hang_fate const fate = hang_fate_of(pak);
    pak_ns_t const alive = hang_time(pak, hang_last_seen_alive(pak));
    if (!rank->main || fate > rank->fate) {
        rank->ended = alive;
        rank->fate = fate;
        rank->main = pak;
    }

    rank->has_finalized |= hang_has_finalized(pak);
    add_own_call(rank, pak);
    pak_ns_t const activity =
        hang_time(pak, pak_max(last_activity_of(pak), pak->comments.totals.group.time));
    pak_ns_t const updated = pak_max(activity, alive);
    rank->progress = pak_bounded(rank->progress + pak_bounded(status->progress));
    rank->counts_lag |= hang_time(pak, pak->comments.totals.updated) < activity;
    rank->last_activity = pak_max(rank->last_activity, activity);
    rank->updated = pak_max(rank->updated, updated);

    /* An idle rank writes after 1, 2, 4... intervals, the first time up to an interval late. */
    pak_ns_t const interval = hang_pak_interval(pak);
    pak_ns_t const idle = pak_max(pak_bounded(status->unchanged_for), interval);
    rank->due = pak_max(rank->due, updated + idle + interval);
}

static void gather_ranks(struct hang_job *job)
{
    job->rank_count = job->snapshots.process_count;
    job->ranks = pak_allocate(job->rank_count, sizeof *job->ranks);
    job->threads = pak_allocate(job->rank_count, sizeof(struct hang_threads *));
    job->is_one_program = true;
    for (size_t i = 0; i < job->rank_count; i++) {
        struct pak_process const *const process = &job->snapshots.processes[i];
        struct hang_rank *const rank = &job->ranks[i];
        *rank = (struct hang_rank){process->rank, process->component, process->paks,
                                   process->pak_count, .preloaded = process->preloaded};
        for (size_t k = 0; k < rank->pak_count; k++)
            add_pak(rank, rank->paks[k]);
        job->updated = pak_max(job->updated, rank->updated);
        job->is_one_program &= rank->preloaded && rank->component == job->ranks->component;
    }
}

static void note_comm(struct pak_numbering *ids, int64_t id)
{
    size_t number = 0;
    if (id >= 0)
        pak_number(ids, &(struct pak_key){.numbers = {id}}, &number);
}

int64_t hang_short_comm_id(struct hang_job const *job, int64_t id)
{
    for (int digits = snprintf(NULL, 0, "%" PRId64, id); digits > job->comm_digits; digits--)
        id /= 10;
    return id;
}

static bool short_ids_differ(struct hang_job const *job, struct pak_numbering const *ids)
{
    struct pak_numbering short_ids = {0};
    for (size_t i = 0; i < ids->count; i++)
        note_comm(&short_ids, hang_short_comm_id(job, ids->keys[i].numbers[0]));
    bool const differ = short_ids.count == ids->count;
    pak_numbering_free(&short_ids);
    return differ;
}

static void survey_comms(struct hang_job *job)
{
    enum { FEWEST_DIGITS = 4 };
    struct pak_numbering ids = {0};
    struct pak_snapshot const *const paks = job->snapshots.ranks;
    for (struct pak_snapshot const *pak = paks; pak < paks + job->snapshots.count; pak++)
        for (size_t i = 0; i < pak->open_count; i++)
            note_comm(&ids, pak->open[i].comm);
    job->has_several_comms = ids.count > 1;
    for (struct pak_snapshot const *pak = paks; pak < paks + job->snapshots.count; pak++)
        for (size_t i = 0; i < pak->comments.totals.peer_count; i++)
            note_comm(&ids, pak->comments.totals.peers[i].last_comm);
    for (job->comm_digits = FEWEST_DIGITS; !short_ids_differ(job, &ids);)
        job->comm_digits++;
    pak_numbering_free(&ids);
}

bool hang_job_read(struct hang_job *job, struct pak_run *run)
{
    pak_ns_t const now = pak_ns_wall();
    *job = (struct hang_job){.run = run};
    unsigned const wanted = PAK_READ_ELAPSED | PAK_READ_RUNNING_TIMERS | PAK_READ_STACKS;
    if (!pak_snapshots_take(&job->snapshots, run, wanted))
        return false;
    job->symbols = pak_symbols_new();
    job->run_time = pak_longest_elapsed(&job->snapshots);
    gather_ranks(job);
    survey_comms(job);
    job->read_at = now - job->snapshots.origin;
    job->absent = pak_missing_ranks_find(run, &job->snapshots);
    return true;
}

void hang_job_free(struct hang_job *job)
{
    pak_symbols_free(job->symbols);
    pak_missing_ranks_free(&job->absent);
    for (size_t i = 0; i < job->rank_count; i++) {
        free(job->threads[i]);
        free(job->ranks[i].own_call);
    }
    free(job->threads);
    free(job->ranks);
    pak_snapshots_free(&job->snapshots);
    *job = (struct hang_job){0};
}
