#include "commands/commands.h"

#include "commands/launch/environment.h"
#include "commands/launch/execute.h"
#include "util/message.h"

#include <strings.h>

static char const description[] =
    "Runs COMMAND with its MPI calls traced; it need not be rebuilt. Put it after the\n"
    "launcher, once for each executable:\n\n"
    "  mpiexec -n 48 pak run ./atmosphere : -n 16 pak run ./ocean\n";

static char const epilogue[] =
    "The other YAC_PAK_TRACE_* variables apply too.\n\n"
    "Exit status: COMMAND's; 127 if it is not found, 126 if it cannot be run,\n"
    "2 for bad usage or a missing libpak_mpi.\n";

/* In the library's spelling; NULL if there is no such mode. */
static char const *mode_named(char const *name)
{
    static char const *const modes[] = {"live", "instant", "at_finalize"};
    for (size_t i = 0; i < PAK_COUNT_OF(modes); i++)
        if (strcasecmp(name, modes[i]) == 0)
            return modes[i];
    return NULL;
}

int pak_command_run(int argc, char **argv)
{
    struct launch_settings settings = {0};
    char const *mode = NULL;
    struct pak_option const options[] = {
        {"dir", "DIR", "where to write (default: $YAC_PAK_TRACE_DIR, else pak_trace)",
         .text = &settings.dir},
        {"mode", "MODE",
         "live, instant or at_finalize\n(default: $YAC_PAK_TRACE_WRITE_MODE, else live)",
         .text = &mode},
        {"component", "NAME", "what to call these ranks (default: the executable's name)",
         .text = &settings.component},
        {"sync", NULL,
         "align the clocks, and print a report at MPI_Finalize;\n"
         "the job hangs unless every rank has this option",
         .flag = &settings.sync},
    };
    struct pak_usage const usage = {.command = "run",
                                    .description = description,
                                    .epilogue = epilogue,
                                    .options = options,
                                    .option_count = PAK_COUNT_OF(options),
                                    .operands = "[--] COMMAND [ARGUMENT]..."};
    int command = 0;
    int status = PAK_EXIT_FINE;
    if (!pak_parse_leading_options(&usage, argc, argv, &command, &status))
        return status;

    if (settings.dir && launch_is_blank(settings.dir))
        return pak_usage_error("run", "--dir needs a value");
    if (settings.component && launch_is_blank(settings.component))
        return pak_usage_error("run", "--component needs a value");
    if (mode && !(settings.mode = mode_named(mode)))
        return pak_usage_error("run", "--mode takes live, instant or at_finalize, not '%s'", mode);
    if (command == argc)
        return pak_usage_error("run", "no COMMAND to run");
    if (!launch_set_preload() || !launch_set_settings(&settings))
        return PAK_EXIT_ERROR;
    return launch_execute(argv + command);
}
