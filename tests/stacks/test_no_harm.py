"""Taking stacks leaves the model as it would be without."""

import re

import pytest

from harness import is_sanitized, succeeds, tracing, wait_until
from hang.runs import INTERVAL

from .soak import soak
from .support import (await_looks, build, groups, linked, needs_stacks, open_file, own_frames,
                      sampling, start, stood_still, text)

pytestmark = needs_stacks

COMPUTE = """APART void compute(double seconds)
{ for (clock_t end = clock() + seconds * CLOCKS_PER_SEC; clock() < end;) for (volatile int i = 0; i < 9999; i++); }
"""  # noqa: E501
each_way = pytest.mark.parametrize("sample", ["off", "on"])


def run(launcher, source, *flags, **settings):
    return launcher.run([linked(launcher, COMPUTE + source, *flags)],
                        env=tracing("live", interval=INTERVAL, **settings))


@pytest.mark.parametrize("prefix", [(), ("setarch", "--uname-2.6")], ids=["new", "old_kernel"])
def test_a_short_soak(tmp_path, prefix):
    if not succeeds(*prefix, "true"):
        pytest.skip("setarch is not allowed")
    counts = soak(tmp_path, 150, prefix)
    assert counts["asleep_whole"] > (0.7 if is_sanitized() else 0.9) * counts["asleep"]
    assert counts["busy_whole"] > 0.7 * counts["busy"]


HANDLES_SIGURG = """static volatile int count;
static void own(int number) { count++; }
int main(void)
{
    if (EARLY) signal(SIGURG, own);
    struct pak *const pak = TRACE();
    if (!EARLY) compute(0.05), signal(SIGURG, own);
    compute(0.4);
    pak_delete(pak);
    printf("%d", count);
    return signal(SIGURG, SIG_DFL) != own;
}
"""


@each_way
@pytest.mark.parametrize("early", [1, 0])
def test_pak_stands_back_from_a_model_that_handles_the_signal(launcher, sample, early):
    job = run(launcher, HANDLES_SIGURG, f"-DEARLY={early}", sample=sample)
    assert int(job.stdout) <= 1 - early
    assert len(job.messages) == 1 and "handles SIGURG itself" in job.messages[0]


def test_the_diagnosis_says_why_a_busy_thread_has_no_stack(launcher):
    program = linked(launcher, "static void own(int number) {}\n"
                     "int main(void) { signal(SIGURG, own); TRACE(); for (;;); }")
    stood_still(launcher, program, looks=0)
    assert "the model handles SIGURG itself" in text(launcher)
    assert groups(launcher)[0]["threads"][0]["state"] == "busy"


PROFILES_ITSELF = """static volatile int count;
static void own(int number) { count++; }
int main(void)
{
    struct itimerval timer = {{0, 10000}, {0, 10000}};
    signal(SIGPROF, own);
    setitimer(ITIMER_PROF, &timer, NULL);
    struct pak *const pak = TRACE();
    compute(0.3);
    pak_delete(pak);
    getitimer(ITIMER_PROF, &timer);
    printf("%d %f", count, (double)clock() / CLOCKS_PER_SEC);
    return timer.it_interval.tv_usec != 10000 || signal(SIGURG, SIG_DFL) != SIG_DFL;
}
"""


def test_another_profiler_runs_beside_pak_whose_handler_is_gone_afterwards(launcher):
    job = run(launcher, PROFILES_ITSELF, sample="on")
    count, seconds = map(float, job.stdout.split())
    assert 0 < count <= 150 * seconds and job.messages == []
    assert launcher.run_dir().trace(0).entries("sample")


PROFILES_BESIDE_A_SLEEPER = """#include <sys/epoll.h>
static _Atomic int early;
static void own(int number) {}
static void *nap(void *unused)
{ for (int fd = epoll_create1(0);;) early += epoll_wait(fd, &(struct epoll_event){0}, 1, -1) < 0; }
int main(void)
{
    pthread_t thread;
    signal(SIGPROF, own), signal(SIGVTALRM, own);
    pthread_create(&thread, NULL, nap, NULL);
    TRACE();
    setitimer(TIMER, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    compute(0.5);
    printf("%d", early);
}
"""


@pytest.mark.parametrize("timer", ["ITIMER_PROF", "ITIMER_VIRTUAL"])
def test_a_sample_does_not_turn_the_same_ticks_signal_to_a_sleeper(launcher, timer):
    job = run(launcher, PROFILES_BESIDE_A_SLEEPER, f"-DTIMER={timer}", sample=1000)
    assert int(job.stdout) <= 5  # of 50, and a few may come before the first sample


KEEPS_A_SIGNAL_PENDING = """int main(void)
{
    sigset_t urgent;
    sigemptyset(&urgent), sigaddset(&urgent, SIGURG);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    struct pak *const pak = TRACE();
    kill(getpid(), SIGURG);
    compute(0.5);
    pak_delete(pak);
    return sigtimedwait(&urgent, NULL, &(struct timespec){0, 0}) != SIGURG;
}
"""


@each_way
def test_the_models_pending_signal_is_kept(launcher, sample):
    run(launcher, KEEPS_A_SIGNAL_PENDING, sample=sample)


CANCELS_READERS = """static void *work(void *fd)
{ for (char buffer[1 << 16];;) read(*(int *)fd, buffer, sizeof buffer); }
int main(void)
{
    pthread_t threads[4];
    int fd = open("/dev/zero", O_RDONLY);
    TRACE();
    for (int round = 0; round < 60; round++) {
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, &fd);
        usleep(25000 + round * 131);
        for (int i = 0; i < 4; i++) pthread_cancel(threads[i]);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    }
    compute(0.6);
}
"""


def test_cancelled_threads_leave_the_sampling_whole(launcher):
    run(launcher, CANCELS_READERS, "-w", sample=1000)
    assert float(sampling(launcher.run_dir().trace(0))["lost"]) < 0.4


WAITS_FOR_ANY_SIGNAL = """int main(void)
{
    sigset_t all, none;
    sigfillset(&all), sigemptyset(&none);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    TRACE();
    for (int i = 0; i < 5; i++) {
        compute(0.03);
        if (sigtimedwait(&all, NULL, &(struct timespec){0, 30000000}) > 0) return 1;
        compute(0.03);
        if (ppoll(NULL, 0, &(struct timespec){0, 30000000}, &none) != 0) return 2;
    }
}
"""


@each_way
def test_a_thread_that_blocks_signals_gets_none(launcher, sample):
    assert run(launcher, WAITS_FOR_ANY_SIGNAL, sample=sample).messages == []


BEGINS_TO_HANDLE = """static void own(int number) {}
static int is_blocked(int number)
{ struct sigaction ours; sigaction(SIGURG, NULL, &ours); return sigismember(&ours.sa_mask, number); }
int main(void)
{
    TRACE();
    printf("%d %d", is_blocked(SIGTERM), is_blocked(IGNORED));
    signal(IGNORED, own);
    for (int i = 0; i < 500 && !is_blocked(IGNORED); i++) usleep(10000);
    printf(" %d", is_blocked(IGNORED));
}
"""  # noqa: E501


@pytest.mark.parametrize("ignored", ["SIGCHLD", "SIGCONT", "SIGWINCH"])
def test_the_handler_blocks_an_ignored_signal_only_once_the_model_handles_it(launcher, ignored):
    assert run(launcher, BEGINS_TO_HANDLE, f"-DIGNORED={ignored}", sample="on").stdout == "1 0 1"


def test_a_thread_that_begins_to_block_signals_is_disturbed_at_most_once(launcher):
    job = run(launcher, """int main(void) { sigset_t none; int early = 0; TRACE();
        for (int i = 0; i < 4; i++) {
            sigemptyset(&none), sigsetmask(0), compute(0.11), sigblock(~0), compute(0.02);
            early += ppoll(NULL, 0, &(struct timespec){0, 1000000}, &none) != 0;
        }
        printf("%d", early); }""", "-w", sample="on")
    assert int(job.stdout) <= 1


SMALL_ALTERNATE_STACK = """static char area[1 << 16];
static void own(int number) { compute(0.15); }
int main(void)
{
    size_t const size = sysconf(_SC_MINSIGSTKSZ) + ROOM;
    sigaltstack(&(stack_t){.ss_sp = area + sizeof area - size, .ss_size = size}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = own, .sa_flags = SA_ONSTACK}, NULL);
    TRACE();
    compute(0.1);
    if (ROOM > 1000) raise(SIGTERM);
    for (size_t i = 0; i < sizeof area - size; i++) if (area[i]) return 1;
}
"""


@each_way
@pytest.mark.parametrize("room", [0, 4096])
def test_the_models_small_alternate_stack_does_not_overflow(launcher, sample, room):
    run(launcher, SMALL_ALTERNATE_STACK, f"-DROOM={room}", "-Wl,-z,now", sample=sample)


EXITS_ON_ALTERNATE_STACK = """#include <sys/mman.h>
static void own(int number) { exit(0); }
int main(int argc, char **argv)
{
    char *const area = mmap(NULL, 1 << 17, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(area + (1 << 16), 1 << 16, PROT_READ | PROT_WRITE);
    sigaltstack(&(stack_t){.ss_sp = area + (1 << 16), .ss_size = atoi(argv[1])}, NULL);
    TRACE();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = own, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}
"""


def test_an_exit_that_fits_an_alternate_stack_still_fits_with_stacks(launcher):
    program = linked(launcher, EXITS_ON_ALTERNATE_STACK, "-Wl,-z,now")

    def exits(size, stacks):
        return start(launcher, program, str(size), stacks=stacks).process.wait(20) == 0
    least = next(size for size in range(4096, 1 << 16, 1024) if exits(size, "off"))
    assert all(exits(least + spare, "on") for spare in range(2048, 8192, 512))


def test_closed_standard_streams_stay_free(launcher):
    run(launcher, "int main(void) { close(0), close(1); TRACE(); compute(0.1);\n"
        "return fcntl(0, F_GETFD) >= 0 || fcntl(1, F_GETFD) >= 0; }")


def test_resetting_all_signals_neither_kills_nor_ends_the_sampling(launcher):
    run(launcher, "int main(void) { TRACE(); compute(0.02);\n"
        "for (int i = 1; i < NSIG; i++) signal(i, SIG_DFL);\ncompute(0.6); }", sample="on")
    samples = launcher.run_dir().trace(0).entries("sample").values()
    assert sum(float(sample.get("self", 0)) for sample in samples) > 0.3


@each_way
def test_a_thread_that_holds_the_loaders_locks(launcher, sample):
    build(launcher, "stuck.c", "#define _GNU_SOURCE\n#include <link.h>\n"
          "static int visit(struct dl_phdr_info *info, size_t size, void *unused) { for (;;); }\n"
          "__attribute__((constructor)) static void set_up(void) { dl_iterate_phdr(visit, 0); }\n",
          "-shared", "-fPIC", output="libstuck.so")
    program = linked(launcher, 'int main(void) { TRACE(); dlopen("./libstuck.so", RTLD_NOW); }')
    stood_still(launcher, program, sample=sample)
    assert own_frames(groups(launcher)[0]) == ["visit:3", "set_up:4", "main:2"]


def test_libunwind_does_not_take_over_the_models_exceptions(launcher):
    job = run(launcher, """int main(void) { Dl_info found; TRACE();
        dladdr(dlsym(RTLD_DEFAULT, "backtrace"), &found), puts(found.dli_fname);
        if (dladdr(dlsym(RTLD_DEFAULT, "_Unwind_RaiseException"), &found)) puts(found.dli_fname);
        return !dlopen("libunwind.so.8", RTLD_NOW | RTLD_NOLOAD); }""")
    assert "libc" in job.stdout and "libunwind" not in job.stdout


def test_off_loads_no_unwinder_and_sets_no_timer(launcher):
    job = start(launcher, linked(launcher, "int main(void) { TRACE(); for (;;); }"), stacks="off")
    file = wait_until(lambda: (file := open_file(launcher))
                      and float(file.comments["unchanged_for"]) > 0.1 and file)
    assert file.entries("stack") == {} and "look" not in file.comments
    assert "libunwind" not in open(f"/proc/{job.process.pid}/maps").read()
    assert open(f"/proc/{job.process.pid}/timers").read() == ""


FORBIDS_READING = """#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
int main(void)
{
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
    TRACE();
    for (;;);
}
"""  # noqa: E501


def test_a_host_that_forbids_reading_memory_is_named(launcher):
    stood_still(launcher, linked(launcher, FORBIDS_READING), looks=0)
    assert "this host forbids process_vm_readv" in text(launcher)


def test_without_libunwind_the_innermost_frame_remains(launcher):
    (launcher.cwd / "libunwind-x86_64.so.8").write_text("damaged")
    program = linked(launcher, "APART void spin(void) { for (;;); }\n"
                     "int main(void) { TRACE(); if (!dlerror()) spin(); }")
    job = start(launcher, program, prefix=["env", f"LD_LIBRARY_PATH={launcher.cwd}"])
    await_looks(launcher, job)
    job.kill()
    assert re.search(r"is busy in spin \(model.c:2\)\.\n(.*\n)*.*libunwind is missing",
                     text(launcher))


def test_the_samplers_thread_does_not_outlive_the_models(launcher, mode):
    program = linked(launcher, COMPUTE + "void *work(void *unused) { compute(0.2); return 0; }"
                     "int main(void) { pthread_t thread; TRACE();\n"
                     "pthread_create(&thread, NULL, work, NULL); pthread_exit(NULL); }")
    launcher.run([program], env=tracing(mode, interval=INTERVAL, sample="on"), timeout=20)
    assert len(launcher.run_dir().trace(0).entries("sample")) > 3


def test_children_are_left_alone(launcher):
    run(launcher, """#include <sys/wait.h>
        int main(void) { int status; TRACE(); compute(0.05);
        if (fork() == 0) compute(0.05), _exit(signal(SIGURG, SIG_DFL) != SIG_DFL);
        wait(&status);
        return status || execlp("sleep", "sleep", "0.05", NULL); }""", sample=1000)
