#include "commands/commands.h"

#include "model/binaries.h"
#include "model/open.h"

#include "render/export/formats.h"
#include "util/message.h"

#include <stdlib.h>
#include <string.h>

#define COMMAND "export"

static struct pak_export_format const *const formats[] = {
#ifdef HAVE_OTF2
    &pak_format_otf2,
#endif
    &pak_format_perfetto, &pak_format_hatchet, &pak_format_folded,  &pak_format_events,
    &pak_format_timers,   &pak_format_steps,   &pak_format_history,
};

static char const description[] =
    "Writes a run, finished or not, for another tool to open.\n"
    "\n"
    "Formats:\n"
    "  otf2      a new directory with traces.otf2, for Vampir, ViTE and python3-otf2\n"
    "  perfetto  Trace Event JSON, for ui.perfetto.dev and chrome://tracing\n"
    "  hatchet   timers and samples as Caliper's json-split, for GraphFrame.from_caliper\n"
    "  folded    the samples, or else the timers, as folded stacks for flame graph tools\n"
    "  events    all ranks' events on one time axis, as CSV\n"
    "  timers    each rank's call paths, as CSV\n"
    "  steps     the table of `pak steps` on that time axis, as CSV\n"
    "  history   each rank's MPI time, waiting, CPU time and memory over the run, as CSV\n";

struct request {
    char const *path;
    char const *format;
    char const *output;
    char const *ranks;
};

static struct pak_export_format const *find_format(char const *name)
{
    for (size_t i = 0; i < PAK_COUNT_OF(formats); i++)
        if (strcmp(name, formats[i]->name) == 0)
            return formats[i];
    pak_message("this pak was built without OTF2; install OTF2 3 (on Debian, "
                "libotf2-trace-dev) and configure pak with --with-otf2");
    return NULL;
}

static bool parse_ranks(char const *text, struct pak_rank_list *ranks, struct pak_pool *pool)
{
    if (!text)
        return true;
    bool const is_valid = pak_parse_rank_list(text, ranks, pool) && ranks->range_count > 0;
    if (!is_valid)
        pak_usage_error(COMMAND,
                        "--ranks takes a list such as 0-3,8,16-64:4, in which a step leads to the "
                        "last rank, not '%s'",
                        text);
    return is_valid;
}

static bool write_format(struct pak_export_format const *format,
                         struct timeline_selection const *selection,
                         struct export_destination const *destination)
{
    if (format->write)
        return format->write(selection, destination);
    if (!pak_snapshots_take(selection->snapshots, selection->run, PAK_READ_EVENTS) ||
        !export_has_any_rank(selection))
        return false;
    struct timeline_sources sources;
    timeline_sources_survey(&sources, selection);
    struct timeline_links links = timeline_links_find(&sources, format->has_arrows);
    timeline_expect_all(&sources);
    format->write_timeline(&links, destination);
    pak_run_end_walk(selection->run);
    export_note_links(&links);
    timeline_links_free(&links);
    free(sources.items);
    return true;
}

static bool export_run(struct request const *request, struct pak_export_format const *format,
                       struct timeline_selection export)
{
    export.run = pak_run_open_or_tell(request->path);
    if (!export.run)
        return false;
    struct pak_snapshots snapshots = {0};
    struct pak_stretch only_totals = {0};
    export.snapshots = &snapshots;
    export.only_totals = &only_totals;
    struct export_destination destination = {0};
    bool const is_written =
        export_destination_open(&destination, request->output, format->is_directory) &&
        write_format(format, &export, &destination) && !export.run->refusal &&
        export_destination_commit(&destination);
    pak_run_print_problems(export.run);
    if (is_written)
        export_note_gaps(&export, format->needs_no_rows ||
                                      (format->from_totals && !timeline_has_window(&export)));
    pak_snapshots_free(&snapshots);
    pak_run_close(export.run);
    return is_written;
}

int pak_command_export(int argc, char **argv)
{
    struct request request = {0};
    struct timeline_selection export = {.from = INT64_MIN, .to = INT64_MAX};
    char const *binaries = NULL;
    struct pak_option const options[] = {
        {"format", "FORMAT", "one of those above", .text = &request.format,
         .choices = {"otf2", "perfetto", "hatchet", "folded", "events", "timers", "steps",
                     "history"},
         .is_required = true},
        {"output", "OUTPUT", "where to write; - for standard output", .text = &request.output,
         .letter = 'o', .path = PAK_FILE, .is_required = true},
        {"ranks", "LIST", "only these world ranks, such as 0-3,8,16-64:4", .text = &request.ranks},
        {"from", "SECONDS", "leave out what is earlier, by the traces' times",
         .seconds = &export.from, .may_be_negative = true},
        {"to", "SECONDS", "leave out what is later", .seconds = &export.to,
         .may_be_negative = true},
        {"binaries", "DIR",
         "where copies of the run's programs and libraries are;\n"
         "several directories or files are separated by colons",
         .text = &binaries, .path = PAK_DIRECTORY},
    };
    struct pak_usage const usage = {COMMAND, description, PAK_OPTIONS(options)};
    int status = PAK_EXIT_ERROR;
    if (!pak_parse_arguments(&usage, argc, argv, &status))
        return status;
    request.path = argv[1];
    struct pak_export_format const *const format = find_format(request.format);
    if (!format)
        return PAK_EXIT_ERROR;
    if (format->is_directory && strcmp(request.output, "-") == 0)
        return pak_usage_error(COMMAND,
                               "this format is a directory, and cannot go to standard output");
    if (export.from >= export.to)
        return pak_usage_error(COMMAND, "--from must be earlier than --to");

    struct pak_pool pool = {0};
    bool const is_written = parse_ranks(request.ranks, &export.ranks, &pool) &&
                            pak_binaries_are_in(binaries) && export_run(&request, format, export);
    pak_pool_free(&pool);
    return is_written ? PAK_EXIT_FINE : PAK_EXIT_ERROR;
}
