#include "commands/commands.h"

#include "commands/launch/launch.h"
#include "util/message.h"

static char const description[] =
    "Runs COMMAND with its MPI calls traced; it need not be rebuilt. Put it after the\n"
    "launcher, once for each executable:\n\n"
    "  mpiexec -n 48 pak run ./atmosphere : -n 16 pak run ./ocean\n";

static char const epilogue[] =
    "The other YAC_PAK_TRACE_* variables apply too.\n\n"
    "Exit status: COMMAND's; 127 if it is not found, 126 if it cannot be run,\n"
    "2 for bad usage or a missing libpak_mpi.\n";

int pak_command_run(int argc, char **argv)
{
    struct launch_settings settings = {0};
    struct pak_option const options[] = {
        {"dir", "DIR", "where to write (default: $YAC_PAK_TRACE_DIR, else pak_trace)",
         .text = &settings.dir, .path = PAK_DIRECTORY},
        {"mode", "MODE",
         "live, instant or at_finalize\n(default: $YAC_PAK_TRACE_WRITE_MODE, else live)",
         .text = &settings.mode, .choices = {"live", "instant", "at_finalize"},
         .ignores_case = true},
        {"component", "NAME", "what to call these ranks (default: the executable's name)",
         .text = &settings.component},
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
    if (!launch_set_preload() || !launch_set_settings(&settings))
        return PAK_EXIT_ERROR;
    return launch_execute(argv + 1);
}
