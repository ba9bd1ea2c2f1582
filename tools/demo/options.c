#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_STEPS = 100000000, MAX_WORK = 1000000, MAX_SLEEP_MS = 60000 };

static char const usage[] =
    "Usage: mpiexec -n RANKS pak-demo [OPTION]...\n"
    "An atmosphere and an ocean that diffuse and exchange heat, timed and traced by pak.\n"
    "\n"
    "  --steps N             time steps of 30 minutes; coupling is hourly (default 48)\n"
    "  --atmosphere-ranks N  the rest run the ocean (default: half)\n"
    "  --atmosphere-work N   diffusion sweeps per step (default 8)\n"
    "  --ocean-work N        the same for the ocean (default 4)\n"
    "  --sleep MS            a sweep also sleeps this long, shared among its ranks: work that\n"
    "                        scales even with more ranks than cores\n"
    "  --deadlock            halfway, the ocean receives before it sends, and the run hangs\n"
    "  --help                print this text\n"
    "\n"
    "Set YAC_PAK_TRACE=1 to write traces. Exit status: 0 if heat was conserved, 1 if not,\n"
    "2 for bad usage.\n";

static struct option const known[] = {
    {"steps", required_argument, NULL, 's'},
    {"atmosphere-ranks", required_argument, NULL, 'r'},
    {"atmosphere-work", required_argument, NULL, 'a'},
    {"ocean-work", required_argument, NULL, 'o'},
    {"sleep", required_argument, NULL, 'z'},
    {"deadlock", no_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static bool parse_count(int *count, char const *option, int max, bool print)
{
    char *end = NULL;
    long value = strtol(optarg, &end, 10);
    if (*end != '\0' || value < 1 || value > max) {
        if (print)
            fprintf(stderr, "pak-demo: --%s takes a number from 1 to %d, not '%s'\n", option, max,
                    optarg);
        return false;
    }
    *count = (int)value;
    return true;
}

static bool apply(struct options *options, int key, char const *name, int world_size, bool print)
{
    switch (key) {
    case 's':
        return parse_count(&options->steps, name, MAX_STEPS, print);
    case 'r':
        return parse_count(&options->atmosphere_ranks, name, world_size - 1, print);
    case 'a':
        return parse_count(&options->atmosphere_work, name, MAX_WORK, print);
    case 'o':
        return parse_count(&options->ocean_work, name, MAX_WORK, print);
    case 'z':
        return parse_count(&options->sleep_ms, name, MAX_SLEEP_MS, print);
    case 'd':
        options->deadlock = true;
        return true;
    default: /* getopt_long has said why */
        return false;
    }
}

enum options_result options_parse(struct options *options, int argc, char **argv, int world_rank,
                                  int world_size)
{
    bool print = world_rank == 0;
    *options = (struct options){
        .steps = 48, .atmosphere_ranks = world_size / 2, .atmosphere_work = 8, .ocean_work = 4};

    opterr = print;
    int index = 0;
    for (int key; (key = getopt_long(argc, argv, "", known, &index)) != -1;) {
        if (key == 'h') {
            if (print)
                fputs(usage, stdout);
            return OPTIONS_HELP;
        }
        if (world_size > 1 && !apply(options, key, known[index].name, world_size, print))
            return OPTIONS_BAD;
    }
    if (world_size < 2) {
        fputs("pak-demo: two components need at least 2 ranks: mpiexec -n 4 pak-demo\n", stderr);
        return OPTIONS_BAD;
    }
    if (optind < argc) {
        if (print)
            fprintf(stderr, "pak-demo: unexpected argument '%s'; see --help\n", argv[optind]);
        return OPTIONS_BAD;
    }
    return OPTIONS_RUN;
}
