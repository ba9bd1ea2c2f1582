#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int rank;
int size;
int exit_status;
MPI_Status *no_statuses;

static char const *argument = "";

void check(bool holds, char const *text, char const *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: rank %d: %s does not hold\n", file, line, rank, text);
    _exit(EXIT_FAILURE);
}

bool argument_is(char const *word)
{
    return strcmp(argument, word) == 0;
}

MPI_Comm reversed_world(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    return reversed;
}

static int run(struct scenario const *scenario)
{
    if (scenario->is_threaded) {
        int provided = 0;
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
        CHECK(provided == MPI_THREAD_MULTIPLE);
    } else {
        MPI_Init(NULL, NULL);
    }
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    no_statuses = MPI_STATUSES_IGNORE;
    scenario->run();
    MPI_Finalize();
    return exit_status;
}

int main(int argc, char **argv)
{
    if (argc > 2)
        argument = argv[2];
    for (struct scenario const *each = scenarios; argc > 1 && each->name; each++)
        if (strcmp(each->name, argv[1]) == 0)
            return run(each);
    fprintf(stderr, "usage: %s SCENARIO [ARGUMENT]\n", argv[0]);
    return EXIT_FAILURE;
}
