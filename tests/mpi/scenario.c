#include "scenario.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int world_rank = 0;
int world_size = 1;

static char **arguments;
static int arguments_given;
static int uses_mpi;

void check_equal(long value, long expected, char const *text, char const *file, int line)
{
    if (value == expected)
        return;
    fprintf(stderr, "%s:%d: rank %d: %s is %ld, expected %ld\n", file, line, world_rank, text,
            value, expected);
    _exit(EXIT_FAILURE);
}

int argument_count(void)
{
    return arguments_given;
}

char const *argument(int index)
{
    CHECK(index < arguments_given);
    return arguments[index];
}

int int_argument(int index)
{
    return (int)strtol(argument(index), NULL, 10);
}

/* LeakSanitizer asks this at exit. MPI's own leaks cannot be told from ours. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    return uses_mpi;
}

void init_mpi(void)
{
    uses_mpi = 1;
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
}

char const *numbered(char const *prefix, int number)
{
    static _Thread_local char text[64];
    snprintf(text, sizeof text, "%s%d", prefix, number);
    return text;
}

struct pak *new_local_pak(void)
{
    struct pak *pak = pak_new(MPI_COMM_NULL, 0);
    CHECK(pak);
    return pak;
}

int start_get(struct pak *pak, char const *field)
{
    return pak_trace_start_ex(pak, field, NULL, "grid", PAK_EVENT_TYPE_GET, -1, "2000-01-01",
                              PAK_ACTION_COUPLING, PAK_TRACE_LEVEL_COARSE);
}

int start_region(struct pak *pak, char const *name)
{
    return pak_trace_start_ex(pak, name, NULL, NULL, PAK_EVENT_TYPE_REGION, -1, NULL, -1,
                              PAK_TRACE_LEVEL_COARSE);
}

void trace_region(struct pak *pak, char const *name)
{
    int handle = start_region(pak, name);
    CHECK(handle >= PAK_NOT_RECORDED);
    CHECK_OK(pak_trace_stop(pak, handle));
}

void trace_regions(struct pak *pak, char const *name, int count)
{
    for (int i = 0; i < count; i++)
        trace_region(pak, name);
}

void trace_put(struct pak *pak, char const *field, char const *component)
{
    int handle =
        pak_trace_start_ex(pak, field, component, "grid", PAK_EVENT_TYPE_PUT, 0,
                           "2000-01-01T00:00:00", PAK_ACTION_COUPLING, PAK_TRACE_LEVEL_COARSE);
    CHECK(handle >= PAK_NOT_RECORDED);
    CHECK_OK(pak_trace_stop(pak, handle));
}

int start_timer(struct pak *pak, char const *name)
{
    int timer = pak_register(pak, name);
    CHECK(timer >= 0);
    CHECK_OK(pak_start(pak, timer));
    return timer;
}

void time_calls(struct pak *pak, char const *name, int calls)
{
    for (int i = 0; i < calls; i++)
        CHECK_OK(pak_stop(pak, start_timer(pak, name)));
}

void sleep_ms(int milliseconds)
{
    struct timespec rest = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    while (nanosleep(&rest, &rest) != 0)
        CHECK_EQUAL(errno, EINTR);
}

long status_kib(char const *key)
{
    FILE *status = fopen("/proc/self/status", "r");
    CHECK(status);
    long kib = -1;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, key, strlen(key)) == 0)
            kib = strtol(line + strlen(key) + 1, NULL, 10);
    fclose(status);
    CHECK(kib >= 0);
    return kib;
}

static void run_scenario(struct scenario const *scenario)
{
    struct pak *pak = NULL;
    if (scenario->setup != BARE)
        init_mpi();
    if (scenario->setup == WITH_PAK) {
        pak = pak_new(MPI_COMM_WORLD, 0);
        CHECK(pak);
    }
    scenario->run(pak);
    if (scenario->setup == WITH_PAK)
        pak_delete(pak);
    if (scenario->setup != BARE)
        MPI_Finalize();
}

int main(int argc, char **argv)
{
    for (struct scenario const *each = scenarios; argc > 1 && each->name; each++) {
        if (strcmp(each->name, argv[1]) == 0) {
            arguments = argv + 2;
            arguments_given = argc - 2;
            run_scenario(each);
            return EXIT_SUCCESS;
        }
    }
    fprintf(stderr, "usage: %s SCENARIO [ARGUMENT...]\nscenarios:\n", argv[0]);
    for (struct scenario const *each = scenarios; each->name; each++)
        fprintf(stderr, "  %s\n", each->name);
    return EXIT_FAILURE;
}
