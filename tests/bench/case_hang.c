/* `pak hang` on the files of 10,000 ranks, against `tail` over the same files. */
#include "bench.h"
#include "synthetic_run.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RANKS = 10000, STRAGGLER = 1234, TIMERS = 20, SHORT_STEPS = 2, LONG_STEPS = 120 };

struct command {
    char directory[PATH_MAX]; /* the run, where it is started */
    char tool[PATH_MAX];
    char *tool_words[4];
    glob_t files;
    char **words;
    int status; /* that it must end with */
};

/* The run lies beside the cases' own directories, so that two of them share it. */
static struct command *open_run(char const *dir, int steps)
{
    struct synthetic_run const run = {.ranks = RANKS,
                                      .steps = steps,
                                      .timers = TIMERS,
                                      .ending = SYNTHETIC_STRAGGLER,
                                      .straggler = STRAGGLER};
    bool const is_new = access(dir, F_OK) != 0;
    if (is_new)
        synthetic_run_write(&run, dir);

    struct command *const command = bench_alloc(sizeof *command);
    if (chdir(dir) != 0 || !realpath("latest", command->directory) || chdir("latest") != 0)
        bench_fail("cannot enter %s/latest: %s", dir, strerror(errno));
    if (is_new) /* or the write-back would compete with the first rounds */
        sync();
    return command;
}

static void *as_hang(struct command *command)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        bench_fail("cannot find the build directory: %s", strerror(errno));
    snprintf(command->tool, sizeof command->tool, "%s/../../tools/pak/pak", dirname(self));
    command->words = command->tool_words;
    command->words[0] = command->tool;
    command->words[1] = "hang";
    command->words[2] = ".";
    command->status = 1;
    return command;
}

/* The names are listed and sorted here, outside tail's time. */
static void *as_tail(struct command *command)
{
    command->files.gl_offs = 1;
    if (glob("*.csv", GLOB_DOOFFS, NULL, &command->files) != 0)
        bench_fail("no files in %s", command->directory);
    command->words = command->files.gl_pathv;
    command->words[0] = "tail";
    return command;
}

static void execute(struct command const *command, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child = 0;
    int status = 0;
    int const error =
        chdir(command->directory) != 0
            ? errno
            : posix_spawnp(&child, command->words[0], &actions, NULL, command->words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error || waitpid(child, &status, 0) != child)
        bench_fail("cannot run %s: %s", command->words[0], strerror(error ? error : errno));
    bench_expect("exit status", WIFEXITED(status) ? WEXITSTATUS(status) : -1, command->status);
}

static void run(void *state)
{
    int const output = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (output < 0)
        bench_fail("cannot open /dev/null: %s", strerror(errno));
    execute(state, output);
    close(output);
}

/* Runs the command once more, and counts the lines of its output that hold the text. */
static long count_lines(struct command const *command, char const *text)
{
    FILE *const output = tmpfile();
    if (!output)
        bench_fail("cannot make a temporary file: %s", strerror(errno));
    execute(command, fileno(output));
    rewind(output);
    long count = 0;
    for (char line[4096]; fgets(line, sizeof line, output);)
        count += strstr(line, text) != NULL;
    fclose(output);
    return count;
}

static void finish_hang(void *state, long operations)
{
    (void)operations;
    char straggler[32];
    snprintf(straggler, sizeof straggler, "rank %d", STRAGGLER);
    bench_expect("the verdict", count_lines(state, "blocked") > 0, 1);
    bench_expect("the culprit", count_lines(state, straggler) > 0, 1);
    free(state);
}

static void finish_tail(void *state, long operations)
{
    (void)operations;
    struct command *const command = state;
    bench_expect("files' ends", count_lines(command, "# wall_clock."), 2L * RANKS);
    globfree(&command->files);
    free(command);
}

static void *open_hang_short(void)
{
    return as_hang(open_run("../short-run", SHORT_STEPS));
}

static void *open_tail_short(void)
{
    return as_tail(open_run("../short-run", SHORT_STEPS));
}

static void *open_hang_long(void)
{
    return as_hang(open_run("../long-run", LONG_STEPS));
}

static void *open_tail_long(void)
{
    return as_tail(open_run("../long-run", LONG_STEPS));
}

static struct bench_case const cases[] = {
    {.name = "hang-short",
     .summary = "pak hang, per rank of 10,000 with 46 rows each",
     .operations = RANKS,
     .open = open_hang_short,
     .run = run,
     .finish = finish_hang},
    {.name = "tail-short",
     .summary = "tail over the same files",
     .operations = RANKS,
     .open = open_tail_short,
     .run = run,
     .finish = finish_tail},
    {.name = "hang-long",
     .summary = "pak hang, per rank of 10,000 with 2760 rows each",
     .operations = RANKS,
     .open = open_hang_long,
     .run = run,
     .finish = finish_hang},
    {.name = "tail-long",
     .summary = "tail over the same files",
     .operations = RANKS,
     .open = open_tail_long,
     .run = run,
     .finish = finish_tail},
    {0},
};

static struct bench_goal const goals[] = {
    {"hang-short", "tail-short", BENCH_AT_MOST, 3},
    {"hang-long", "tail-long", BENCH_AT_MOST, 3},
    {"hang-long", "hang-short", BENCH_COMPARE, 0},
    {0},
};

BENCH_SUITE(cases, goals)
