/* The public report call. */
#include "api/object.h"

#include "base/guard.h"
#include "base/log.h"
#include "report/rank_profile.h"
#include "report/render.h"

#include <errno.h>
#include <stdlib.h>

static int first_error(int earlier, int later)
{
    return earlier < 0 ? earlier : later;
}

static pak_ns_t elapsed(struct pak const *pak)
{
    pak_ns_t const end = pak->recorder->mpi ? PAK_GET(pak->recorder->mpi->finalize_began) : 0;
    return (end ? end : pak_clock_now_ns()) - pak->started;
}

static void note_losses(struct pak *pak, struct pak_profile *profile)
{
    struct pak_output_losses const output =
        pak->output ? pak_output_losses(pak->output)
                    : (struct pak_output_losses){.has_failed = pak->settings.trace};
    struct pak_losses *const losses = &profile->nodes[0].stats.losses;
    losses->dropped = output.dropped;
    losses->failed_writers = output.has_failed;
    losses->unwritten_ranks = output.is_left_out;
}

static int take_own_report(struct pak *pak, struct pak_timer_report *report)
{
    struct pak_thread_paths paths = {0};
    bool ok = pak_profile_take(&report->profile, &paths, pak->recorder, &pak->baseline,
                               pak->plan.place.world_rank, pak->started, elapsed(pak));
    if (ok)
        note_losses(pak, &report->profile);
    ok = ok && pak_report_derive_views(report, &paths);
    pak_thread_paths_free(&paths);
    if (!ok)
        pak_report_destroy(report);
    return ok ? 0 : PAK_ERR_NO_MEMORY;
}

struct text {
    char *bytes;
    size_t length;
};

static ssize_t append(void *cookie, char const *bytes, size_t length)
{
    struct text *const text = cookie;
    char *const longer = realloc(text->bytes, text->length + length + 1);
    if (!longer)
        return 0;
    memcpy(longer + text->length, bytes, length);
    *text = (struct text){longer, text->length + length};
    return (ssize_t)length;
}

/* Returns false without memory. It avoids open_memstream, which would then lose text silently. */
static bool compose(struct text *text, struct pak_timer_report const *report,
                    struct pak_report_options const *options)
{
    FILE *const stream = fopencookie(text, "w", (cookie_io_functions_t){.write = append});
    if (!stream)
        return false;
    bool const is_whole = pak_report_print(report, options, stream) && !ferror(stream);
    return fclose(stream) == 0 && is_whole;
}

/* Prints in one piece, so that ranks' reports do not interleave. */
static int print(struct pak *pak, struct pak_timer_report const *report,
                 struct pak_report_options const *options, FILE *out)
{
    struct text text = {0};
    int error = compose(&text, report, options) ? 0 : ENOMEM;

    struct pak_saved_signal_state saved;
    pak_write_signals_block(&saved);
    if (!error && (fwrite(text.bytes, 1, text.length, out) != text.length || fflush(out) != 0))
        error = errno ? errno : EIO;
    pak_write_signals_restore(&saved);
    free(text.bytes);
    return error ? pak_problem_with_report(&pak->plan.problems, error) : 0;
}

/* One rank's figures must not replace those of all. */
static int save(struct pak *pak, struct pak_group const *group,
                struct pak_timer_report const *report)
{
    int const ranks = report->is_local ? 0 : group->place.size;
    if (!pak->output || group->place.rank != 0 || ranks < pak->saved_report_ranks)
        return 0;
    /* Several components may each have joined the preloaded pak, and share its directory. */
    char name[64] = "timer_report.json";
    if (group->place.size != pak->plan.place.size)
        (void)snprintf(name, sizeof name, "timer_report_%06d.json", group->place.world_rank);
    int const status = pak_output_write_report(pak->output, name, pak_report_to_json(report));
    if (status == 0)
        pak->saved_report_ranks = ranks;
    return status;
}

int pak_report_on(struct pak *pak, struct pak_group const *group, FILE *out, char const *words)
{
    struct pak_report_options options = {0};
    int refusal = 0;
    if (!pak_report_options_parse(&options, words))
        refusal = pak_problem(&pak->plan.problems, PAK_ERR_ARGUMENT,
                              "pak_report_with(\"%.80s\") takes " PAK_REPORT_WORDS, words);
    pak_report_options_parse(&options, pak->settings.report);
    struct pak_timer_report report = {
        .run_id = pak->is_tracing ? pak->plan.directory.run_id : NULL,
        .size = group->place.size,
        .world_rank = group->place.world_rank,
        .is_local = options.is_local || pak_group_is_finalized(group),
        .has_threads = options.has_threads,
    };
    int status = take_own_report(pak, &report);
    if (!report.is_local) {
        if (group == &pak->group && group->place.size > 1) {
            PAK_ADD(pak->recorder->own_collectives.reports, 1);
            pak_show_own_call(pak, PAK_REPORT_CALL);
        }
        status = first_error(status, pak_group_reduce_profile(group, &report.profile));
        status = first_error(status, pak_group_reduce_profile(group, &report.flat));
        /* This one is made even if it is empty, so that ranks may differ in their words. */
        status = first_error(status, pak_group_reduce_profile(group, &report.threads));
        status = first_error(status, pak_report_filter(pak, group, &report));
        status = first_error(status, pak_check_clocks(pak, group));
        pak_show_own_call(pak, NULL);
    }
    if (status < 0)
        pak_problem(&pak->plan.problems, status, "pak_report may lack some ranks");

    if (report.is_local || group->place.rank == 0) {
        pak_profile_hide_placeholders(&report.profile);
        pak_profile_sort_by_exclusive(&report.flat);
        status = first_error(status, print(pak, &report, &options, out ? out : stdout));
        status = first_error(status, save(pak, group, &report));
    }
    pak_report_destroy(&report);
    return first_error(status, refusal);
}

int pak_report(struct pak *pak, FILE *out)
{
    return pak_report_with(pak, out, NULL);
}

int pak_report_with(struct pak *pak, FILE *out, char const *options)
{
    if (!pak_is_usable(pak))
        return 0;
    struct pak_guard guard;
    pak_guard_enter(&guard);
    int const status = pak_report_on(pak, &pak->group, out, options);
    pak_guard_leave(&guard);
    return status;
}
