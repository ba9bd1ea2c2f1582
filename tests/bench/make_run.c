/* Writes the files of a run that is too large to launch; see synthetic_run.h. */
#include "synthetic_run.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANKS = 1000000, MAX_STEPS = 100000000 };

static char const usage[] =
    "Usage: make_run [options] DIR\n"
    "Writes a run of two coupled components in DIR, and points DIR/latest at it.\n"
    "  --ranks N      half of them atmo, half ocean (default 1000)\n"
    "  --steps N      healthy steps, each of 3 rows plus the timers' (default 10)\n"
    "  --timers N     timers in each step (default 20)\n"
    "  --ending WORD  finished, deadlock or straggler (default deadlock)\n"
    "  --straggler N  the rank of atmo that the rest wait for (default 0)\n"
    "  --places N     spread the hung ranks over N different regions\n"
    "  --mpi          add halo messages, a collective of all ranks and pak_step to each\n"
    "                 step, which makes 11 more rows\n";

static int parse_number(char const *option, int lowest, int highest)
{
    char *end = NULL;
    long const number = strtol(optarg, &end, 10);
    if (end == optarg || *end || number < lowest || number > highest)
        errx(EXIT_FAILURE, "%s takes %d to %d, not '%s'", option, lowest, highest, optarg);
    return (int)number;
}

static enum synthetic_ending parse_ending(void)
{
    static char const *const words[SYNTHETIC_ENDING_COUNT] = {"finished", "deadlock", "straggler"};
    for (int ending = 0; ending < SYNTHETIC_ENDING_COUNT; ending++)
        if (strcmp(optarg, words[ending]) == 0)
            return (enum synthetic_ending)ending;
    errx(EXIT_FAILURE, "--ending takes finished, deadlock or straggler, not '%s'", optarg);
}

static void apply_option(struct synthetic_run *run, int option)
{
    switch (option) {
    case 'r':
        run->ranks = parse_number("--ranks", 2, MAX_RANKS);
        break;
    case 's':
        run->steps = parse_number("--steps", 1, MAX_STEPS);
        break;
    case 't':
        run->timers = parse_number("--timers", 0, SYNTHETIC_MAX_TIMERS);
        break;
    case 'e':
        run->ending = parse_ending();
        break;
    case 'l':
        run->straggler = parse_number("--straggler", 0, MAX_RANKS);
        break;
    case 'p':
        run->places = parse_number("--places", 0, SYNTHETIC_MAX_PLACES);
        break;
    case 'm':
        run->mpi = true;
        break;
    case 'h':
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    default:
        errx(EXIT_FAILURE, "see --help");
    }
}

int main(int argc, char **argv)
{
    static struct option const options[] = {{"ranks", required_argument, NULL, 'r'},
                                            {"steps", required_argument, NULL, 's'},
                                            {"timers", required_argument, NULL, 't'},
                                            {"ending", required_argument, NULL, 'e'},
                                            {"straggler", required_argument, NULL, 'l'},
                                            {"places", required_argument, NULL, 'p'},
                                            {"mpi", no_argument, NULL, 'm'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct synthetic_run run = {
        .ranks = 1000, .steps = 10, .timers = 20, .ending = SYNTHETIC_DEADLOCK};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        apply_option(&run, option);
    if (optind != argc - 1)
        errx(EXIT_FAILURE, "name one directory; see --help");
    if (run.straggler >= run.ranks / 2)
        errx(EXIT_FAILURE, "--straggler takes a rank of atmo, 0 to %d", run.ranks / 2 - 1);
    synthetic_run_write(&run, argv[optind]);
    return EXIT_SUCCESS;
}
