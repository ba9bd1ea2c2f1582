#include "commands/commands.h"

#include "analysis/balance/compute.h"
#include "model/binaries.h"
#include "model/open.h"
#include "render/json.h"
#include "render/summary.h"
#include "util/message.h"

static char const description[] =
    "Says where a run's time went, and why: late ranks, a slowdown, a slow host, a shared\n"
    "core or a leak; which component waits for which, what the coupling costs, and how to\n"
    "share the ranks better; the hottest functions of a sampled run, and the call tree. It\n"
    "needs only the files, so it also works on a killed or running job.\n";

struct request {
    bool json, exchanges, pairs, functions, sites, threads;
    char const *filter;
};

static int present(struct pak_summary const *summary, struct request const *request)
{
    unsigned const details = (request->exchanges ? SUMMARY_EACH_EXCHANGE : 0U) |
                             (request->pairs ? SUMMARY_EACH_PAIR : 0U) |
                             (request->functions ? SUMMARY_EACH_FUNCTION : 0U) |
                             (request->sites ? SUMMARY_EACH_SITE : 0U);
    if (request->filter && !summary_write_filter(summary, request->filter))
        return PAK_EXIT_ERROR;
    if (request->json)
        json_print(stdout, pak_summary_to_json(summary, details));
    else
        pak_summary_print(summary, details, stdout);
    return PAK_EXIT_FINE;
}

static int summarize(struct pak_run *run, struct request const *request)
{
    struct pak_snapshots snapshots;
    struct pak_summary summary =
        pak_summary_compute(run, &snapshots, PAK_READ_SAMPLES, request->threads);
    pak_run_print_problems(run);
    int status = PAK_EXIT_ERROR;
    if (!run->refusal && summary.coverage.measured == 0)
        pak_message("no rank has left any figures in %s; to have them while a job runs, or after "
                    "SIGKILL, set YAC_PAK_TRACE_WRITE_MODE=flight or live",
                    run->path);
    else if (!run->refusal)
        status = present(&summary, request);
    pak_summary_free(&summary);
    pak_snapshots_free(&snapshots);
    return status;
}

int pak_command_summary(int argc, char **argv)
{
    struct request request = {0};
    char const *binaries = NULL;
    struct pak_option const options[] = {
        {"json", NULL, "print JSON", .flag = &request.json},
        {"exchanges", NULL, "list the waiting and jitter of every exchange",
         .flag = &request.exchanges},
        {"pairs", NULL, "list the bytes between all pairs of ranks, not just the heaviest",
         .flag = &request.pairs},
        {"functions", NULL, "list all sampled functions, not just the hottest",
         .flag = &request.functions},
        {"sites", NULL, "list all MPI call sites, not just the costliest", .flag = &request.sites},
        {"threads", NULL, "add the call tree of each thread of each rank",
         .flag = &request.threads},
        {"write-filter", "FILE",
         "create a file for YAC_PAK_TRACE_FILTER that excludes\nthe short, frequent regions",
         .text = &request.filter, .path = PAK_FILE},
        {"binaries", "DIR",
         "where copies of the run's programs and libraries are;\n"
         "several directories or files are separated by colons",
         .text = &binaries, .path = PAK_DIRECTORY},
    };
    struct pak_usage const usage = {"summary", description, PAK_OPTIONS(options)};
    int status = PAK_EXIT_FINE;
    if (!pak_parse_arguments(&usage, argc, argv, &status))
        return status;
    struct pak_run *const run =
        pak_binaries_are_in(binaries) ? pak_run_open_or_tell(argv[1]) : NULL;
    if (!run)
        return PAK_EXIT_ERROR;
    status = summarize(run, &request);
    pak_run_close(run);
    return status;
}
