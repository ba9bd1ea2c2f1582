#include "commands/commands.h"
#include "util/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static struct {
    char const *name;
    int (*run)(int argc, char **argv);
    char const *purpose;
} const commands[] = {
    {"hang", pak_command_hang, "say who waits for what, and who caused it"},
    {"steps", pak_command_steps, "print each timer's time per time step, as CSV"},
    {"diff", pak_command_diff, "compare the call paths of runs"},
    {"run", pak_command_run, "run an MPI program with its MPI calls traced"},
    {"export", pak_command_export,
     "write a run for Perfetto, OTF2 viewers, Hatchet or flame graphs"},
    {"summary", pak_command_summary, "say where the time went, and how to share the ranks"},
    {"report", pak_command_report, "write one HTML page with the findings and a timeline"},
};

static void print_help(FILE *out)
{
    fputs("Usage: pak COMMAND [options] [PATH]\n\n"
          "Reads the files that a model linked with libpak writes under YAC_PAK_TRACE=1.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < PAK_COUNT_OF(commands); i++)
        fprintf(out, "  %-11s%s\n", commands[i].name, commands[i].purpose);
    fputs("\nOptions:\n"
          "  --help     print this text; after a command, that command's\n"
          "  --version  print the version\n\n"
          "PATH is a run's directory, or a directory of runs, meaning its latest.\n"
          "The default is $YAC_PAK_TRACE_DIR, else pak_trace.\n\n"
          "Exit status: 0 fine, 1 a finding, 2 bad usage or unreadable input.\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return PAK_EXIT_ERROR;
    }
    char const *const word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        print_help(stdout);
        return PAK_EXIT_FINE;
    }
    if (strcmp(word, "--version") == 0) {
        puts("pak " PACKAGE_VERSION);
        return PAK_EXIT_FINE;
    }
    for (size_t i = 0; i < PAK_COUNT_OF(commands); i++)
        if (strcmp(word, commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    return pak_usage_error(NULL, "unknown %s '%s'", word[0] == '-' ? "option" : "command", word);
}

int main(int argc, char **argv)
{
    /* Each line is one write, since the messages of many ranks' `pak run` meet in one log. */
    (void)setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    int const status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    pak_message("cannot write the result: %s", strerror(errno));
    return PAK_EXIT_ERROR;
}
