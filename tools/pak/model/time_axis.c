/* A time is converted in three steps: by the rank's anchors to its wall clock, by its clock checks
 * to the wall clock of the root (its pak's first rank), and by the root's anchors to its times.
 * So the root keeps its times, and the anchors tell what happened between and after checks.
 *
 * NTP steers the wall clock and CLOCK_MONOTONIC together, so anchors show the cycle counter
 * straying from both, but not a host that drifts as a whole. Drift during a check's round trips is
 * neglected: it is 0.1 microseconds if they take 1 ms at 100 ppm. */
#include "model/time_axis.h"

#include "model/anchors.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <stdlib.h>

/* While nothing compares two hosts' wall clocks, NTP is assumed to keep each within
 * WALL_CLOCK_ERROR, and to slew it by at most one part in FASTEST_SLEW. */
#define WALL_CLOCK_ERROR PAK_MILLISECOND
enum { FASTEST_SLEW = 2000 };

/* Between two comparisons, a drift is assumed to be steady to one part in this many. */
enum { STEADINESS = 10 };

#define READING_ERROR PAK_MICROSECOND

struct pak_root {
    struct pak_snapshot const *snapshot;
};

struct pak_timescale {
    struct pak_pace pace;
    struct pak_polyline ahead; /* of the root's wall clock */
    struct pak_timescale const *root;
    pak_ns_t uncertainty;
    bool was_compared;

    /* Only a root has the rest. */
    struct pak_polyline loss; /* pace.gain as a function of wall-clock time */
    /* A further pak is tied to an earlier pak of the root's process if there is one, and else
     * by wall clocks to the first root. */
    struct pak_timescale const *earlier;
    bool is_same_process;
    pak_ns_t clock_shift;  /* from its times to those of `earlier`, in one process */
    pak_ns_t origin_shift; /* from its `origin` to that of `earlier` */
    pak_ns_t tie_error;
};

/* Converts the rank's lead over the root's times into a lead between their wall clocks. */
static pak_ns_t wall_ahead(struct pak_timescale const *scale, pak_ns_t time, pak_ns_t ahead)
{
    return pak_bounded_ns(ahead - pak_polyline_at(&scale->pace.gain, time) +
                          pak_polyline_at(&scale->root->pace.gain, time - ahead));
}

/* A check that agrees with the earlier ones within its error does not bend the line, as a slope of
 * noise would do harm when extrapolated. Returns the largest error at any comparison. */
static pak_ns_t follow_checks(struct pak_timescale *scale, struct pak_comments const *comments)
{
    struct pak_read_totals const *const totals = &comments->totals;
    struct pak_polyline *const line = &scale->ahead;
    pak_ns_t const at_first = pak_max(comments->header.clock_uncertainty, 0);
    pak_ns_t unseen = 0;
    if (comments->header.clock_uncertainty >= 0) {
        /* The first anchor is read after pak_new's comparison; its own time bounds the delay. */
        pak_ns_t const time =
            totals->wall_clock_count > 1 ? pak_max(totals->wall_clocks[0].time, 0) : 0;
        pak_polyline_add(line, time, wall_ahead(scale, time, 0));
        unseen = llabs(wall_ahead(scale, 2 * pak_bounded_ns(time), 0) - line->points[0].value);
    }
    pak_ns_t worst = at_first;
    for (size_t i = 0; i < totals->clock_check_count; i++) {
        struct pak_read_clock_check const *const check = &totals->clock_checks[i];
        if (check->time <= (line->count ? line->points[line->count - 1].time : 0) ||
            check->ahead == PAK_NO_TIME || check->uncertainty < 0)
            continue;
        pak_ns_t const expected = pak_polyline_at(line, check->time);
        pak_ns_t const found = wall_ahead(scale, check->time, check->ahead);
        pak_ns_t const miss = llabs(found - expected);
        bool const disagrees = miss > check->uncertainty + at_first + unseen + READING_ERROR;
        pak_polyline_add(line, check->time, disagrees ? found : expected);
        worst = pak_max(worst, pak_bounded_ns(check->uncertainty) + (disagrees ? 0 : miss));
    }
    return pak_bounded_ns(worst);
}

/* How long before the first comparison, or after the last, the rank has events. */
static pak_ns_t overhang(struct pak_polyline const *line, bool is_aligned, pak_ns_t end)
{
    return pak_max(end - line->points[line->count - 1].time, is_aligned ? 0 : line->points[0].time);
}

/* Returns the error that a measured drift adds, between the comparisons and beyond them. */
static pak_ns_t drift_doubt(struct pak_polyline const *line, pak_ns_t error, pak_ns_t beyond)
{
    pak_ns_t largest = 0;
    for (size_t i = 1; i < line->count; i++)
        largest = pak_max(largest, llabs(line->points[i].value - line->points[i - 1].value));
    if (largest == 0)
        return 0;
    struct pak_point const first = line->points[0];
    struct pak_point const last = line->points[line->count - 1];
    double const reach = (double)beyond / (double)(last.time - first.time);
    /* A drift that is extrapolated for longer than it was measured is only a guess. */
    double const guessed = reach > 1 ? reach - 1 : reach / STEADINESS;
    return largest / STEADINESS + pak_rounded_ns(2 * (double)error * reach +
                                                 (double)llabs(last.value - first.value) * guessed);
}

/* How far the wall clock may have strayed between or beyond the comparisons, up to `most`. */
static pak_ns_t wall_doubt(struct pak_polyline const *line, pak_ns_t most, pak_ns_t beyond)
{
    pak_ns_t farthest = beyond;
    for (size_t i = 1; i < line->count; i++)
        farthest = pak_max(farthest, (line->points[i].time - line->points[i - 1].time) / 2);
    return farthest / FASTEST_SLEW < most ? farthest / FASTEST_SLEW : most;
}

static void compare_with_root(struct pak_snapshot const *snapshot, struct pak_snapshot const *root)
{
    struct pak_timescale *const scale = snapshot->timescale;
    struct pak_comments const *const comments = &snapshot->comments;
    struct pak_polyline const *const gain = &scale->pace.gain;
    pak_ns_t const end = pak_max(pak_max(comments->status.updated, comments->totals.updated), 0);
    pak_ns_t const error = follow_checks(scale, comments);
    pak_ns_t const stray =
        scale->pace.stepped +
        (comments->header.host != root->comments.header.host ? WALL_CLOCK_ERROR : 0);
    pak_ns_t doubt = scale->pace.ignored + pak_polyline_doubt(gain, end) +
                     pak_polyline_doubt(&scale->ahead, end);
    /* Two anchors cannot tell a jump of the wall clock from a drift, unless a check does. */
    if (gain->count == 2 && scale->ahead.count < 2)
        doubt += llabs(pak_polyline_at(gain, end));
    scale->was_compared = scale->ahead.count > 0;
    if (!scale->was_compared) {
        doubt += stray;
    } else {
        pak_ns_t const beyond =
            overhang(&scale->ahead, comments->header.clock_uncertainty >= 0, end);
        doubt +=
            wall_doubt(&scale->ahead, stray, beyond) + drift_doubt(&scale->ahead, error, beyond);
    }
    scale->uncertainty = pak_bounded_ns(READING_ERROR + error + doubt + scale->root->tie_error);
}

static bool is_same_process(struct pak_read_header const *a, struct pak_read_header const *b)
{
    return a->world_rank == b->world_rank && a->host == b->host && a->pid == b->pid &&
           a->clock_origin != PAK_NO_TIME && b->clock_origin != PAK_NO_TIME;
}

/* `oldest` is the first pak of the root's world rank. */
static void tie_root(struct pak_snapshot const *root, struct pak_snapshot const *oldest,
                     struct pak_snapshot const *first)
{
    struct pak_timescale *const scale = root->timescale;
    struct pak_read_header const *const header = &root->comments.header;
    for (size_t i = 0; i < scale->pace.gain.count; i++) {
        struct pak_point const point = scale->pace.gain.points[i];
        pak_polyline_add(&scale->loss, point.time - point.value, point.value);
    }
    if (root == first)
        return;
    scale->is_same_process =
        oldest != root && header->rank == 0 && is_same_process(header, &oldest->comments.header);
    struct pak_snapshot const *const earlier = scale->is_same_process ? oldest : first;
    struct pak_read_header const *const theirs = &earlier->comments.header;
    scale->earlier = earlier->timescale;
    if (header->origin != PAK_NO_TIME && theirs->origin != PAK_NO_TIME)
        scale->origin_shift = pak_bounded_ns(header->origin - theirs->origin);
    if (scale->is_same_process) {
        scale->clock_shift = pak_bounded_ns(header->clock_origin - theirs->clock_origin);
        scale->tie_error = scale->earlier->uncertainty;
    } else {
        scale->tie_error = scale->earlier->pace.stepped +
                           (header->host != theirs->host ? 2 * WALL_CLOCK_ERROR : 0);
    }
}

static bool is_flat_zero(struct pak_polyline const *line)
{
    for (size_t i = 0; i < line->count; i++)
        if (line->points[i].value != 0)
            return false;
    return true;
}

static void forget_readings(struct pak_read_totals *totals)
{
    free(totals->clock_checks);
    free(totals->wall_clocks);
    totals->clock_checks = NULL;
    totals->wall_clocks = NULL;
    totals->clock_check_count = totals->wall_clock_count = 0;
}

void pak_aligner_add(struct pak_aligner *aligner, struct pak_snapshot *snapshot)
{
    if (!snapshot->readable || !(snapshot->wanted & PAK_READ_CLOCKS))
        return;
    size_t process = 0;
    if (pak_number(&aligner->world_ranks,
                   &(struct pak_key){.numbers = {snapshot->comments.header.world_rank}}, &process))
        PAK_APPEND(aligner->oldest, aligner->process_count)->snapshot = snapshot;
    while (aligner->root_count <= snapshot->files.part)
        *PAK_APPEND(aligner->roots, aligner->root_count) = (struct pak_root){0};
    struct pak_root *const root = &aligner->roots[snapshot->files.part];

    struct pak_timescale *const scale = snapshot->timescale = pak_allocate(1, sizeof *scale);
    scale->pace = pak_pace_from_anchors(&snapshot->comments.totals);
    aligner->first = aligner->first ? aligner->first : snapshot;
    if (!root->snapshot) {
        root->snapshot = snapshot;
        tie_root(snapshot, aligner->oldest[process].snapshot, aligner->first);
    }
    scale->root = root->snapshot->timescale;
    compare_with_root(snapshot, root->snapshot);
    if (is_flat_zero(&scale->ahead))
        pak_polyline_free(&scale->ahead);
    forget_readings(&snapshot->comments.totals);
}

void pak_aligner_free(struct pak_aligner *aligner)
{
    pak_numbering_free(&aligner->world_ranks);
    free(aligner->oldest);
    free(aligner->roots);
}

void pak_timescale_free(struct pak_timescale *timescale)
{
    if (!timescale)
        return;
    pak_polyline_free(&timescale->pace.gain);
    pak_polyline_free(&timescale->ahead);
    pak_polyline_free(&timescale->loss);
    free(timescale);
}

static bool corrects_drift(struct pak_snapshot const *snapshot)
{
    struct pak_timescale const *const scale = snapshot->timescale;
    return scale &&
           (scale->ahead.count > 0 || scale->root->earlier ||
            (scale != scale->root && scale->pace.gain.count + scale->root->loss.count > 0));
}

/* The result still counts from the origin of the snapshot's own pak. */
static pak_ns_t without_drift(struct pak_snapshot const *snapshot, pak_ns_t time)
{
    pak_ns_t correction = 0;
    pak_ns_t now = time; /* as `scale` counts it */
    for (struct pak_timescale const *scale = snapshot->timescale;; scale = scale->root->earlier) {
        struct pak_timescale const *const root = scale->root;
        pak_ns_t change =
            -pak_polyline_at(&scale->pace.gain, now) - pak_polyline_at(&scale->ahead, now);
        change += root->earlier && !root->is_same_process
                      ? pak_polyline_at(&root->earlier->loss, now + change + root->origin_shift)
                      : pak_polyline_at(&root->loss, now + change);
        if (!root->earlier || !root->is_same_process)
            return time + pak_bounded_ns(correction + change);
        change += root->clock_shift;
        now = pak_bounded_ns(now + change);
        correction = pak_bounded_ns(correction + change - root->origin_shift);
    }
}

bool pak_has_axis_times(struct pak_snapshot const *snapshot)
{
    return snapshot->offset == 0 && !corrects_drift(snapshot);
}

pak_ns_t pak_axis_time(struct pak_snapshot const *snapshot, pak_ns_t time)
{
    if (time == PAK_NO_TIME)
        return time;
    return snapshot->offset + (corrects_drift(snapshot) ? without_drift(snapshot, time) : time);
}

pak_ns_t pak_time_uncertainty(struct pak_snapshot const *snapshot)
{
    return snapshot->timescale ? snapshot->timescale->uncertainty : 0;
}

bool pak_clock_was_compared(struct pak_snapshot const *snapshot)
{
    return snapshot->timescale && snapshot->timescale->was_compared;
}
