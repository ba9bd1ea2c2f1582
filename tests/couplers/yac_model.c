/* A component for YAC, whose time step is given by its arguments:
 *     yac_model NAME SECONDS_PER_STEP STEPS ACTION...
 * An ACTION is "work:SECONDS", which its ranks share, "stop:STEP", "exchange:PUT_FIELD:GET_FIELD",
 * or "put", "get", "aget", "wait" or "update" with ":FIELD". It may also define a coupling:
 * "couple:COMPONENT:FIELD:COMPONENT:FIELD:PERIOD:LAG:LAG:AVERAGES", with seconds or such a period
 * as P01M. With $EMIT it asks for YAC's configuration. Each rank prints the bits of its result, and
 * the seconds that it has spent in YAC's calls. */
#ifdef WITH_YAC
#include <yac.h>
#else
#include "stand_in/yac.h"
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ACTIONS = 16, MOST_WORDS = 9, POINTS = 4 };

static struct action {
    char const *words[MOST_WORDS];
    int ids[2];
    double values[POINTS];
} actions[MOST_ACTIONS];
static int action_count;
static int rank, ranks;
static double state[POINTS] = {1, 2, 3, 4};
static double exchanging;

static int is(struct action const *action, char const *verb)
{
    return strcmp(action->words[0], verb) == 0;
}

static int integer(char const *text)
{
    return (int)strtol(text, NULL, 10);
}

/* Each component's grid has its name. */
static void couple(char const *const *words)
{
    int stack = 0;
    yac_cget_interp_stack_config(&stack);
    yac_cadd_interp_stack_config_nnn(stack, YAC_NNN_AVG, 1, 0.0, 1.0);
    yac_cdef_couple(words[1], words[1], words[2], words[3], words[3], words[4], words[5],
                    words[5][0] == 'P' ? YAC_TIME_UNIT_ISO_FORMAT : YAC_TIME_UNIT_SECOND,
                    integer(words[8]) ? YAC_REDUCTION_TIME_AVERAGE : YAC_REDUCTION_TIME_NONE, stack,
                    integer(words[6]), integer(words[7]));
}

static void define(char const *name, char const *step)
{
    int component = 0;
    MPI_Comm comm = MPI_COMM_NULL;
    yac_cinit();
    yac_cdef_calendar(YAC_PROLEPTIC_GREGORIAN);
    yac_cdef_datetime("2000-01-01T00:00:00", "2010-01-01T00:00:00");
    yac_cdef_comp(name, &component);
    yac_cget_comp_comm(component, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);

    int grid = 0;
    int points = 0;
    int counts[] = {2, 2};
    double x[] = {0.1 * rank, 0.1 * (rank + 1)};
    double y[] = {0, 0.1};
    yac_cdef_grid_reg2d(name, counts, (int[]){0, 0}, x, y, &grid);
    yac_cdef_points_reg2d(grid, counts, YAC_LOCATION_CORNER, x, y, &points);
    for (struct action *each = actions; each < actions + action_count; each++) {
        if (is(each, "couple"))
            couple(each->words);
        else if (is(each, "wait")) /* for the field of the action before */
            each->ids[0] = each[-1].ids[0];
        else if (!is(each, "work") && !is(each, "stop"))
            for (int i = 0; i < 2 && each->words[i + 1]; i++)
                yac_cdef_field(each->words[i + 1], component, &points, 1, 1, step,
                               YAC_TIME_UNIT_SECOND, &each->ids[i]);
    }
    char *config = NULL;
    if (getenv("EMIT"))
        yac_cenddef_and_emit_config(YAC_YAML_EMITTER_DEFAULT, &config);
    else
        yac_cenddef();
    free(config);
}

static void exchange(struct action *action)
{
    int infos[2] = {0, 0};
    int error = 0;
    exchanging -= MPI_Wtime();
    if (is(action, "put"))
        yac_cput_(action->ids[0], 1, state, infos, &error);
    else if (is(action, "get"))
        yac_cget_(action->ids[0], 1, action->values, infos, &error);
    else if (is(action, "aget"))
        yac_cget_async_(action->ids[0], 1, action[1].values, infos, &error);
    else if (is(action, "wait"))
        yac_cwait(action->ids[0]);
    else if (is(action, "update"))
        yac_cupdate(action->ids[0]);
    else
        yac_cexchange_(action->ids[0], action->ids[1], 1, state, action->values, &infos[0],
                       &infos[1], &error);
    exchanging += MPI_Wtime();
    for (int i = 0; i < POINTS; i++)
        state[i] = state[i] / 3 + action->values[i] / 7 + infos[0] + infos[1] + error + rank;
}

static void act(struct action *action, int step)
{
    if (is(action, "work"))
        usleep((useconds_t)(1e6 * strtod(action->words[1], NULL) / ranks));
    else if (is(action, "stop"))
        while (step == integer(action->words[1]))
            usleep(100000);
    else if (!is(action, "couple"))
        exchange(action);
}

int main(int argc, char **argv)
{
    for (; action_count < argc - 4 && action_count < MOST_ACTIONS; action_count++)
        for (int i = 0; i < MOST_WORDS; i++)
            actions[action_count].words[i] = strsep(&argv[action_count + 4], ":");
    define(argv[1], argv[2]);
    for (int step = 0; step < integer(argv[3]); step++)
        for (int i = 0; i < action_count; i++)
            act(&actions[i], step);
    printf("result %s %d %a\n", argv[1], rank, state[0] + state[1] + state[2] + state[3]);
    printf("exchanging %s %d %f\n", argv[1], rank, exchanging);
    yac_cfinalize();
    return 0;
}
