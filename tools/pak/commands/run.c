#include "commands/commands.h"

#include "commands/launch/launch.h"
#include "model/open.h"
#include "output/files/run_directory.h"
#include "record/native_stack.h"
#include "util/message.h"
#include "util/text.h"

#include <stdlib.h>

static char const description[] =
    "Runs COMMAND with its MPI calls traced; it need not be rebuilt. Put it after the\n"
    "launcher, once for each executable:\n\n"
    "  mpiexec -n 48 pak run ./atmosphere : -n 16 pak run ./ocean\n";

static char const epilogue[] =
    "The other YAC_PAK_TRACE_* variables apply too.\n\n"
    "Exit status: COMMAND's; 127 if it is not found, 126 if it cannot be run,\n"
    "2 for bad usage or a missing libpak_mpi.\n";

/* The variable needs the unit, as it takes a bare 1 for "on". */
static bool spell_rate(char const **rate)
{
    char *unit = NULL;
    long const hertz = strtol(*rate, &unit, 10);
    if (hertz < 1 || hertz > PAK_MAX_SAMPLE_RATE || (*unit && strcasecmp(unit, "Hz") != 0))
        return false;
    *rate = pak_phrase("%ldHz", hertz);
    return true;
}

int pak_command_run(int argc, char **argv)
{
    struct launch_settings settings = {0};
    struct pak_option const options[] = {
        {"dir", "DIR", "where to write (default: $YAC_PAK_TRACE_DIR, else pak_trace)",
         .text = &settings.dir, .path = PAK_DIRECTORY},
        {"mode", "MODE",
         "flight, live, instant or at_finalize\n(default: $YAC_PAK_TRACE_WRITE_MODE, else live)",
         .text = &settings.mode, .choices = {"flight", "live", "instant", "at_finalize"},
         .ignores_case = true},
        {"component", "NAME",
         "what to call these ranks (default: the name that they give\n"
         "OASIS3-MCT or YAC, else the executable's or script's)",
         .text = &settings.component},
        {"sample", "HZ",
         "profile the program: take HZ stacks in each second of a\n"
         "thread's CPU time (default: 100)",
         .text = &settings.sample, .if_bare = "100"},
        {"sync", NULL,
         "align the clocks, and print a report at MPI_Finalize;\n"
         "the job hangs unless every rank has this option",
         .flag = &settings.sync},
    };
    struct pak_usage const usage = {"run",
                                    description,
                                    epilogue,
                                    PAK_OPTIONS(options),
                                    .operands = "[--] COMMAND [ARGUMENT]...",
                                    .takes = PAK_COMMAND_LINE};
    int status = PAK_EXIT_FINE;
    if (!pak_parse_arguments(&usage, argc, argv, &status))
        return status;

    if (settings.dir && launch_is_blank(settings.dir))
        return pak_usage_error("run", "--dir needs a value");
    if (settings.component && launch_is_blank(settings.component))
        return pak_usage_error("run", "--component needs a value");
    if (!argv[1])
        return pak_usage_error("run", "no COMMAND to run");
    if (settings.sample && argv[1][0] && !argv[1][strspn(argv[1], "0123456789")])
        return pak_usage_error("run", "write --sample=%s, with no blank", argv[1]);
    if (settings.sample && !spell_rate(&settings.sample))
        return pak_usage_error("run", "--sample takes a whole number of Hz from 1 to %d, not '%s'",
                               PAK_MAX_SAMPLE_RATE, settings.sample);
    if (!launch_set_preload() || !launch_set_settings(&settings))
        return PAK_EXIT_ERROR;
    pak_launch_announce(pak_run_default_path());
    return launch_execute(argv + 1);
}
