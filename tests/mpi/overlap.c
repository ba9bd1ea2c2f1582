/* A model with two threads that are inside its signal handler at the same time. */
#include "faults.h"
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct victim {
    struct fault const *fault;
    bool ends_process;
    struct victim *other;
    atomic_bool is_in_handler;
    atomic_bool has_carried_on;
};

static struct victim first;
static struct victim second;
static _Thread_local struct victim *self;

static void await(atomic_bool *condition)
{
    while (!atomic_load(condition))
        sleep_ms(1);
}

static void handle(int number, siginfo_t *info, void *context)
{
    (void)context;
    atomic_store(&self->is_in_handler, true);
    await(&self->other->is_in_handler);
    if (self->ends_process) {
        await(&self->other->has_carried_on);
        _exit(42);
    }
    if (number == SIGSEGV)
        CHECK_OK(mprotect(info->si_addr, 1, PROT_READ | PROT_WRITE));
}

static void *be_struck(void *victim)
{
    self = victim;
    if (self == &second)
        await(&first.is_in_handler);
    self->fault->cause();
    atomic_store(&self->has_carried_on, true);
    await(&self->other->has_carried_on); /* or the process would end with an unjoined thread */
    return NULL;
}

static void cast(struct victim *victim, struct victim *other, int first_argument)
{
    victim->fault = find_fault(argument(first_argument));
    victim->ends_process = strcmp(argument(first_argument + 1), "ends") == 0;
    victim->other = other;
    struct sigaction const action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO};
    CHECK_OK(sigaction(victim->fault->signal, &action, NULL));
}

/* ARGUMENTS, for the first thread and then the second: a fault (faults.c), and whether the
 * handler "returns" or "ends" the process once the other thread has carried on. */
static void two_in_handlers(struct pak *pak)
{
    cast(&first, &second, 0);
    cast(&second, &first, 2);
    /* So that it goes to the thread that asks for it. */
    sigset_t terminate;
    sigemptyset(&terminate);
    sigaddset(&terminate, SIGTERM);
    CHECK_OK(pthread_sigmask(SIG_BLOCK, &terminate, NULL));

    pak = new_local_pak();
    int const loop = start_timer(pak, "loop");
    pthread_t threads[2];
    CHECK_OK(pthread_create(&threads[0], NULL, be_struck, &first));
    CHECK_OK(pthread_create(&threads[1], NULL, be_struck, &second));
    CHECK_OK(pthread_join(threads[0], NULL));
    CHECK_OK(pthread_join(threads[1], NULL));
    CHECK_OK(pak_stop(pak, loop));
    pak_delete(pak);
}

struct scenario const scenarios[] = {
    SCENARIO(two_in_handlers, BARE),
    {0},
};
