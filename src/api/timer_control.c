/* The public calls that read, reset and pause all of a rank's timers. */
#include "api/object.h"

#include "base/guard.h"
#include "report/rank_profile.h"

static struct pak_timer_info describe(struct pak *pak, int timer)
{
    struct pak_timer_info info = {0};
    struct pak_timer_figures const sum =
        pak_baseline_sum_timer(&pak->baseline, pak->recorder, timer, &info.threads);
    info.calls = (int64_t)sum.calls;
    info.inclusive = pak_seconds(sum.inclusive);
    info.exclusive = pak_seconds(sum.exclusive);
    info.shortest = pak_seconds(sum.extremes.shortest);
    info.longest = pak_seconds(sum.extremes.longest);
    info.running = sum.running;
    return info;
}

int pak_query(struct pak *pak, char const *name, struct pak_timer_info *info)
{
    if (info)
        *info = (struct pak_timer_info){0};
    if (!pak_is_usable(pak))
        return 0;
    if (!info)
        return pak_problem(&pak->plan.problems, PAK_ERR_ARGUMENT, "pak_query without a result");
    int const timer = pak_names_find_timer(&pak->recorder->names, name);
    if (timer < 0)
        return PAK_NOT_RECORDED;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    *info = describe(pak, timer);
    pak_guard_leave(&guard);
    return 0;
}

int pak_reset(struct pak *pak)
{
    if (!pak_is_usable(pak))
        return 0;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    int const status = pak_profile_reset(&pak->baseline, pak->recorder)
                           ? 0
                           : pak_problem(&pak->plan.problems, PAK_ERR_NO_MEMORY, "pak_reset");
    pak_guard_leave(&guard);
    return status;
}

int pak_pause(struct pak *pak)
{
    if (pak_is_usable(pak))
        pak_recorder_set_paused(pak->recorder, true);
    return 0;
}

int pak_resume(struct pak *pak)
{
    if (pak_is_usable(pak))
        pak_recorder_set_paused(pak->recorder, false);
    return 0;
}
