#include "report/baseline.h"

#include "base/memory.h"

static void free_threads(struct pak_thread_baseline *thread)
{
    while (thread) {
        struct pak_thread_baseline *const next = thread->next;
        pak_free(thread);
        thread = next;
    }
}

void pak_baseline_destroy(struct pak_baseline *baseline)
{
    free_threads(baseline->threads);
    pak_profile_destroy(&baseline->mpi);
}

static struct pak_thread_baseline *make_room(struct pak_thread *thread)
{
    int count = 0;
    PAK_FOR_EACH_TIMER_NODE (node, &thread->timers)
        count++;
    struct pak_thread_baseline *const room =
        pak_allocate_zeroed(1, sizeof *room + (size_t)count * sizeof *room->nodes);
    if (room)
        *room = (struct pak_thread_baseline){.thread = thread, .count = count};
    return room;
}

static void restart(struct pak_thread_baseline *baseline, struct pak_thread *thread)
{
    pak_ticks_t const now = pak_clock_now();
    pak_timer_tree_note_reset(&thread->timers, now);
    PAK_FOR_EACH_TIMER_NODE (node, &thread->timers)
        if (node->index < baseline->count)
            baseline->nodes[node->index] = pak_thread_restart_timer(thread, node, now);
}

bool pak_baseline_take_timers(struct pak_baseline *baseline, struct pak_recorder *recorder)
{
    struct pak_thread_baseline *first = NULL;
    struct pak_thread_baseline **end = &first;
    PAK_FOR_EACH_THREAD (thread, recorder) {
        *end = make_room(thread);
        if (!*end) {
            free_threads(first);
            return false;
        }
        end = &(*end)->next;
    }
    free_threads(baseline->threads);
    baseline->threads = first;
    baseline->time = pak_clock_now_ns();
    for (struct pak_thread_baseline *each = first; each; each = each->next)
        restart(each, each->thread);
    return true;
}

struct pak_thread_baseline const *pak_baseline_of(struct pak_baseline const *baseline,
                                                  struct pak_thread const *thread)
{
    struct pak_thread_baseline const *each = baseline->threads;
    while (each && each->thread != thread)
        each = each->next;
    return each;
}

struct pak_timer_figures pak_figures_since(struct pak_thread_baseline const *baseline,
                                           struct pak_thread *thread, struct pak_timer_node *node,
                                           pak_ticks_t now, uint64_t slope)
{
    bool const is_older = baseline && node->index < baseline->count;
    return pak_thread_timer_figures_since(
        thread, node, is_older ? &baseline->nodes[node->index] : NULL, now, slope);
}

struct pak_timer_figures pak_baseline_sum_timer(struct pak_baseline *baseline,
                                                struct pak_recorder *recorder, int timer,
                                                int *thread_count)
{
    struct pak_timer_figures sum = {0};
    pak_lock_acquire(&baseline->lock, PAK_FOREVER);
    pak_ticks_t const now = pak_clock_now();
    uint64_t const slope = pak_clock_mean_slope();
    PAK_FOR_EACH_THREAD (thread, recorder) {
        struct pak_thread_baseline const *const own = pak_baseline_of(baseline, thread);
        bool has_run = false;
        PAK_FOR_EACH_TIMER_NODE (node, &thread->timers) {
            if (node->timer != timer)
                continue;
            struct pak_timer_figures const path = pak_figures_since(own, thread, node, now, slope);
            has_run |= pak_timer_has_run(&path);
            sum.calls += path.calls;
            sum.inclusive = pak_ns_sum(sum.inclusive, node->is_recursive ? 0 : path.inclusive);
            sum.exclusive = pak_ns_sum(sum.exclusive, path.exclusive);
            sum.running |= path.running;
            pak_extremes_cover(&sum.extremes, path.extremes);
        }
        *thread_count += has_run;
    }
    pak_lock_release(&baseline->lock);
    return sum;
}
