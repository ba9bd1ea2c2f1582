/* A model whose faults are known:
 *     model STEPS SECONDS [WORD[=NUMBER]]...
 * A step is two thirds of SECONDS in `physics`, a reduction in `solver`, and a third in `output`,
 * which ends in a barrier. The work is sleep. Each word holds for the ranks that are given it:
 *
 *     physics=F, output=F   that work takes F times as long
 *     from=STEP             but only from that step on
 *     busy                  the work is CPU time
 *     threads=N             so many threads do it, each in full
 *     core=N                it may use only the Nth of its cores
 *     leak=BYTES            in each step
 *     die=STEP              by SIGKILL
 *     plain, steps          it has no timers; it calls pak_step
 *
 * Its host is named by PLANTED_HOST, if that is set. */
#include <pak.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 8 };

static char **words;
static pthread_barrier_t team;
static double team_seconds; /* 0 ends the team */

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int gethostname(char *name, size_t length)
{
    struct utsname real;
    char const *const planted = getenv("PLANTED_HOST");
    return uname(&real) < 0 || snprintf(name, length, "%s", planted ? planted : real.nodename) < 0
               ? -1
               : 0;
}

static double option(char const *name, double otherwise)
{
    size_t const length = strlen(name);
    for (char **word = words; *word; word++)
        if (strncmp(*word, name, length) == 0 && strchr("=", (*word)[length]))
            return (*word)[length] ? strtod(*word + length + 1, NULL) : 1;
    return otherwise;
}

static double cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static __attribute__((noinline)) void crunch(double seconds)
{
    for (double const end = cpu_time() + seconds; cpu_time() < end;)
        for (int volatile i = 0; i < 20000; i++) {
        }
}

static void *work_in_team(void *unused)
{
    while (pthread_barrier_wait(&team), team_seconds > 0) {
        crunch(team_seconds);
        pthread_barrier_wait(&team);
    }
    return unused;
}

static void work(char const *region, double seconds, long step)
{
    seconds *= (double)step >= option("from", 0) ? option(region, 1) : 1;
    if (option("threads", 1) > 1) {
        team_seconds = seconds;
        pthread_barrier_wait(&team);
        crunch(seconds);
        pthread_barrier_wait(&team);
    } else if (option("busy", 0) > 0) {
        crunch(seconds);
    } else {
        usleep((useconds_t)(1e6 * seconds));
    }
}

static void bind_to_core(int nth)
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    for (int core = 0; nth >= 0 && core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &cores) && nth-- == 0) {
            CPU_ZERO(&cores);
            CPU_SET(core, &cores);
            sched_setaffinity(0, sizeof cores, &cores);
        }
}

static void take_step(struct pak *pak, long step, double seconds)
{
    double sum = 1;
    pak_begin(pak, "step");
    pak_begin(pak, "physics");
    work("physics", 2 * seconds / 3, step);
    pak_end(pak, "physics");
    pak_begin(pak, "solver");
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    pak_end(pak, "solver");
    pak_begin(pak, "output");
    work("output", seconds / 3, step);
    MPI_Barrier(MPI_COMM_WORLD);
    pak_end(pak, "output");
    pak_end(pak, "step");
    if (option("steps", 0) > 0)
        pak_step(pak, NULL);
    size_t const leak = (size_t)option("leak", 0);
    if (leak > 0 && mmap(NULL, leak, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
        abort();
    if ((double)step == option("die", -1))
        (void)raise(SIGKILL);
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    words = argv + 3;
    bind_to_core((int)option("core", -1));
    struct pak *const pak = option("plain", 0) > 0 ? NULL : pak_new(MPI_COMM_WORLD, 0);
    int const threads = (int)option("threads", 1);
    pthread_t others[MOST_THREADS];
    pthread_barrier_init(&team, NULL, (unsigned)threads);
    for (int i = 1; i < threads; i++)
        pthread_create(&others[i], NULL, work_in_team, NULL);

    for (long step = 0; step < strtol(argv[1], NULL, 10); step++)
        take_step(pak, step, strtod(argv[2], NULL));

    team_seconds = 0;
    pthread_barrier_wait(&team);
    for (int i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
    pak_delete(pak);
    return MPI_Finalize();
}
