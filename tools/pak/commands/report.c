#include "commands/commands.h"

#include "analysis/balance/compute.h"

#include "model/binaries.h"
#include "model/open.h"
#include "render/html/data.h"
#include "render/html/page.h"
#include "render/summary.h"
#include "util/message.h"
#include "util/numbers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char const description[] =
    "Writes a run as one HTML file that opens offline: the findings, a timeline, a heat map of\n"
    "the whole run, who waits for whom, time per step, timers, flame graphs, MPI's sites and\n"
    "traffic and, after a hang or crash, its diagnosis and merged stacks.\n";

static char const epilogue[] =
    "A timeline of over 100000 events is aggregated; narrow it with --from and --to to see\n"
    "each event.\n\n"
    "Exit status: 0 if the page was written, whatever it says, else 2.\n";

struct request {
    char const *output;
    struct html_window window;
    pak_ns_t after;
};

static void add_run(cJSON *document, struct pak_run const *run, struct html_window window)
{
    cJSON *const object = json_add_object(document, "run");
    json_add_text(object, "id", run->id);
    json_add_text(object, "start_time", run->parts[0].start_time);
    json_add_text(object, "version", PACKAGE_VERSION);
    json_add_flag(object, "windowed", html_is_given(window));
}

/* False if the run is of no use. */
static bool describe(cJSON *document, struct pak_run *run, struct request const *request)
{
    struct html_named_ranks culprits = {0};
    if (!html_add_diagnosis(document, run, request->after, &culprits))
        return false;
    /* This forgets the problems so far, as the next reading would count the same damage again. */
    pak_run_refresh(run);
    struct pak_snapshots snapshots;
    struct pak_summary summary = pak_summary_compute(run, &snapshots, PAK_READ_SAMPLES, false);
    struct html_source const source = {run, &snapshots, &summary, request->window};
    json_add(document, "summary", pak_summary_to_json(&summary, SUMMARY_EACH_SITE));
    html_add_traffic(document, &source);
    html_add_steps(document, &source);

    if (!run->refusal) {
        pak_run_print_problems(run);
        add_run(document, run, request->window);
        html_add_history(document, &source);
        html_add_samples(document, &source);
        html_add_timeline(document, &source, culprits);
    }
    pak_summary_free(&summary);
    pak_snapshots_free(&snapshots);
    return !run->refusal;
}

static int write_output(char const *path, char const *json)
{
    if (strcmp(path, "-") == 0) {
        html_write_page(stdout, json);
        return PAK_EXIT_FINE;
    }
    FILE *const out = fopen(path, "w");
    if (out) {
        html_write_page(out, json);
        bool const has_failed = ferror(out);
        if (fclose(out) == 0 && !has_failed)
            return PAK_EXIT_FINE;
    }
    pak_message("cannot write %s: %s", path, strerror(errno));
    return PAK_EXIT_ERROR;
}

static int report(struct pak_run *run, struct request const *request)
{
    cJSON *const document = cJSON_CreateObject();
    if (!describe(document, run, request)) {
        cJSON_Delete(document);
        pak_run_print_problems(run);
        if (!run->refusal)
            pak_message("no rank has left a readable file in %s", run->path);
        return PAK_EXIT_ERROR;
    }
    char *const json = json_to_text(document, false);
    int const status = write_output(request->output, json);
    free(json);
    return status;
}

int pak_command_report(int argc, char **argv)
{
    struct request request = {
        .output = "report.html", .window = {INT64_MIN, PAK_FOREVER}, .after = -1};
    char const *binaries = NULL;
    struct pak_option const options[] = {
        {"output", "FILE", "where to write it, or - for stdout (default: report.html)",
         .text = &request.output, .letter = 'o', .path = PAK_FILE},
        {"from", "SECONDS", "start the timeline here; all else covers the whole run",
         .seconds = &request.window.from},
        {"to", "SECONDS", "end the timeline here", .seconds = &request.window.to},
        {"after", "SECONDS", "a wait is stuck once it has lasted this long, as for pak hang",
         .seconds = &request.after},
        {"binaries", "DIR",
         "where copies of the run's programs and libraries are;\n"
         "several directories or files are separated by colons",
         .text = &binaries, .path = PAK_DIRECTORY},
    };
    struct pak_usage const usage = {"report", description, epilogue, PAK_OPTIONS(options)};
    int status = PAK_EXIT_FINE;
    if (!pak_parse_arguments(&usage, argc, argv, &status))
        return status;
    if (request.window.to <= pak_max(request.window.from, 0))
        return pak_usage_error("report", "--to must be later than --from");

    struct pak_run *const run =
        pak_binaries_are_in(binaries) ? pak_run_open_or_tell(argv[1]) : NULL;
    if (!run)
        return PAK_EXIT_ERROR;
    status = report(run, &request);
    pak_run_close(run);
    return status;
}
