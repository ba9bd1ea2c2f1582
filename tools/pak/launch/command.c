#include "launch/command.h"

#include "cli/cli.h"
#include "launch/environment.h"
#include "launch/execute.h"

#include <getopt.h>
#include <stdio.h>
#include <strings.h>

static char const help[] =
    "Usage: pak run [options] [--] COMMAND [ARGUMENT]...\n\n"
    "Runs COMMAND with its MPI calls traced; it need not be rebuilt. Put it after the\n"
    "launcher, once for each executable:\n\n"
    "  mpiexec -n 48 pak run ./atmosphere : -n 16 pak run ./ocean\n\n"
    "Options:\n"
    "  --dir DIR           where to write (default: $YAC_PAK_TRACE_DIR, else pak_trace)\n"
    "  --mode MODE         live, instant or at_finalize\n"
    "                      (default: $YAC_PAK_TRACE_WRITE_MODE, else live)\n"
    "  --component NAME    what to call these ranks (default: the executable's name)\n"
    "  --sync              align the clocks, and print a report at MPI_Finalize;\n"
    "                      the job hangs unless every rank has this option\n"
    "  --help              print this text\n\n"
    "The other YAC_PAK_TRACE_* variables apply too.\n\n"
    "Exit status: COMMAND's; 127 if it is not found, 126 if it cannot be run,\n"
    "2 for bad usage or a missing libpak_mpi.\n";

enum { CARRY_ON = -1, HELP = 'h', NO_VALUE = ':', DIRECTORY = 256, MODE, COMPONENT, SYNC };

static struct option const options[] = {
    {"dir", required_argument, NULL, DIRECTORY},
    {"mode", required_argument, NULL, MODE},
    {"component", required_argument, NULL, COMPONENT},
    {"sync", no_argument, NULL, SYNC},
    {"help", no_argument, NULL, HELP},
    {0},
};

static int take_text(char const *option, char const **text)
{
    if (launch_is_blank(optarg))
        return pak_usage_error("run", "%s needs a value", option);
    *text = optarg;
    return CARRY_ON;
}

static int take_mode(char const **mode)
{
    static char const *const modes[] = {"live", "instant", "at_finalize"};
    for (size_t i = 0; i < PAK_COUNT_OF(modes); i++) {
        if (strcasecmp(optarg, modes[i]) == 0) {
            *mode = modes[i];
            return CARRY_ON;
        }
    }
    return pak_usage_error("run", "--mode takes live, instant or at_finalize, not '%s'", optarg);
}

static int take_option(int found, char const *word, struct launch_settings *settings)
{
    switch (found) {
    case DIRECTORY:
        return take_text("--dir", &settings->dir);
    case COMPONENT:
        return take_text("--component", &settings->component);
    case MODE:
        return take_mode(&settings->mode);
    case SYNC:
        settings->sync = true;
        return CARRY_ON;
    case HELP:
        fputs(help, stdout);
        return PAK_EXIT_FINE;
    case NO_VALUE:
        return pak_usage_error("run", "%s needs a value", word);
    default:
        if (optopt == SYNC)
            return pak_usage_error("run", "--sync takes no value");
        return pak_usage_error("run", "unknown option '%s'", word);
    }
}

/* Unlike the other commands' options, these end at the first operand: the rest is COMMAND's. */
int pak_command_run(int argc, char **argv)
{
    struct launch_settings settings = {0};
    while (optind < argc) {
        char const *const word = argv[optind];
        int const found = getopt_long(argc, argv, "+:h", options, NULL);
        if (found == -1)
            break;
        int const status = take_option(found, word, &settings);
        if (status != CARRY_ON)
            return status;
    }
    if (optind == argc)
        return pak_usage_error("run", "no COMMAND to run");
    if (!launch_set_preload() || !launch_set_settings(&settings))
        return PAK_EXIT_ERROR;
    return launch_execute(argv + optind);
}
