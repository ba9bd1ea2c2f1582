#include "commands/commands.h"

#include "model/open.h"
#include "render/steps.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/text.h"

#include <errno.h>

#include <stdlib.h>
#include <sys/stat.h>

struct request {
    char const *component;
    char const *output;
    enum pak_step_metric metric;
    bool json;
};

/* Returns why there is nothing to print, to be freed, or NULL. */
static char *fill(struct pak_step_table *table, struct pak_step_files const *files,
                  char const *component)
{
    char *known = NULL;
    bool has_steps = false;
    for (size_t i = 0; i < files->count; i++) {
        char const *const name = pak_step_table_add(table, files->names[i], component);
        if (name)
            pak_append(&known, "%s'%s'", known ? ", " : "", name);
    }
    for (size_t i = 0; i < table->series_count; i++)
        has_steps |= table->series[i].step_count > 0;
    char *why = NULL;
    if (files->count == 0)
        why = pak_format("no steps in '%s'; a model marks them with pak_step", table->run->path);
    else if (known && table->series_count == 0)
        why = pak_format("no steps of a component '%s'; there are those of %s", component, known);
    else if (!has_steps)
        why = pak_format("no whole step in '%s'", table->run->path);
    free(known);
    return why;
}

static bool is_input(struct pak_run const *run, struct pak_step_files const *files,
                     char const *path)
{
    struct stat output;
    struct stat input;
    if (stat(path, &output) != 0)
        return false;
    for (size_t i = 0; i < files->count; i++)
        if (fstatat(run->directory, files->names[i], &input, 0) == 0 &&
            input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return true;
    return false;
}

/* Returns what went wrong, to be freed, or NULL. */
static char *print(struct pak_step_table const *table, struct request const *request)
{
    FILE *const out = request->output ? fopen(request->output, "we") : stdout;
    if (!out)
        return pak_format("cannot write '%s': %s", request->output, strerror(errno));
    bool const is_whole =
        (request->json ? pak_step_table_print_json : pak_step_table_print_csv)(table, out);
    bool const has_failed = ferror(out);
    if (request->output && (fclose(out) != 0 || has_failed))
        return pak_format("cannot write '%s': %s", request->output, strerror(errno));
    return is_whole ? NULL : pak_format(PAK_STEPS_WERE_LOST);
}

static char *tabulate(struct pak_run *run, struct pak_step_files const *files,
                      struct request const *request)
{
    if (request->output && is_input(run, files, request->output))
        return pak_format("'%s' is an input, and would be lost", request->output);
    struct pak_step_table table = {.run = run, .metric = request->metric};
    char *why = fill(&table, files, request->component);
    pak_run_print_problems(run);
    if (!why && !run->refusal)
        why = print(&table, request);
    pak_step_table_free(&table);
    return why;
}

int pak_command_steps(int argc, char **argv)
{
    struct request request = {0};
    size_t metric = PAK_STEP_INCLUSIVE;
    struct pak_option const options[] = {
        {"metric", "NAME", "inclusive (the default) or exclusive seconds, or calls",
         .choice = &metric, .choices = {"inclusive", "exclusive", "calls"}},
        {"component", "NAME", "only this component's steps", .text = &request.component},
        {"json", NULL, "print JSON", .flag = &request.json},
        {"output", "FILE", "write there, not to stdout", .text = &request.output, .letter = 'o',
         .path = PAK_FILE},
    };
    struct pak_usage const usage = {
        .command = "steps",
        .description = "Prints CSV with a row for each time step and a column for each timer, as\n"
                       "measured on each component's first rank. PATH may also be one\n"
                       "timer_stats_<component>.csv.\n",
        PAK_OPTIONS(options),
        .takes = PAK_ONE_RUN_OR_FILE,
    };
    int status = PAK_EXIT_FINE;
    if (!pak_parse_arguments(&usage, argc, argv, &status))
        return status;
    request.metric = (enum pak_step_metric)metric;
    if (request.output && strcmp(request.output, "-") == 0)
        request.output = NULL;
    struct pak_step_files files = {0};
    struct pak_run *const run = pak_step_files_open(argv[1], &files);
    char *const why = run ? tabulate(run, &files, &request) : NULL;
    if (why && !run->refusal)
        pak_message("%s", why);
    status = !run || why || run->refusal ? PAK_EXIT_ERROR : PAK_EXIT_FINE;
    free(why);
    pak_step_files_free(&files);
    pak_run_close(run);
    return status;
}
