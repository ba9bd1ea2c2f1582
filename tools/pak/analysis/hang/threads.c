#include "analysis/hang/threads.h"

#include "model/frame_rules.h"
#include "model/mpi_traits.h"
#include "util/memory.h"
#include "util/sort.h"
#include "util/text.h"

#include <fnmatch.h>
#include <pak.h>
#include <stdlib.h>

static bool has_kind(struct hang_thread const *thread, size_t begin, size_t end,
                     enum pak_code_kind kind)
{
    while (begin < end && thread->stack.frames[begin].kind != kind)
        begin++;
    return begin < end;
}

bool hang_thread_is_within(struct hang_thread const *thread, enum pak_code_kind kind)
{
    return has_kind(thread, 0, thread->own, kind);
}

size_t hang_next_frame(struct hang_thread const *thread, size_t frame)
{
    struct pak_source_frame const *const frames = thread->stack.frames;
    for (frame++; frame < thread->stack.count; frame++) {
        bool const is_entry = frames[frame].kind == PAK_CODE_LIBRARY &&
                              frame + 1 < thread->stack.count &&
                              frames[frame + 1].kind == PAK_CODE_OWN;
        if (frames[frame].kind == PAK_CODE_OWN || is_entry)
            break;
    }
    return frame;
}

/* The frame within the model's innermost. For a script, those of its interpreter say nothing. */
static size_t called_frame(struct hang_thread const *thread)
{
    struct pak_source_frame const *const frames = thread->stack.frames;
    size_t frame = thread->own - 1;
    struct pak_location const *const next = frames[frame].place;
    if (thread->own < thread->stack.count && pak_is_in_script(frames[thread->own].place) &&
        !pak_is_in_script(next))
        while (frame > 0 && frames[frame].place->binary == next->binary)
            frame--;
    return frame;
}

/* A Fortran binding may have no name that users know, but calls the C function. */
struct pak_location const *hang_callee(struct hang_thread const *thread)
{
    struct pak_source_frame const *const frames = thread->stack.frames;
    if (thread->own == 0)
        return NULL;
    size_t const called = called_frame(thread);
    for (size_t i = called + 1; i-- > 0 && frames[i].kind == PAK_CODE_MPI;)
        if (pak_mpi_call_at(frames[i].place))
            return frames[i].place;
    return frames[thread->own < thread->stack.count ? called : 0].place;
}

char const *hang_untraced_call(struct hang_threads const *threads)
{
    struct hang_thread const *const lead = hang_lead_thread(threads);
    if (!lead || lead->call || !hang_thread_is_within(lead, PAK_CODE_MPI))
        return NULL;
    char const *const name = pak_mpi_call_at(hang_callee(lead));
    return name ? name : "an MPI call";
}

static struct pak_row const *innermost_event(struct pak_snapshot const *pak, int64_t thread)
{
    struct pak_row const *innermost = NULL;
    for (size_t i = 0; i < pak->stack_count; i++)
        if (pak->open[i].thread == thread && !hang_has_stopped_polling(pak, &pak->open[i]))
            innermost = &pak->open[i];
    return innermost;
}

static bool calls(struct hang_thread const *thread, char const *pattern)
{
    struct pak_location const *const callee = hang_callee(thread);
    char const *const call = callee ? pak_mpi_call_at(callee) : NULL;
    return callee && fnmatch(pattern, call ? call : callee->name, FNM_EXTMATCH) == 0;
}

/* Outside every parallel region, a thread is in the OpenMP runtime only to wait for its team. */
static bool awaits_threads(struct hang_thread const *thread)
{
    struct pak_location const *const callee = hang_callee(thread);
    return calls(thread,
                 "*@(barrier|join|cond_*wait|condition_variable|future|taskwait|GOMP*_end)*") ||
           (callee && callee->kind == PAK_CODE_OPENMP && !calls(thread, "*@(lock|critical)*") &&
            !has_kind(thread, thread->own, thread->stack.count, PAK_CODE_OPENMP));
}

bool hang_thread_pauses(struct hang_thread const *thread)
{
    return strstr(thread->read->call, "nanosleep") || calls(thread, "*sleep*");
}

/* A single look cannot tell a loop of polls from one that is stuck. */
static bool may_poll(struct hang_thread const *thread)
{
    bool const is_busy_once = thread->read->state == PAK_THREAD_BUSY && thread->read->looks < 2 &&
                              !calls(thread, "MPI_*");
    return is_busy_once || hang_thread_pauses(thread) ||
           calls(thread, "MPI_@(Test*|Iprobe|Improbe)");
}

static enum hang_activity activity_of(struct hang_thread const *thread, struct pak_row const *event)
{
    struct pak_read_stack const *const read = thread->read;
    bool const has_own = thread->own < thread->stack.count;
    if (read->state == PAK_THREAD_ENDING && (has_own || thread->pak->comments.status.signal[0]))
        return HANG_ENDING;
    /* A stack that was cut short may have lost the model's frames. */
    if (!has_own && (read->whole > 0 || hang_thread_is_within(thread, PAK_CODE_MPI)))
        return HANG_NOT_THE_MODELS;
    if (thread->call)
        return HANG_IN_TRACED_CALL;
    if (event && event->type != PAK_EVENT_TYPE_REGION && may_poll(thread))
        return HANG_POLLING;
    if (hang_thread_is_within(thread, PAK_CODE_MPI))
        return HANG_IN_MPI;
    if (has_own && awaits_threads(thread))
        return HANG_AWAITS_THREADS;
    if (read->state == PAK_THREAD_BUSY)
        return HANG_BUSY;
    return hang_thread_pauses(thread) ? HANG_PAUSING : HANG_BLOCKED;
}

/* If the calls up to a function were the same in every look, the thread was always within it. */
static size_t kept_frame(struct hang_thread const *thread)
{
    size_t kept = thread->own;
    for (size_t i = thread->own; i < thread->stack.count; i++) {
        struct pak_source_frame const *const frame = &thread->stack.frames[i];
        if (frame->kind == PAK_CODE_OWN && !frame->is_steady && !frame->is_inlined)
            kept = i;
    }
    return kept;
}

/* Where a thread moves between functions, the place at which it was caught says little. */
static size_t first_in_key(struct hang_job const *job, struct hang_thread const *thread)
{
    struct pak_source_frame const *const frames = thread->stack.frames;
    if (thread->activity == HANG_POLLING)
        return thread->stack.count;
    if (thread->call && thread->call->polls > 0) {
        struct pak_location const *const site =
            pak_symbols_locate(job->symbols, &thread->pak->comments.totals, thread->call->site);
        for (size_t i = thread->kept; site && i < thread->stack.count; i++)
            if (site->function[0] && frames[i].place->function == site->function)
                return i;
        return thread->kept;
    }
    size_t frame = thread->own;
    while (frame < thread->kept && frames[frame].is_inlined)
        frame++;
    return frame < thread->kept ? thread->kept : thread->own;
}

/* One line for the activity, and then one for each folded frame, outermost first. */
static char const *key_of(struct hang_thread const *thread, struct pak_pool *pool)
{
    size_t *frames = NULL;
    size_t count = 0;
    for (size_t i = thread->first_in_key; i < thread->stack.count; i = hang_next_frame(thread, i))
        *PAK_APPEND(frames, count) = i;

    struct pak_text_stream stream;
    FILE *const out = pak_text_begin(&stream);
    bool const is_blocked = thread->activity == HANG_BLOCKED;
    fprintf(out, "%d %s %s\n", (int)thread->activity, thread->read->fault,
            is_blocked ? thread->read->call : "");
    while (count-- > 0) {
        struct pak_source_frame const *const frame = &thread->stack.frames[frames[count]];
        struct pak_location const *const place = frame->place;
        bool const moves = count == 0 && (thread->activity == HANG_BUSY || !frame->is_steady ||
                                          (thread->call && thread->call->polls > 0));
        fprintf(out, "%s\n",
                !moves               ? place->text
                : place->function[0] ? place->function
                                     : place->binary);
    }
    free(frames);
    return pak_pool_take(pool, pak_text_end(&stream));
}

static struct hang_thread thread_of(struct hang_job const *job, struct pak_snapshot const *pak,
                                    struct pak_read_stack const *read)
{
    struct pak_row const *const event = innermost_event(pak, read->thread);
    struct hang_thread thread = {
        .pak = pak,
        .read = read,
        .stack = pak_stack_resolve(job->symbols, &job->run->pool, &pak->comments.totals, read),
        .call = event && event->type == PAK_EVENT_TYPE_MPI ? event : NULL};
    while (thread.own < thread.stack.count && thread.stack.frames[thread.own].kind != PAK_CODE_OWN)
        thread.own++;
    thread.kept = kept_frame(&thread);
    thread.activity = activity_of(&thread, event);
    thread.first_in_key = first_in_key(job, &thread);
    thread.key = key_of(&thread, &job->run->pool);
    return thread;
}

/* A look is out of date once any of the rank's paks has recorded something, but for a heartbeat. */
static struct pak_snapshot const *pak_with_look(struct hang_rank const *rank)
{
    struct pak_snapshot const *found = NULL;
    pak_ns_t latest = rank->pak_count > 1 ? rank->last_activity : 0;
    for (size_t k = 0; k < rank->pak_count; k++) {
        struct pak_comments const *const comments = &rank->paks[k]->comments;
        pak_ns_t const time = hang_time(rank->paks[k], comments->totals.look.time);
        bool const holds = comments->totals.look.progress == comments->status.progress ||
                           (rank->has_heartbeat && comments->totals.look.progress >= 0);
        if (holds && time >= latest) {
            found = rank->paks[k];
            latest = time;
        }
    }
    return found;
}

static void add_threads(struct hang_threads *threads, struct hang_job const *job,
                        struct pak_snapshot const *pak, bool wants_ending)
{
    struct pak_read_totals const *const totals = &pak->comments.totals;
    for (size_t i = 0; i < totals->stack_count; i++)
        if ((totals->stacks[i].state == PAK_THREAD_ENDING) == wants_ending)
            *PAK_APPEND(threads->items, threads->count) = thread_of(job, pak, &totals->stacks[i]);
}

PAK_DEFINE_ORDER(by_key, hang_thread, PAK_BY_TEXT(key) || PAK_BY(read->tid))

/* The first of its kind comes before the rest, and a lone thread before a team. */
PAK_DEFINE_ORDER(by_interest, hang_thread,
                 PAK_BY_ORDER(PAK_ORDER(a->alike == 0, b->alike == 0)) || PAK_BY(activity) ||
                     PAK_BY(alike) || PAK_BY(read->tid))

static struct hang_threads find_threads(struct hang_job const *job, struct hang_rank const *rank)
{
    struct hang_threads threads = {0};
    if (rank->fate == HANG_FINISHED || rank->fate == HANG_UNKNOWN)
        return threads;
    if (rank->main->comments.status.state != PAK_STATE_RUNNING)
        add_threads(&threads, job, rank->main, true);
    struct pak_snapshot const *const pak = threads.count == 0 ? pak_with_look(rank) : NULL;
    if (pak) {
        threads.look = &pak->comments.totals.look;
        add_threads(&threads, job, pak, false);
    }
    PAK_SORT(threads.items, threads.count, by_key);
    for (size_t i = 0, first = 0; i < threads.count; i++) {
        first = threads.items[i].key == threads.items[first].key ? first : i;
        threads.items[first].alike++;
    }
    PAK_SORT(threads.items, threads.count, by_interest);
    return threads;
}

struct hang_threads const *hang_threads_of(struct hang_job const *job, struct hang_rank const *rank)
{
    struct hang_threads **const kept = &job->threads[rank - job->ranks];
    if (*kept)
        return *kept;
    struct hang_threads const found = find_threads(job, rank);
    size_t const bytes = found.count * sizeof *found.items;
    *kept = pak_allocate(1, sizeof found + bytes);
    **kept = found;
    if (found.items)
        (*kept)->items = memcpy(*kept + 1, found.items, bytes);
    free(found.items);
    return *kept;
}

/* The site of a script's call lies in its binding, such as mpi4py. Only a stack shows the line. */
struct pak_location const *hang_site_of(struct hang_job const *job, struct pak_snapshot const *pak,
                                        struct pak_row const *row)
{
    if (!pak_row_is_mpi(row))
        return NULL;
    struct pak_location const *const site =
        pak_symbols_locate(job->symbols, &pak->comments.totals, row->site);
    struct hang_rank const *const rank =
        site && site->kind == PAK_CODE_MPI
            ? hang_job_find_rank(job, pak->comments.header.world_rank)
            : NULL;
    struct hang_threads const *const threads = rank ? hang_threads_of(job, rank) : NULL;
    for (size_t i = 0; threads && i < threads->count; i++) {
        struct hang_thread const *const thread = &threads->items[i];
        if (thread->call == row && thread->own < thread->stack.count &&
            hang_thread_is_within(thread, PAK_CODE_MPI) &&
            pak_is_in_script(thread->stack.frames[thread->own].place))
            return thread->stack.frames[thread->own].place;
    }
    return site;
}

bool hang_thread_is_telling(struct hang_thread const *thread)
{
    return thread->alike > 0 && thread->activity != HANG_NOT_THE_MODELS;
}
