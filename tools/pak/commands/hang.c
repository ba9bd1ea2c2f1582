#include "commands/commands.h"

#include "analysis/hang/liveness.h"
#include "analysis/hang/sample.h"
#include "analysis/hang/watch.h"
#include "analysis/hang/watch_limit.h"
#include "model/binaries.h"
#include "model/open.h"
#include "render/hang.h"
#include "util/message.h"

static char const description[] =
    "Says who waits for what, and who caused it, from a run's files alone: while the job\n"
    "runs, after it was killed, or from a copy. For a hang, trace with\n"
    "YAC_PAK_TRACE_WRITE_MODE=flight, live or instant.\n";

static char const epilogue[] =
    "Verdicts, and their exit status:\n"
    "  finished     0  every rank that writes a trace closed cleanly\n"
    "  crashed      1  a rank died, aborted, failed, or left before MPI_Finalize\n"
    "  mismatch     1  members of a communicator disagree on a collective\n"
    "  deadlock     1  ranks wait for each other, and nothing else can release them\n"
    "  blocked      1  ranks wait for others that compute, finalize or never started\n"
    "  progressing  0  the job is running, and advancing\n"
    "  interrupted  0  the job was killed while it was advancing\n"
    "  stalled      1  nothing advances, and the files do not show why\n"
    "With --watch, a timeout gives 1. Bad usage or unreadable input gives 2.\n";

struct request {
    char const *path;
    pak_ns_t after, timeout; /* negative if not given */
    bool all, json, dot, watch;
};

static int report(struct hang_job const *job, struct request const *request)
{
    struct hang_answer answer;
    hang_answer_find(&answer, job, hang_limits_for(job->run, request->after, request->timeout));
    pak_run_print_problems(job->run);
    if (request->json)
        hang_render_json(stdout, &answer);
    else if (request->dot)
        hang_render_dot(stdout, &answer);
    else
        hang_render_text(stdout, &answer, request->all);
    /* To a watcher, a job that is frozen, helper threads and all, looks interrupted too. */
    bool const is_finding = hang_verdict_is_finding(answer.diagnosis.verdict) ||
                            (request->watch && !hang_has_surely_ended(job));
    if (request->watch && is_finding && answer.diagnosis.verdict != HANG_VERDICT_CRASHED)
        hang_leave_timeout(job->run, request->timeout);
    hang_answer_free(&answer);
    return is_finding ? PAK_EXIT_FINDING : PAK_EXIT_FINE;
}

/* Samples the run once. Like hang_watch, it returns false after a message. */
static bool look_once(struct hang_job *job, char const *path)
{
    struct pak_run *run = pak_run_open_unstarted(path);
    run = run ? run : pak_run_open_or_tell(path);
    if (!run)
        return false;
    if (hang_sample(job, run) && (job->rank_count > 0 || run->unstarted_ranks > 0))
        return true;
    pak_run_print_problems(run);
    if (!run->refusal)
        pak_message("no rank has left a readable file in %s", run->path);
    return false;
}

static int diagnose(struct request const *request)
{
    struct hang_job job = {0};
    bool const has_job = request->watch ? hang_watch(&job, request->path, request->timeout)
                                        : look_once(&job, request->path);
    int const status = has_job ? report(&job, request) : PAK_EXIT_ERROR;
    struct pak_run *const run = job.run;
    hang_job_free(&job);
    pak_run_close(run);
    return status;
}

int pak_command_hang(int argc, char **argv)
{
    struct request given = {.timeout = -1, .after = -1};
    char const *binaries = NULL;
    struct pak_option const options[] = {
        {"after", "SECONDS",
         "a wait is stuck once it has lasted this long (default: ten times\n"
         "the longest finished wait for that field or MPI function,\n"
         "and at least 1; but 1 if nothing can end the wait)",
         .seconds = &given.after},
        {"all", NULL, "show every group of ranks and whole stacks, not just one screen",
         .flag = &given.all},
        {"binaries", "DIR",
         "where copies of the run's programs and libraries are;\n"
         "several directories or files are separated by colons",
         .text = &binaries, .path = PAK_DIRECTORY},
        {"json", NULL, "print JSON", .flag = &given.json},
        {"dot", NULL, "print the wait-for graph for Graphviz", .flag = &given.dot},
        {"watch", NULL, "wait until the job ends or hangs; may be started before it",
         .flag = &given.watch},
        {"timeout", "SECONDS", "with --watch: how long the job may go without advancing",
         .seconds = &given.timeout},
    };
    struct pak_usage const usage = {"hang", description, epilogue, PAK_OPTIONS(options)};
    int status = PAK_EXIT_FINE;
    if (!pak_parse_arguments(&usage, argc, argv, &status))
        return status;
    given.path = argv[1];
    if (given.watch && given.timeout <= 0)
        return pak_usage_error("hang", "--watch needs a --timeout of more than 0 seconds");
    if (!given.watch && given.timeout >= 0)
        return pak_usage_error("hang", "--timeout goes with --watch; did you mean --after?");
    if (given.json && given.dot)
        return pak_usage_error("hang", "give --json or --dot, not both");

    given.timeout = given.watch ? pak_bounded(given.timeout) : -1;
    return pak_binaries_are_in(binaries) ? diagnose(&given) : PAK_EXIT_ERROR;
}
