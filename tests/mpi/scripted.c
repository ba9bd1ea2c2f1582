/* A model that makes the calls given as its ARGUMENTS, such as "events step 100", and commands
 * the file system of faulty_disk.c. After each it prints "|RANK|CALL|RESULT|SECONDS". */
#include "faults.h"
#include "scenario.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static struct pak *the_pak;
static MPI_Comm comm;
static double began;

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int number_in(char const *text)
{
    return (int)strtol(text, NULL, 10);
}

static void meet(void)
{
    if (comm != MPI_COMM_NULL)
        MPI_Barrier(comm);
}

static void set_rule(char const *rule)
{
    meet();
    if (world_rank == 0) {
        FILE *draft = fopen("rule.tmp", "w");
        CHECK(draft && fputs(rule, draft) >= 0);
        CHECK_OK(fclose(draft));
        CHECK_OK(rename("rule.tmp", "rule"));
    }
    meet();
    began = seconds();
}

static void heal(char const *unused)
{
    (void)unused;
    set_rule("");
}

static void await_hit(char const *unused)
{
    (void)unused;
    while (access("hits", F_OK) != 0)
        sleep_ms(5);
}

static void wait_for_test(char const *unused)
{
    (void)unused;
    pause_for_test();
}

static void sleep_for(char const *milliseconds)
{
    sleep_ms(number_in(milliseconds));
}

/* Counted from the last rule. It spares the processor, as waiting in MPI would not. */
static void sleep_until(char const *milliseconds)
{
    while (seconds() - began < number_in(milliseconds) * 1e-3)
        sleep_ms(10);
}

/* As a batch system would, a quarter of a second from now. The disk then recovers. */
static void be_suspended(char const *milliseconds)
{
    if (fork() != 0)
        return;
    sleep_ms(250);
    kill(getppid(), SIGSTOP);
    sleep_for(milliseconds);
    kill(getppid(), SIGCONT);
    sleep_ms(250);
    _exit(unlink("rule"));
}

static void terminate_after(char const *delay)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGTERM};
    CHECK_OK(timer_create(CLOCK_MONOTONIC, &event, &timer));
    CHECK_OK(
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = number_in(delay)}, NULL));
}

static void create(char const *unused)
{
    (void)unused;
    the_pak = pak_new(comm, 0);
    CHECK(the_pak);
}

static void name_component(char const *name)
{
    pak_set_component(the_pak, name, world_rank, world_size);
}

/* With a stride of 2, rank 0 is then no writer. */
static void become_second(char const *name)
{
    pak_set_component(the_pak, name, 1, 2);
}

static void record_events(char const *name_and_count)
{
    char name[32];
    CHECK_EQUAL(sscanf(name_and_count, "%31s", name), 1);
    errno = EDOM;
    time_calls(the_pak, name, number_in(strchr(name_and_count, ' ')));
    CHECK_EQUAL(errno, EDOM);
}

static void leave_open(char const *count)
{
    for (int i = 0; i < number_in(count); i++)
        CHECK(start_region(the_pak, "open") >= 0);
}

static void *record_one(void *unused)
{
    trace_region(the_pak, "beside");
    return unused;
}

static _Noreturn void *record_for_ever(void *unused)
{
    for (;;) {
        record_one(unused);
        sleep_ms(50);
    }
}

static void record_beside(char const *how_long)
{
    pthread_t thread;
    CHECK_OK(pthread_create(
        &thread, NULL, strcmp(how_long, "for ever") == 0 ? record_for_ever : record_one, NULL));
    CHECK_OK(pthread_detach(thread));
}

static void mark_steps(char const *count)
{
    for (int i = 0; i < number_in(count); i++)
        CHECK_OK(pak_step(the_pak, NULL));
}

static void describe(char const *value)
{
    CHECK_OK(pak_set_metadata(the_pak, "key", value));
}

static void delete_pak(char const *unused)
{
    (void)unused;
    pak_delete(the_pak);
}

static void end(char const *status)
{
    exit(number_in(status));
}

static void ignore(int number)
{
    (void)number;
}

/* As Open MPI does. */
static void catch_signal(char const *name)
{
    CHECK(signal(find_fault(name)->signal, ignore) != SIG_ERR);
}

static void suffer(char const *name)
{
    CHECK_OK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    find_fault(name)->cause();
}

static int perform(char const *call)
{
    static struct {
        char const *verb;
        void (*run)(char const *rest);
    } const verbs[] = {
        {"rule", set_rule},
        {"heal", heal},
        {"await", await_hit},
        {"pause", wait_for_test},
        {"sleep", sleep_for},
        {"until", sleep_until},
        {"suspend", be_suspended},
        {"new", create},
        {"component", name_component},
        {"second", become_second},
        {"events", record_events},
        {"open", leave_open},
        {"beside", record_beside},
        {"steps", mark_steps},
        {"metadata", describe},
        {"delete", delete_pak},
        {"exit", end},
        {"catch", catch_signal},
        {"fault", suffer},
        {"terminate", terminate_after},
        {0},
    };
    if (strcmp(call, "flush") == 0)
        return pak_flush_trace(the_pak);
    if (strcmp(call, "report") == 0)
        return pak_report(the_pak, NULL);
    size_t const length = strcspn(call, " ");
    size_t i = 0;
    while (verbs[i].verb &&
           (strlen(verbs[i].verb) != length || strncmp(verbs[i].verb, call, length) != 0))
        i++;
    CHECK(verbs[i].verb);
    verbs[i].run(call + length + (call[length] == ' '));
    return 0;
}

static void play(MPI_Comm chosen)
{
    comm = chosen;
    for (int i = 0; i < argument_count(); i++) {
        double const start = seconds();
        int const result = perform(argument(i));
        printf("\n|%d|%s|%d|%f\n", world_rank, argument(i), result, seconds() - start);
        fflush(stdout);
    }
}

static void alone(struct pak *unused)
{
    (void)unused;
    play(MPI_COMM_NULL);
}

static void on_ranks(struct pak *unused)
{
    (void)unused;
    play(MPI_COMM_WORLD);
}

struct scenario const scenarios[] = {
    SCENARIO(alone, BARE),
    SCENARIO(on_ranks, WITH_MPI),
    {0},
};
