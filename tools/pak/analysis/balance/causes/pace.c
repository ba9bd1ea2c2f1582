#include "analysis/balance/causes/pace.h"

#include "model/time_axis.h"
#include "util/memory.h"
#include "util/numbers.h"

#include <math.h>

enum { MOST_POINTS = 64, FEWEST_POINTS = 4, FEWEST_BEATS = 16, RECENT_BEATS = 8 };

static double const least_factor = 1.15;
static double const least_early_factor = 1.05; /* of a slowdown that creeps in */
static double const least_share_before = 0.1;
static double const as_wide = 0.9;
static double const start_up_share = 0.02; /* of the beats */

/* A bend leads the straight line by more than a count can be off, and by far more than any point
 * strays from its two legs. */
static double const least_lead = 3;
static double const lead_over_scatter = 2.5;

enum list { TIMERS, BEFORE, SITES, STEPS };

struct beat {
    enum list list;
    int64_t number;
    int64_t total;
};

static struct pak_leading_totals const *list_of(struct pak_checkpoint const *checkpoint,
                                                enum list list)
{
    return list == TIMERS   ? &checkpoint->timers
           : list == BEFORE ? &checkpoint->before
                            : &checkpoint->sites;
}

/* Returns 0 if the checkpoint does not tell. */
static int64_t count_at(struct pak_checkpoint const *checkpoint, struct beat beat)
{
    if (beat.list == STEPS)
        return checkpoint->steps;
    struct pak_running_total const *total =
        pak_leading_total(list_of(checkpoint, beat.list), beat.number);
    if (!total && beat.list == BEFORE)
        total = pak_leading_total(&checkpoint->sites, beat.number);
    return total ? total->calls : 0;
}

struct point {
    double time, beats;
    struct pak_checkpoint const *checkpoint;
};

/* The checkpoints between the beat's start-up and its last count. What follows that may be the
 * final output, or a hang. */
struct curve {
    struct point points[MOST_POINTS];
    size_t count;
    double total;
};

static void trace_curve(struct curve *curve, struct pak_read_totals const *totals, struct beat beat)
{
    curve->count = 0;
    curve->total = (double)beat.total;
    struct point last = {-1, start_up_share * curve->total, NULL};
    for (size_t i = 0; i < totals->checkpoint_count && curve->count < MOST_POINTS; i++) {
        struct pak_checkpoint const *const checkpoint = &totals->checkpoints[i];
        int64_t const beats = count_at(checkpoint, beat);
        struct point const point = {pak_seconds(checkpoint->time), (double)beats, checkpoint};
        if (point.time > last.time && point.beats >= last.beats && beats > 0 && beats < beat.total)
            curve->points[curve->count++] = last = point;
    }
}

static double span_of(struct curve const *curve)
{
    return curve->count < FEWEST_POINTS || curve->total < FEWEST_BEATS
               ? 0
               : curve->points[curve->count - 1].time - curve->points[0].time;
}

static double beats_per_second(struct point const *a, struct point const *b)
{
    return (b->beats - a->beats) / (b->time - a->time);
}

static double lead_of(struct point const *point, struct point const *a, struct point const *b)
{
    return point->beats - a->beats - (point->time - a->time) * beats_per_second(a, b);
}

/* After a pause the last beats come at the earlier pace. One of them may have begun before. */
static bool stays_slow(struct point const *first, struct point const *bend,
                       struct point const *last)
{
    struct point const *recent = last - 1;
    while (recent > bend + 1 && last->beats - recent->beats < RECENT_BEATS)
        recent--;
    double const halfway = (beats_per_second(first, bend) + beats_per_second(bend, last)) / 2;
    return last->beats > recent->beats &&
           last->beats - recent->beats - 1 < halfway * (last->time - recent->time);
}

/* Returns the point at which the curve bends down by that factor, or NULL. */
static struct point const *find_bend(struct point const *first, struct point const *last,
                                     double factor)
{
    struct point const *bend = first;
    for (struct point const *point = first + 1; point < last; point++)
        bend = lead_of(point, first, last) > lead_of(bend, first, last) ? point : bend;
    double scatter = 0;
    for (struct point const *point = first + 1; bend > first && point < last; point++)
        scatter = fmax(
            scatter, fabs(point < bend ? lead_of(point, first, bend) : lead_of(point, bend, last)));
    bool const bends =
        bend > first && bend + 2 <= last &&
        lead_of(bend, first, last) >= fmax(least_lead, lead_over_scatter * scatter) &&
        bend->time - first->time >= least_share_before * (last->time - first->time) &&
        last->beats - bend->beats >= least_lead && stays_slow(first, bend, last) &&
        beats_per_second(first, bend) >= factor * beats_per_second(bend, last);
    return bends ? bend : NULL;
}

/* The earlier pace is that from `first` to `calm`, and it is compared with all until `last`. */
struct stretches {
    struct point const *first, *calm, *last;
    double scale; /* from there to the beat's last count */
};

static double excess_of(struct stretches const *stretches, double at_first, double at_calm,
                        double at_last)
{
    double const ratio = (stretches->last->beats - stretches->calm->beats) /
                         (stretches->calm->beats - stretches->first->beats);
    return stretches->scale * (at_last - at_calm - ratio * (at_calm - at_first));
}

static double seconds_in(struct point const *point, enum list list, int64_t number)
{
    struct pak_running_total const *const total =
        pak_leading_total(list_of(point->checkpoint, list), number);
    return total ? pak_seconds(total->time) : 0;
}

/* What a full list lacks may have just missed its last place. */
static double most_seconds_in(struct point const *point, enum list list, int64_t number)
{
    size_t const room[] = {PAK_LEADING_TIMERS, PAK_LEADING_BEFORE, PAK_LEADING_SITES};
    struct pak_leading_totals const *const totals = list_of(point->checkpoint, list);
    return pak_leading_total(totals, number) || totals->count < room[list]
               ? seconds_in(point, list, number)
               : pak_seconds(totals->items[room[list] - 1].time);
}

static struct pace_growth largest_growth(struct stretches const *stretches, enum list list)
{
    struct pak_leading_totals const *const latest = list_of(stretches->last->checkpoint, list);
    struct pace_growth largest = {PAK_NO_NUMBER, 0};
    for (size_t i = 0; i < latest->count; i++) {
        int64_t const number = latest->items[i].number;
        double const seconds = excess_of(stretches, seconds_in(stretches->first, list, number),
                                         most_seconds_in(stretches->calm, list, number),
                                         seconds_in(stretches->last, list, number));
        if (seconds > largest.seconds)
            largest = (struct pace_growth){number, seconds};
    }
    return largest;
}

static double work_at(struct point const *point)
{
    return point->time - pak_seconds(pak_max(point->checkpoint->waited, 0));
}

/* The corner lies between two points, where the lines of the two paces meet. */
static double time_of_corner(struct stretches const *stretches, struct point const *bend,
                             struct point const *end)
{
    struct point const *const calm = stretches->calm;
    struct point const *const slow = bend + 1;
    double const gap = beats_per_second(stretches->first, calm) - beats_per_second(slow, end);
    double const time = calm->time - lead_of(calm, slow, end) / gap;
    return gap > 0 ? fmin(fmax(time, stretches->first->time), slow->time) : bend->time;
}

static struct pace pace_along(struct curve const *curve)
{
    struct point const *const first = curve->points;
    struct point const *const last = first + curve->count - 1;
    struct point const *end = last;
    struct point const *bend = find_bend(first, last, least_factor);
    for (struct point const *earlier;
         bend && (earlier = find_bend(first, bend, least_early_factor)); bend = earlier)
        end = bend;
    struct pace pace = {.is_known = true};
    if (!bend)
        return pace;
    struct stretches stretches = {first, bend - (bend[-1].beats > first->beats), last, 1};
    double const since = time_of_corner(&stretches, bend, end);
    double const lost = excess_of(&stretches, first->time, stretches.calm->time, last->time);
    if (lost <= 0 || lost >= last->time - since)
        return pace;
    pace.factor = (last->time - since) / (last->time - since - lost);
    double const slow_beats = (last->time - since - lost) * beats_per_second(first, stretches.calm);
    /* A count that goes on far past the last checkpoint may be of other work. */
    stretches.scale = 1 + fmin((curve->total - last->beats) / slow_beats, 1);
    pace.lost = stretches.scale * lost;
    pace.since = since;
    pace.work = excess_of(&stretches, work_at(first), work_at(stretches.calm), work_at(last));
    pace.timer = largest_growth(&stretches, TIMERS);
    pace.before = largest_growth(&stretches, BEFORE);
    pace.site = largest_growth(&stretches, SITES);
    return pace;
}

static bool covers_run(struct curve const *curve, struct pak_read_totals const *totals)
{
    return span_of(curve) > pak_seconds(totals->checkpoints[totals->checkpoint_count - 1].time) / 4;
}

static bool trace_steps(struct curve *curve, struct pak_read_totals const *totals)
{
    trace_curve(curve, totals, (struct beat){STEPS, 0, totals->steps.count});
    return covers_run(curve, totals);
}

/* The longest timer that repeats stands for the time step, unless a pause has cost it calls. */
static bool trace_timer(struct curve *curve, struct pak_read_totals const *totals)
{
    if (totals->paused > 0)
        return false;
    struct pak_read_timer const *longest = NULL;
    for (size_t i = 0; i < totals->timer_count && totals->timers[i].thread <= 0; i++)
        if (totals->timers[i].calls >= FEWEST_BEATS &&
            (!longest || totals->timers[i].inclusive > longest->inclusive))
            longest = &totals->timers[i];
    if (longest)
        trace_curve(curve, totals, (struct beat){TIMERS, longest->number, longest->calls});
    return longest && covers_run(curve, totals);
}

/* Polls come at any rate, so they are no beat. */
static bool trace_site(struct curve *curve, struct pak_read_totals const *totals,
                       struct pak_running_total const *latest)
{
    struct pak_read_site const *const site = pak_totals_site(totals, latest->number);
    if (!site || site->between_polls > 0)
        return false;
    trace_curve(curve, totals,
                (struct beat){BEFORE, site->number, pak_max(site->calls, latest->calls)});
    return covers_run(curve, totals);
}

/* A site may be called less often by design, so of those that span as much of the run, the one
 * that has slowed least counts. */
static bool trace_steadiest_site(struct curve *chosen, struct pak_read_totals const *totals)
{
    struct pak_checkpoint const *const latest = &totals->checkpoints[totals->checkpoint_count - 1];
    double least = 0;
    double widest = 0;
    for (enum list list = BEFORE; list <= SITES; list++) {
        for (size_t i = 0; i < list_of(latest, list)->count; i++) {
            struct curve curve;
            if (!trace_site(&curve, totals, &list_of(latest, list)->items[i]))
                continue;
            double const lost = pace_along(&curve).lost;
            double const span = span_of(&curve);
            if (widest < as_wide * span || (span >= as_wide * widest && lost < least)) {
                *chosen = curve;
                least = lost;
            }
            widest = fmax(widest, span);
        }
    }
    return widest > 0;
}

static bool trace_beat(struct curve *curve, struct pak_read_totals const *totals)
{
    return totals->checkpoint_count >= FEWEST_POINTS &&
           (trace_steps(curve, totals) || trace_timer(curve, totals) ||
            trace_steadiest_site(curve, totals));
}

struct pace pace_of(struct pak_snapshot const *snapshot)
{
    struct curve curve;
    if (!trace_beat(&curve, &snapshot->comments.totals))
        return (struct pace){0};
    struct pace pace = pace_along(&curve);
    pace.since = pak_seconds(pak_axis_time(snapshot, (pak_ns_t)(pace.since * PAK_SECOND)));
    return pace;
}

/* The first point that is so many seconds after `from`, and enough beats for a pace; or `end`. */
static struct point const *point_after(struct point const *from, struct point const *end,
                                       double seconds)
{
    struct point const *point = from;
    while (point < end &&
           (point->beats - from->beats < RECENT_BEATS || point->time - from->time < seconds))
        point++;
    return point;
}

static double work_per_beat(struct point const *a, struct point const *b)
{
    return (work_at(b) - work_at(a)) / (b->beats - a->beats);
}

struct pace_stretch *pace_stretches(struct pak_snapshot const *snapshot, size_t *count)
{
    struct curve curve;
    struct pace_stretch *stretches = NULL;
    *count = 0;
    if (!trace_beat(&curve, &snapshot->comments.totals))
        return NULL;
    struct point const *const first = curve.points;
    struct point const *const end = first + curve.count;
    struct point const *const calm = point_after(first, end, least_share_before * span_of(&curve));
    for (struct point const *from = first, *to;
         calm < end && (to = point_after(from, end, 0)) < end; from = to) {
        double const early = beats_per_second(first, calm);
        *PAK_APPEND(stretches, *count) = (struct pace_stretch){
            pak_axis_time(snapshot, from->checkpoint->time),
            pak_axis_time(snapshot, to->checkpoint->time), early / beats_per_second(from, to),
            early * (work_per_beat(from, to) - work_per_beat(first, calm))};
    }
    return stretches;
}
