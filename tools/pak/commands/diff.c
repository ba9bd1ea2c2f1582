#include "commands/commands.h"

#include "model/binaries.h"
#include "render/diff.h"
#include "render/json.h"
#include "util/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_NOISE (10 * PAK_MILLISECOND)

/* In the order of the choices of --metric. */
static struct pak_diff_metric const metrics[] = {
    {"mean", "mean", "inclusive, mean over the ranks", false},
    {"max", "max", "inclusive, on the slowest rank", true},
    {"exclusive", "exclusive_mean", "exclusive, mean over the ranks", false},
};

static bool parse_percent(char const *text, double *percent)
{
    char *end = NULL;
    *percent = strtod(text, &end);
    return end > text && (!*end || strcmp(end, "%") == 0) && isfinite(*percent) && *percent >= 0;
}

/* A job that died early looks fast, and must not pass the check. */
static int judge(struct pak_comparison const *comparison)
{
    if (comparison->fail_over < 0)
        return PAK_EXIT_FINE;
    for (size_t run = 0; run < comparison->run_count; run++) {
        bool const is_cut_short = comparison->inputs[run].is_cut_short;
        if (is_cut_short || pak_comparison_is_unrelated(comparison, run)) {
            pak_message("--fail-over cannot judge: %c %s", pak_diff_letter(run),
                        is_cut_short ? "is not a whole run" : "has no component of A's");
            return PAK_EXIT_ERROR;
        }
    }
    return pak_comparison_regressions(comparison) > 0 ? PAK_EXIT_FINDING : PAK_EXIT_FINE;
}

static int compare(struct pak_comparison *comparison, char **paths, bool json, bool lists_all)
{
    size_t count = 0;
    while (paths[count])
        count++;
    if (count < 2 || count > PAK_DIFF_MAX_RUNS)
        return pak_usage_error("diff", "give 2 to %d runs, not %zu", PAK_DIFF_MAX_RUNS, count);
    comparison->run_count = count;
    for (size_t run = 0; run < count; run++)
        if (!pak_diff_input_load(&comparison->inputs[run], paths[run]))
            return PAK_EXIT_ERROR;
    if (!pak_comparison_align(comparison))
        return PAK_EXIT_ERROR;
    pak_comparison_find_facts(comparison);
    pak_comparison_pair_functions(comparison);
    if (json)
        json_print(stdout, pak_comparison_to_json(comparison));
    else
        pak_comparison_print(comparison, lists_all, stdout);
    return judge(comparison);
}

int pak_command_diff(int argc, char **argv)
{
    struct pak_comparison comparison = {.fail_over = -1, .noise = DEFAULT_NOISE};
    size_t metric = 0;
    char const *percent = NULL;
    bool json = false;
    bool functions = false;
    char const *binaries = NULL;
    struct pak_option const options[] = {
        {"metric", "NAME",
         "mean (the default) or max of the ranks' inclusive time,\nor their mean exclusive time",
         .choice = &metric, .choices = {"mean", "max", "exclusive"}},
        {"fail-over", "PERCENT", "exit with 1 if a call path is that much slower than in A",
         .text = &percent},
        {"noise", "SECONDS", "growth of up to this is no regression (default 0.01)",
         .seconds = &comparison.noise},
        {"json", NULL, "print JSON", .flag = &json},
        {"functions", NULL, "list all sampled functions, not just those that changed most",
         .flag = &functions},
        {"binaries", "DIR",
         "where copies of the runs' programs and libraries are;\n"
         "several directories or files are separated by colons",
         .text = &binaries, .path = PAK_DIRECTORY},
    };
    struct pak_usage const usage = {
        .command = "diff",
        .description =
            "Prints the call paths and sampled functions of runs side by side, each\n"
            "against A, and what else differs. A run is a directory or a timer_report.json.\n",
        .epilogue = "With --fail-over, a run that was killed or has lost files gives status 2.\n",
        PAK_OPTIONS(options),
        .operands = "A B [C...]",
        .takes = PAK_RUNS_OR_FILES,
    };
    int status = PAK_EXIT_FINE;
    if (!pak_parse_arguments(&usage, argc, argv, &status))
        return status;
    if (percent && !parse_percent(percent, &comparison.fail_over))
        return pak_usage_error("diff", "--fail-over takes a percentage, such as 5 or 2.5, not '%s'",
                               percent);
    if (!pak_binaries_are_in(binaries))
        return PAK_EXIT_ERROR;
    comparison.metric = &metrics[metric];
    status = compare(&comparison, argv + 1, json, functions);
    pak_comparison_free(&comparison);
    return status;
}
