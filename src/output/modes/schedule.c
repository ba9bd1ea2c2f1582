#include "output/modes/schedule.h"

#include "base/hash.h"
#include "observe/sample_table.h"

#define SHORTEST_SLEEP (100 * PAK_MICROSECOND)

/* At the standstills that a rank is used to, its newest rows cost no more than this an interval. */
enum { NEWEST_BYTES_PER_INTERVAL = 1000 };

enum motion { ADVANCES, STANDS_STILL, IS_DUE };

struct pak_schedule pak_schedule_start(struct pak_writer *writer)
{
    pak_ns_t const interval = writer->plan->options.interval;
    pak_ns_t const now = pak_ns_monotonic();
    struct pak_standstill const at_start = {.since = now, .due_after = interval};
    return (struct pak_schedule){.writer = writer,
                                 .interval = interval,
                                 .last_check = now,
                                 .next_check = now,
                                 .of_rank = at_start,
                                 .of_main_thread = at_start,
                                 .last_ring_check = now,
                                 .ring_pause = SHORTEST_SLEEP};
}

static enum motion follow(struct pak_schedule const *schedule, struct pak_standstill *standstill,
                          uint64_t progress, pak_ns_t now)
{
    if (progress != standstill->progress) {
        *standstill = (struct pak_standstill){progress, now, schedule->interval, 0,
                                              pak_ns_max(standstill->survived, standstill->lasted)};
        return ADVANCES;
    }
    standstill->lasted += pak_ns_min(now - schedule->last_check, 2 * schedule->interval);
    enum motion motion = STANDS_STILL;
    for (; standstill->due_after <= now - standstill->since; standstill->due_after *= 2)
        motion = IS_DUE;
    return motion;
}

/* Up to this length a standstill is like one that was survived. Both ends of that one were noticed
 * up to an interval off. */
static pak_ns_t usual_length(struct pak_schedule const *schedule,
                             struct pak_standstill const *standstill)
{
    pak_ns_t const survived = standstill->survived;
    return survived > 0 ? survived + survived / 4 + 2 * schedule->interval : 0;
}

/* A model with long phases between its events must not write its rings in each of them. The open
 * file has the last few rows all the same. */
static unsigned write_at_standstill(struct pak_schedule *schedule,
                                    struct pak_standstill const *standstill, pak_ns_t now)
{
    pak_ns_t const intervals = (now - schedule->newest_written) / schedule->interval;
    if (standstill->lasted <= usual_length(schedule, standstill) &&
        (uint64_t)intervals * NEWEST_BYTES_PER_INTERVAL <
            PAK_GET(schedule->writer->trace.newest_bytes))
        return PAK_JOB_WRITE_EVENTS_AND_TOTALS;
    schedule->newest_written = now;
    return PAK_JOB_WRITE_NEWEST;
}

static bool is_waiting(struct pak_thread *thread)
{
    struct pak_event event;
    for (uint32_t i = 0; i < PAK_ACQUIRE(thread->open.slot_count); i++)
        if (pak_open_events_read(&thread->open, i, &event) &&
            event.core.type != PAK_EVENT_TYPE_REGION)
            return true;
    return false;
}

/* Ranks that wait for nobody are the likely culprits, so they all have their turn first. A hash
 * keeps the ranks of one host apart. */
static pak_ns_t time_until_turn(struct pak_output_plan const *plan)
{
    struct pak_recorder *const recorder = plan->recorder;
    struct pak_thread *const main_thread = pak_recorder_find_thread(recorder, recorder->pid);
    bool const waits =
        PAK_GET(recorder->own_collectives.call) || (main_thread && is_waiting(main_thread));
    int const size = plan->place.world_size;
    pak_ns_t const start = waits ? pak_standby_second_round_start(size, plan->options.interval) : 0;
    pak_ns_t const round = pak_standby_round(size, plan->options.interval);
    uint64_t const hash = pak_hash_word(0, (uint64_t)plan->place.world_rank);
    return start + (pak_ns_t)(((__uint128_t)hash * (uint64_t)round) >> 64);
}

/* The main thread decides, since a heartbeat may go on in a hang. */
static unsigned standby_jobs(struct pak_schedule *schedule, pak_ns_t now)
{
    struct pak_writer *const writer = schedule->writer;
    struct pak_standstill const *const standstill = &schedule->of_main_thread;
    pak_ns_t const least = writer->plan->options.standstill;
    bool const was_stuck = PAK_GET(writer->is_stuck);
    pak_ns_t const left = pak_ns_max(least, usual_length(schedule, standstill)) +
                          time_until_turn(writer->plan) - standstill->lasted;
    bool const is_stuck = left <= 0 || (was_stuck && standstill->lasted > 0);
    PAK_SET(writer->stands_still, standstill->lasted >= least);
    PAK_SET(writer->is_stuck, is_stuck);
    if (!is_stuck)
        schedule->next_check = pak_ns_min(schedule->next_check, now + left);
    return PAK_JOB_FOLLOW_NEED |
           (is_stuck && !was_stuck ? PAK_JOB_LOOK | PAK_JOB_WRITE_NEWEST | PAK_JOB_SYNC : 0);
}

static bool has_new_samples(struct pak_schedule *schedule)
{
    uint64_t const before = schedule->sample_count;
    if (schedule->writer->plan->options.sample_rate > 0)
        schedule->sample_count = pak_sample_table_count();
    return schedule->sample_count != before;
}

unsigned pak_schedule_periodic_jobs(struct pak_schedule *schedule, pak_ns_t now)
{
    if (now < schedule->next_check)
        return 0;
    struct pak_recorder *const recorder = schedule->writer->plan->recorder;
    enum motion const rank =
        follow(schedule, &schedule->of_rank, pak_recorder_progress(recorder), now);
    enum motion const main_thread =
        follow(schedule, &schedule->of_main_thread, pak_recorder_main_progress(recorder), now);
    bool const is_sampled = has_new_samples(schedule);
    unsigned jobs = PAK_JOB_READ_SIZE_LIMIT | PAK_JOB_MEASURE;
    if (rank == IS_DUE)
        jobs |=
            PAK_JOB_LOOK | write_at_standstill(schedule, &schedule->of_rank, now) | PAK_JOB_SYNC;
    else if (rank == ADVANCES && main_thread == IS_DUE)
        jobs |= PAK_JOB_LOOK | write_at_standstill(schedule, &schedule->of_main_thread, now);
    else if (rank == ADVANCES || is_sampled)
        jobs |= PAK_JOB_UPDATE;

    /* The check comes a little early, so that no file gets older than an interval. */
    schedule->last_check = now;
    schedule->next_check = pak_ns_min(now + schedule->interval - schedule->interval / 8,
                                      schedule->of_rank.since + schedule->of_rank.due_after);
    return PAK_GET(schedule->writer->is_on_standby) ? jobs | standby_jobs(schedule, now) : jobs;
}

/* At a steady pace no ring must get half full, as its thread would then make a system call. So
 * the helper watches the rings' speed, and comes back when the fastest has gained a third. */
unsigned pak_schedule_ring_jobs(struct pak_schedule *schedule, pak_ns_t now)
{
    struct pak_writer *const writer = schedule->writer;
    pak_ns_t const elapsed = now - schedule->last_ring_check;
    unsigned jobs = 0;
    schedule->last_ring_check = now;
    schedule->ring_pause =
        pak_ns_min(2 * schedule->ring_pause + SHORTEST_SLEEP, schedule->interval);
    if (!pak_writer_takes_rows(writer))
        return 0;

    PAK_FOR_EACH_THREAD (thread, writer->plan->recorder) {
        uint64_t const head = PAK_ACQUIRE(thread->ring.head);
        uint64_t const arrived = head - thread->progress.seen;
        uint64_t const capacity = thread->ring.capacity;
        thread->progress.seen = head;
        if (head > PAK_GET(thread->progress.consumed) + capacity / 8)
            jobs = PAK_JOB_WRITE_ROWS;
        double const third_full = (double)elapsed * (double)capacity / (3.0 * (double)arrived);
        if (arrived > 0 && third_full < (double)schedule->ring_pause)
            schedule->ring_pause = (pak_ns_t)third_full;
    }
    return jobs;
}

/* A write takes the core from a rank, and so holds up all who wait for that rank. Such delays add
 * up, unless they overlap. So the helpers of a host wake together, at multiples of a power of two
 * on the clock that they share. */
pak_ns_t pak_schedule_next_ring_check(struct pak_schedule const *schedule)
{
    pak_ns_t const last = schedule->last_ring_check;
    if (schedule->ring_pause == schedule->interval)
        return last + schedule->interval;
    pak_ns_t period = 1;
    while (period <= schedule->ring_pause / 2)
        period *= 2;
    return last - last % period + period;
}
