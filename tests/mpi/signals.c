/* Models that get a signal. They print what they observe, so that a test can compare it with a
 * run that has tracing off. ARGUMENTS, unless noted: a fault (faults.c), and one of `handlers`. */
#include "faults.h"
#include "scenario.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static struct pak *the_pak;
static struct fault const *fault;
static sigjmp_buf recovery;

static void say(char const *text)
{
    CHECK(write(STDOUT_FILENO, text, strlen(text)) > 0);
}

static void note(int number)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    say("handler");
    say(sigismember(&blocked, number) ? " own-blocked" : " own-open");
    say(sigismember(&blocked, SIGUSR1) ? " usr1-blocked" : " usr1-open");
    say(sigismember(&blocked, SIGALRM) ? " alrm-blocked" : " alrm-open");
    say(sigismember(&blocked, SIGINT) ? " int-blocked\n" : " int-open\n");
}

static void note_details(int number, siginfo_t *info, void *context)
{
    note(number);
    CHECK(context && info->si_signo == number);
    say(info->si_code > 0 ? "from the kernel\n" : "from a process\n");
    if (number == SIGSEGV && info->si_addr == forbidden_page)
        say("at the forbidden page\n");
    _exit(42);
}

static void call_exit(int number)
{
    note(number);
    exit(5);
}

static void flush_and_die(int number)
{
    note(number);
    CHECK_OK(pak_flush_trace(the_pak));
    signal(number, SIG_DFL);
    raise(number);
}

static void jump_out(int number)
{
    note(number);
    siglongjmp(recovery, 1);
}

static void repair(int number)
{
    note(number);
    allow_forbidden_page();
}

static struct {
    char const *name;
    struct sigaction action;
} const handlers[] = {
    {"default", {.sa_handler = SIG_DFL}},
    {"ignored", {.sa_handler = SIG_IGN}},
    {"plain", {.sa_handler = note}},
    {"restarting", {.sa_handler = note, .sa_flags = SA_RESTART}},
    {"nodefer", {.sa_handler = note, .sa_flags = SA_NODEFER}},
    {"resethand", {.sa_handler = note, .sa_flags = (int)SA_RESETHAND}},
    {"siginfo", {.sa_sigaction = note_details, .sa_flags = SA_SIGINFO}},
    {"exits", {.sa_handler = call_exit}},
    {"flushes", {.sa_handler = flush_and_die}},
    {"jumps", {.sa_handler = jump_out}},
    {"repairs", {.sa_handler = repair}},
    {0},
};

static void install(char const *name)
{
    size_t i = 0;
    while (handlers[i].name && strcmp(handlers[i].name, name) != 0)
        i++;
    CHECK(handlers[i].name);
    struct sigaction action = handlers[i].action;
    sigaddset(&action.sa_mask, SIGUSR1);
    CHECK_OK(sigaction(fault->signal, &action, NULL));
}

static void prepare(void)
{
    CHECK_OK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    fault = find_fault(argument(0));
    install(argument(1));
}

static struct pak *new_with_steps(void)
{
    struct pak *pak = new_local_pak();
    time_calls(pak, "before", 3);
    return pak;
}

static void cause_fault(void)
{
    if (sigsetjmp(recovery, 1) == 0)
        fault->cause();
    say("carried on\n");
}

/* ARGUMENT 2: how often the fault comes. */
static void struck(struct pak *pak)
{
    prepare();
    pak = the_pak = new_with_steps();
    int loop = start_timer(pak, "loop");
    for (int i = 0; i < int_argument(2); i++) {
        int get = start_get(pak, "sst");
        cause_fault();
        CHECK_OK(pak_trace_stop(pak, get));
    }
    CHECK_OK(pak_stop(pak, loop));
    pak_delete(pak);
}

/* The same on all ranks of one pak. */
static void struck_on_ranks(struct pak *pak)
{
    prepare();
    pak = the_pak = pak_new(MPI_COMM_WORLD, 0);
    for (int i = 0; i < int_argument(2); i++)
        cause_fault();
    pak_delete(pak);
}

static void carries_on_and_pauses(struct pak *pak)
{
    prepare();
    pak = new_with_steps();
    cause_fault();
    trace_region(pak, "after");
    CHECK_OK(pak_flush_trace(pak));
    pause_for_test();
    pak_delete(pak);
}

enum { WORKERS = 4 };
static pthread_barrier_t all_inside;

static void *wait_inside(void *is_faulty)
{
    trace_region(the_pak, "task");
    CHECK(start_region(the_pak, is_faulty ? "faulty" : "bystander") >= 0);
    pthread_barrier_wait(&all_inside);
    if (is_faulty)
        cause_fault();
    sleep_ms(60000);
    return NULL;
}

/* ARGUMENT 2: how many of the workers have the fault, all at once. */
static void struck_on_workers(struct pak *pak)
{
    prepare();
    pak = the_pak = new_with_steps();
    start_timer(pak, "loop");
    CHECK_OK(pthread_barrier_init(&all_inside, NULL, WORKERS));
    pthread_t thread;
    for (int i = 0; i < WORKERS; i++)
        CHECK_OK(pthread_create(&thread, NULL, wait_inside, i < int_argument(2) ? pak : NULL));
    pthread_join(thread, NULL);
}

static void *fault_while_cancelled(void *unused)
{
    CHECK_OK(pthread_cancel(pthread_self()));
    fault->cause();
    return unused;
}

/* The thread reaches no cancellation point of its own before its fault. */
static void struck_while_cancelled(struct pak *pak)
{
    prepare();
    pak = new_with_steps();
    start_timer(pak, "loop");
    start_get(pak, "sst");
    pthread_t thread;
    CHECK_OK(pthread_create(&thread, NULL, fault_while_cancelled, NULL));
    pthread_join(thread, NULL);
}

/* ARGUMENT 2: how many events. The test sends signals meanwhile, so many land inside pak. */
static void pelted(struct pak *pak)
{
    prepare();
    pak = the_pak = new_local_pak();
    say("recording\n");
    for (int i = 0; i < int_argument(2); i++) {
        errno = EDOM;
        trace_region(pak, "step");
        CHECK_EQUAL(errno, EDOM);
        if (i % 100 == 0)
            CHECK_OK(pak_flush_trace(pak));
    }
    pak_delete(pak);
}

/* In instant mode, nearly all of this loop's time is spent inside a write. */
static void busy(struct pak *pak)
{
    prepare();
    pak = the_pak = new_local_pak();
    alarm(60);
    /* The first event allocates, and LeakSanitizer deadlocks on an exit from within malloc. */
    trace_region(pak, "step");
    say("recording\n");
    for (;;)
        trace_region(pak, "step");
}

/* A child sends the signal while the parent is in a read, and a byte after that. */
static void struck_in_read(struct pak *pak)
{
    prepare();
    pak = new_with_steps();
    int channel[2];
    char byte = 0;
    CHECK_OK(pipe(channel));
    if (fork() == 0) {
        sleep_ms(200);
        kill(getppid(), fault->signal);
        sleep_ms(200);
        _exit(write(channel[1], &byte, 1) != 1);
    }
    say(read(channel[0], &byte, 1) == 1 ? "read\n" : "interrupted\n");
    pak_delete(pak);
}

static struct sigaction current_action(int number)
{
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    return action;
}

static void say_handlers(char const *moment)
{
    printf("%s:", moment);
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction const action = current_action(number);
        if (action.sa_handler == SIG_IGN)
            printf(" %d=ignored", number);
        else if (action.sa_handler == note)
            printf(" %d=model/%x/%d", number, (unsigned)action.sa_flags,
                   sigismember(&action.sa_mask, SIGUSR1));
        else if (action.sa_handler != SIG_DFL)
            printf(" %d=other", number);
    }
    puts("");
}

/* Two paks, which are deleted in the order of their creation. */
static void handlers_over_time(struct pak *pak)
{
    prepare();
    say_handlers("before");
    pak = new_with_steps();
    say_handlers("one");
    struct pak *second = new_with_steps();
    pak_delete(pak);
    say_handlers("second");
    pak_delete(second);
    say_handlers("after");
}

static struct sigaction found_by_model;

static void chain(int number, siginfo_t *info, void *context)
{
    say("later handler\n");
    if (found_by_model.sa_flags & SA_SIGINFO)
        found_by_model.sa_sigaction(number, info, context);
    else
        found_by_model.sa_handler(number);
}

/* The model puts a handler of its own on top, which calls the one that it found.
 * ARGUMENT 2: whether another pak follows the first. */
static void handler_installed_later(struct pak *pak)
{
    prepare();
    pak = new_with_steps();
    struct sigaction const later = {.sa_sigaction = chain, .sa_flags = SA_SIGINFO};
    CHECK_OK(sigaction(fault->signal, &later, &found_by_model));
    pak_delete(pak);
    CHECK(current_action(fault->signal).sa_sigaction == chain);
    pak = int_argument(2) ? new_with_steps() : NULL;
    cause_fault();
    pak_delete(pak);
}

/* No ARGUMENTS. */
static void own_alternate_stack(struct pak *pak)
{
    static char memory[1 << 17];
    stack_t stack = {.ss_sp = memory, .ss_size = sizeof memory};
    stack_t original;
    CHECK_OK(sigaltstack(&stack, &original));
    pak = new_with_steps();
    CHECK_OK(sigaltstack(NULL, &stack));
    CHECK(stack.ss_sp == memory);
    pak_delete(pak);
    CHECK_OK(sigaltstack(&original, &stack));
    CHECK(stack.ss_sp == memory && stack.ss_flags == 0);
}

static void two_paks(struct pak *pak)
{
    prepare();
    pak = new_with_steps();
    struct pak *second = new_with_steps();
    start_timer(pak, "first");
    start_timer(second, "second");
    cause_fault();
}

static void struck_in_child(struct pak *pak)
{
    prepare();
    pak = new_with_steps();
    pid_t const child = fork();
    if (child == 0) {
        cause_fault();
        _exit(0);
    }
    int status = 0;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    printf("child: %d\n", status);
    pause_for_test();
    pak_delete(pak);
}

/* ARGUMENT: the fault of the last rank, under MPI's own handlers. */
static void one_rank_crashes(struct pak *pak)
{
    CHECK_OK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    time_calls(pak, "before", 3);
    CHECK(start_get(pak, "sst") >= 0);
    pause_for_test();
    if (world_rank == world_size - 1)
        find_fault(argument(0))->cause();
    sleep_ms(60000);
}

struct scenario const scenarios[] = {
    SCENARIO(struck, BARE),
    SCENARIO(struck_on_ranks, WITH_MPI),
    SCENARIO(carries_on_and_pauses, BARE),
    SCENARIO(struck_on_workers, BARE),
    SCENARIO(struck_while_cancelled, BARE),
    SCENARIO(pelted, BARE),
    SCENARIO(busy, BARE),
    SCENARIO(struck_in_read, BARE),
    SCENARIO(handlers_over_time, BARE),
    SCENARIO(handler_installed_later, BARE),
    SCENARIO(own_alternate_stack, BARE),
    SCENARIO(two_paks, BARE),
    SCENARIO(struck_in_child, BARE),
    SCENARIO(one_rank_crashes, WITH_PAK),
    {0},
};
