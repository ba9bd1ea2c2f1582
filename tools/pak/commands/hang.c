#include "commands/commands.h"

#include "analysis/hang/sample.h"
#include "analysis/hang/watch.h"
#include "util/message.h"

static char const description[] =
    "Says who waits for what, and who caused it, from a run's files alone: while the job\n"
    "runs, after it was killed, or from a copy. For a hang, trace with\n"
    "YAC_PAK_TRACE_WRITE_MODE=live or instant.\n";

static char const epilogue[] =
    "Verdicts, and their exit status:\n"
    "  finished     0  every rank that writes a trace closed cleanly\n"
    "  crashed      1  a rank died of its own fault, aborted or exited with an error\n"
    "  mismatch     1  members of a communicator disagree on a collective\n"
    "  deadlock     1  ranks wait for each other, and nothing else can release them\n"
    "  blocked      1  ranks wait for others that compute, finalize or are gone\n"
    "  progressing  0  the job is running, and advancing\n"
    "  interrupted  0  the job was killed while it was advancing\n"
    "  stalled      1  nothing advances, and the files do not show why\n"
    "With --watch, a timeout gives 1. Bad usage or unreadable input gives 2.\n";

static int diagnose_once(struct hang_watch_options const *options)
{
    struct pak_run *const run = pak_run_open_or_tell(options->path);
    if (!run)
        return PAK_EXIT_ERROR;
    int status = PAK_EXIT_ERROR;
    struct hang_job job;
    if (!hang_sample(&job, run)) {
        pak_run_print_problems(run);
    } else if (job.rank_count == 0) {
        pak_run_print_problems(run);
        pak_message("no rank has left a readable file in %s", run->path);
    } else {
        struct hang_limits const limits = {options->after, PAK_FOREVER};
        bool const is_finding = hang_verdict_is_finding(hang_report(&job, limits, options->format));
        status = is_finding ? PAK_EXIT_FINDING : PAK_EXIT_FINE;
    }
    hang_job_free(&job);
    pak_run_close(run);
    return status;
}

int pak_command_hang(int argc, char **argv)
{
    struct hang_watch_options given = {.timeout = -1, .after = -1};
    bool all = false;
    bool json = false;
    bool dot = false;
    bool watch = false;
    struct pak_option const options[] = {
        {"after", "SECONDS",
         "a wait is stuck once it has lasted this long (default: ten times\n"
         "the longest finished wait for that field or MPI function,\n"
         "and at least 1)",
         .seconds = &given.after},
        {"all", NULL, "show every group of ranks in full, not just one screen", .flag = &all},
        {"json", NULL, "print JSON", .flag = &json},
        {"dot", NULL, "print the wait-for graph for Graphviz", .flag = &dot},
        {"watch", NULL, "wait until the job ends or hangs; may be started before it",
         .flag = &watch},
        {"timeout", "SECONDS", "with --watch: how long the job may go without advancing",
         .seconds = &given.timeout},
    };
    struct pak_usage const usage = {"hang", description, epilogue, PAK_OPTIONS(options)};
    int status = PAK_EXIT_FINE;
    if (!pak_parse_arguments(&usage, argc, argv, &status))
        return status;
    given.path = argv[1];
    if (watch && given.timeout <= 0)
        return pak_usage_error("hang", "--watch needs a --timeout of more than 0 seconds");
    if (!watch && given.timeout >= 0)
        return pak_usage_error("hang", "--timeout goes with --watch; did you mean --after?");
    if (json && dot)
        return pak_usage_error("hang", "give --json or --dot, not both");

    given.timeout = pak_bounded(given.timeout);
    given.format = all ? HANG_ALL_GROUPS : HANG_ONE_SCREEN;
    if (json || dot)
        given.format = json ? HANG_JSON : HANG_DOT;
    return watch ? hang_watch(&given) : diagnose_once(&given);
}
