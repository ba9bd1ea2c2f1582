/* The demo's command line. */
#ifndef DEMO_OPTIONS_H
#define DEMO_OPTIONS_H

#include <stdbool.h>

struct options {
    int steps;
    int atmosphere_ranks;
    int atmosphere_work;
    int ocean_work;
    int sleep_ms;
    bool deadlock;
};

enum options_result { OPTIONS_RUN, OPTIONS_HELP, OPTIONS_BAD };

/* Every rank comes to the same result; only rank 0 prints. */
enum options_result options_parse(struct options *options, int argc, char **argv, int world_rank,
                                  int world_size);

#endif
