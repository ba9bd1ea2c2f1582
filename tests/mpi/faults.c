#include "faults.h"

#include "scenario.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

char *volatile forbidden_page;

/* Blocked meanwhile: a handler that jumped out of fork would leave libc's locks held. */
static void receive_from_child(int number)
{
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, number);
    CHECK_OK(pthread_sigmask(SIG_BLOCK, &held, NULL));
    pid_t const parent = getpid();
    pid_t const child = fork();
    if (child == 0)
        _exit(kill(parent, number));
    while (waitpid(child, NULL, 0) != child)
        CHECK_EQUAL(errno, EINTR);
    CHECK_OK(pthread_sigmask(SIG_UNBLOCK, &held, NULL));
}

static void be_terminated(void)
{
    receive_from_child(SIGTERM);
}

static void be_interrupted(void)
{
    receive_from_child(SIGINT);
}

/* Each time it sends the signal, the kernel raises the soft limit by a second. */
static void exceed_cpu_limit(void)
{
    struct rlimit original;
    CHECK_OK(getrlimit(RLIMIT_CPU, &original));
    struct rlimit limit = {0, original.rlim_max};
    CHECK_OK(setrlimit(RLIMIT_CPU, &limit));
    while (limit.rlim_cur == 0)
        CHECK_OK(getrlimit(RLIMIT_CPU, &limit));
    CHECK_OK(setrlimit(RLIMIT_CPU, &original));
}

static void write_forbidden_page(void)
{
    forbidden_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(forbidden_page != MAP_FAILED);
    *(char volatile *)forbidden_page = 1;
}

void allow_forbidden_page(void)
{
    CHECK_OK(mprotect(forbidden_page, 1, PROT_READ | PROT_WRITE));
}

static void write_past_end_of_file(void)
{
    char volatile *page = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);
    CHECK(page != MAP_FAILED);
    *page = 1;
}

static void divide_by_zero(void)
{
#ifdef __x86_64__
    __asm__ volatile("xor %%ecx, %%ecx; div %%ecx" ::: "eax", "ecx", "edx", "cc");
#else
    raise(SIGFPE); /* other processors need not trap */
#endif
}

static void run_illegal_instruction(void)
{
#ifdef __x86_64__
    __asm__ volatile("ud2");
#else
    __asm__ volatile(".long 0");
#endif
}

static void trap(void)
{
#ifdef __x86_64__
    __asm__ volatile("int3");
#else
    __builtin_trap();
#endif
}

static long descend(long depth)
{
    char volatile frame[256] = {1};
    return depth < 0 ? 0 : descend(depth + frame[0]) + frame[1];
}

static void overflow_stack(void)
{
    struct rlimit limit;
    CHECK_OK(getrlimit(RLIMIT_STACK, &limit));
    limit.rlim_cur = 1 << 20; /* it may have been unlimited */
    CHECK_OK(setrlimit(RLIMIT_STACK, &limit));
    CHECK_OK(descend(0));
}

struct fault const *find_fault(char const *name)
{
    static struct fault const faults[] = {
        {"SIGTERM", SIGTERM, be_terminated},
        {"SIGINT", SIGINT, be_interrupted},
        {"SIGXCPU", SIGXCPU, exceed_cpu_limit},
        {"SIGABRT", SIGABRT, abort},
        {"SIGSEGV", SIGSEGV, write_forbidden_page},
        {"SIGBUS", SIGBUS, write_past_end_of_file},
        {"SIGFPE", SIGFPE, divide_by_zero},
        {"SIGILL", SIGILL, run_illegal_instruction},
        {"SIGTRAP", SIGTRAP, trap},
        {"overflow", SIGSEGV, overflow_stack},
        {0},
    };
    struct fault const *fault = faults;
    while (fault->name && strcmp(fault->name, name) != 0)
        fault++;
    CHECK(fault->name);
    return fault;
}
