"""Real jobs that hang outside MPI, and where `pak hang` says that they are."""

import os
import re
import signal

import pytest

from harness import UPDATING_MODES, App, tracing, wait_until
from hang.runs import INTERVAL

from .support import (LINKED, await_looks, build, each_ending, groups, hung_under_pak_run, linked,
                      needs_stacks, open_file, own_frames, start, stood_still, text)

pytestmark = needs_stacks

NEVER_CONVERGES = """module sea_ice
contains
  subroutine melt_column(heat)
    do while (.not. (heat < 1.0e-3)); heat = heat / 2; end do
  end subroutine
end module
program model
  use, intrinsic :: ieee_arithmetic
  use mpi
  use sea_ice
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, my_rank, ierror)
  heat = merge(ieee_value(heat, ieee_quiet_nan), 1.0, my_rank == 1)
  call melt_column(heat)
  call MPI_Barrier(MPI_COMM_WORLD, ierror)
end program
"""


@each_ending
def test_an_endless_iteration(launcher, ending):
    program = build(launcher, "ice.f90", NEVER_CONVERGES)
    assert hung_under_pak_run(launcher, program, 3, ending).diagnose().outcome == ("blocked", [1])
    said = text(launcher)
    assert ("rank 1 is busy in sea_ice::melt_column (ice.f90:4), called from main program "
            "(ice.f90:14).") in said
    assert re.search(r"stayed within sea_ice::melt_column|at this line in all \d+ looks", said)
    assert not re.search("libc|libmpi|libpak|_start|opal", said)
    assert "__libc_start" in text(launcher, "--all")
    culprit, others = groups(launcher)
    assert own_frames(culprit) == ["sea_ice::melt_column:4", "main program:14"]
    assert culprit["frames"][0]["file"] == str(launcher.cwd / "ice.f90")
    assert culprit["threads"][0]["state"] == "busy" and culprit["threads"][0]["cpu_seconds"] > 0
    assert (others["ranks"], own_frames(others)) == ([0, 2], ["main program:15"])


LOCK_NEVER_RELEASED = """#include <mpi.h>
#include <omp.h>
static omp_lock_t lock;
static void look_up_opacity(void) { omp_set_lock(&lock); }
int main(int argc, char **argv)
{
    int rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &rank);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    omp_init_lock(&lock);
    if (rank == 0) omp_set_lock(&lock);
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == 2) look_up_opacity();
    MPI_Barrier(MPI_COMM_WORLD);
}
"""


@each_ending
def test_a_thread_that_never_called_mpi_waits_for_a_lock(launcher, ending):
    program = build(launcher, "lock.c", LOCK_NEVER_RELEASED, "-fopenmp")
    assert hung_under_pak_run(launcher, program, 2, ending).diagnose().outcome == ("blocked", [0])
    assert re.search(r"A thread of rank 0 is asleep in look_up_opacity \(lock.c:4\), called from "
                     r".* \(lock.c:13\); it is in .*system call futex", text(launcher))
    thread = groups(launcher)[0]["threads"][0]
    assert (thread["thread"], thread["system_call"], thread["moved"]) == (None, "futex", False)


OPENS_A_FIFO = """#include <mpi.h>
#include <stdio.h>
static void read_forcing(char const *path) { fopen(path, "r"); }
static void global_sum(int *value) { MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); }
static void ocean_step(int *value) { global_sum(value); }
static void check_energy(int *value) { global_sum(value); }
int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 3) read_forcing(argv[1]);
    if (rank == 2) check_energy(&rank);
    ocean_step(&rank);
}
"""  # noqa: E501


@each_ending
def test_a_fifo_that_never_opens_and_the_callers_of_a_wrapper(launcher, ending):
    fifo = launcher.cwd / "forcing, 100%.nc"
    os.mkfifo(fifo)
    program = build(launcher, "io.c", OPENS_A_FIFO)
    job = hung_under_pak_run(launcher, program, 4, ending, fifo)
    assert job.diagnose().outcome == ("blocked", [3])
    said = text(launcher)
    assert re.search(r"rank 3 is asleep in read_forcing \(io.c:3\), called from main \(io.c:12\); "
                     rf"it is in \w*fopen\w* \(system call openat\) on `{fifo}`", said)
    assert re.search(r"rank 2 on .*\n  in: +MPI_Allreduce at global_sum \(io.c:4\)\n"
                     r"  from: +check_energy \(io.c:6\) < main \(io.c:13\)\n(.*\n)*"
                     r".*ranks 0-1 on .*\n.*\n  from: +ocean_step \(io.c:5\)", said), said
    assert len(said.splitlines()) <= 24


def test_a_waiting_rank_that_cannot_be_interrupted_still_shows_its_callers(launcher):
    """So it goes for one that never meets a tick, because it keeps yielding its core."""
    os.mkfifo(launcher.cwd / "fifo")
    source = OPENS_A_FIFO.replace("rank == 3", "rank == 1").replace(
        "int rank;", "int rank; sigblock(~0);")
    program = build(launcher, "io.c", source, "-include", "signal.h", "-w")
    hung_under_pak_run(launcher, program, 2, signal.SIGKILL, "fifo")
    assert own_frames(groups(launcher)[1]) == ["global_sum:4", "ocean_step:5", "main:14"]


LINKS_PAK = """#include <pak.h>
static void relax(void) { for (;;) continue; }
static void exchange_halo(void) { MPI_Barrier(MPI_COMM_WORLD); }
int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pak_begin(pak_new(MPI_COMM_WORLD, 0), "step");
    if (rank != 0) relax();
    exchange_halo();
}
"""


def test_a_model_that_links_pak(launcher):
    program = build(launcher, "halo.c", LINKS_PAK, *LINKED)
    job = launcher.start([App([program], 3)], env={**tracing("live", interval=INTERVAL),
                                                   "OMPI_MCA_mpi_yield_when_idle": "0"})
    for rank in range(3):
        await_looks(launcher, job, rank=rank)
    job.kill()
    said = text(launcher)
    assert "ranks 1-2 are busy in relax (halo.c:2), called from main (halo.c:10)." in said
    assert ("rank 0 waits in exchange_halo (halo.c:3), called from main (halo.c:11); it is in "
            "MPI_Barrier.") in said


READS_A_PIPE = """APART void receive(int fd) { char c; read(fd, &c, 1); }
APART void *spin(void *unused) { for (;;) continue; }
int main(void)
{
    pthread_t thread;
    TRACE();
    pthread_create(&thread, NULL, spin, NULL);
    int const fd = open("pipe", O_RDWR);
    puts("reading"), fflush(stdout);
    receive(fd);
}
"""


def test_sigterm_brings_stacks_in_every_mode_without_a_standstill(launcher, mode):
    os.mkfifo(launcher.cwd / "pipe")
    job = launcher.start([linked(launcher, READS_A_PIPE)], env=tracing(mode, interval=1000))
    job.wait_for_output("reading")
    wait_until(lambda: open(f"/proc/{job.process.pid}/syscall").read().startswith("0 "))
    job.process.terminate()
    assert job.wait().returncode == -signal.SIGTERM
    (group,) = groups(launcher)
    assert [thread["state"] for thread in group["threads"]] == ["busy", "asleep"]
    assert own_frames(group, 1) == ["receive:2", "main:11"]
    assert group["threads"][1]["file"] == str(launcher.cwd / "pipe")


WANDERS = """volatile long sum;
APART void left(void) { for (int i = 0; i < 100000; i++) sum++; }
APART void right(void) { for (int i = 0; i < 100000; i++) sum--; }
APART void iterate(void) { for (;;) { left(); right(); left(); right(); left(); right(); } }
int main(void) { TRACE(); iterate(); }
"""


def test_later_looks_show_what_a_busy_thread_never_left(launcher):
    stood_still(launcher, linked(launcher, WANDERS), looks=7)
    said = text(launcher)
    assert re.search(r"is busy in (left|right|iterate) ", said)
    assert re.search(r"it moved, but stayed within iterate, in \d+ looks", said), said
    assert groups(launcher)[0]["threads"][0]["moved"]


GOES_ON = """APART void wait_for(char const *file) { while (access(file, F_OK)) usleep(1000); }
int main(void)
{
    struct pak *const pak = TRACE();
    wait_for("resume");
    for (;;) pak_begin(pak, "step"), usleep(1000), pak_end(pak, "step");
}
"""


@pytest.mark.parametrize("mode", UPDATING_MODES)
def test_a_standstill_that_is_over_leaves_no_stacks(launcher, mode):
    job = start(launcher, linked(launcher, GOES_ON), mode=mode)
    await_looks(launcher, job)
    launcher.resume()
    wait_until(lambda: (file := open_file(launcher)) and file.timer_calls())
    job.kill()
    assert groups(launcher)[0]["frames"] == []


MANY_DEEP_THREADS = """APART int sink(int depth) { return depth ? sink(depth - 1) + 1 : pause(); }
APART void *serve(void *unused) { sink(300); return NULL; }
int main(void)
{
    pthread_t thread;
    for (int i = 0; i < 600; i++) pthread_create(&thread, NULL, serve, NULL);
    TRACE();
    pause();
}
"""


def test_size_and_number_are_bounded(launcher):
    stood_still(launcher, linked(launcher, MANY_DEEP_THREADS))
    file = open_file(launcher)
    stacks = file.entries("stack").values()
    assert len(stacks) == 512 and len(file.data) < 1 << 20
    assert max(stack["frames"].count("@") for stack in stacks) == 128
    said = text(launcher)
    assert re.search(r"sink \(model.c:2\) 126 times < \.\.\.\n +511 threads", said), said
    assert re.search(r"Up to (89|90) threads of a rank found no room", said)


LARGE_ARRAYS = """APART void solve(long n) { volatile char work[n]; work[0] = 0; pause(); }
APART void *serve(void *unused) { solve(15 << 20); return NULL; }
int main(void)
{
    pthread_t thread;
    pthread_attr_t large;
    pthread_attr_init(&large), pthread_attr_setstacksize(&large, 32 << 20);
    for (int i = 0; i < 200; i++) pthread_create(&thread, &large, serve, NULL);
    TRACE();
    usleep(60000);
    raise(SIGTERM);
}
"""


def test_long_searches_on_stacks_do_not_hold_up_a_save(launcher):
    launcher.run([linked(launcher, LARGE_ARRAYS)], env=tracing("live", interval=INTERVAL),
                 status=-signal.SIGTERM)
    assert launcher.run_dir().trace(0).comments["signal"] == "SIGTERM"


def test_a_thread_that_has_gone_on_out_of_reach_loses_its_old_stack(launcher):
    program = linked(launcher, "APART void read_input(void) { usleep(150000); }\n"
                     "int main(void) { TRACE(); read_input(); sigblock(~0); for (;;); }", "-w")
    job = start(launcher, program)
    await_looks(launcher, job, looks=0, still=0.6)
    job.kill()
    (group,) = groups(launcher)
    assert group["threads"][0]["state"] == "busy" and group["frames"] == []


NAPS = """volatile long sum;
APART void nap(int polls) { polls ? poll(NULL, 0, 2) : usleep(2000); }
APART void wait_for(char const *file, int polls) { while (access(file, F_OK)) nap(polls); }
APART void compute(clock_t ticks) { for (clock_t end = clock() + ticks; clock() < end;) sum++; }
APART void give_up(void) { raise(SIGTERM); }
int main(int argc, char **argv)
{
    TRACE();
    if (!strcmp(argv[1], "read"))
        close(open("fifo", O_RDONLY));
    else
        wait_for("resume", !strcmp(argv[1], "poll"));
    compute(atof(argv[2]) * CLOCKS_PER_SEC);
    give_up();
}
"""


@pytest.mark.parametrize("wait, computes, state, function", [
    ("usleep", 0, "asleep", "nap"), ("poll", 0, "asleep", "nap"),
    ("usleep", 0.3, "busy", "give_up"), ("read", 0, "busy", "give_up")])
def test_a_thread_that_is_caught_between_two_naps_is_asleep(launcher, wait, computes, state,
                                                            function):
    """Its own signal catches it awake, as a batch system's does by chance."""
    os.mkfifo(launcher.cwd / "fifo")
    job = start(launcher, linked(launcher, NAPS), wait, str(computes))
    await_looks(launcher, job, looks=3)
    launcher.resume()
    if wait == "read":
        (launcher.cwd / "fifo").write_text("")
    assert job.wait().returncode == -signal.SIGTERM
    (group,) = groups(launcher)
    assert (group["threads"][0]["state"], own_frames(group)[0].split(":")[0]) == (state, function)


RECORDS_OUT_OF_REACH = """static struct pak *pak;
static void *record(void *unused) { for (sigblock(~0);;) pak_begin(pak, "a"), pak_end(pak, "a"); }
static void *spin(void *unused) { for (sigblock(~0);;); }
int main(void)
{
    pthread_t thread;
    pak = TRACE();
    pthread_create(&thread, NULL, spin, NULL), pthread_create(&thread, NULL, record, NULL);
    usleep(5000);
    raise(SIGTERM);
}
"""


@pytest.mark.parametrize("mode", UPDATING_MODES)
def test_a_dying_rank_writes_no_rows_during_its_look_which_would_cut_off_its_save(launcher, mode):
    launcher.run([linked(launcher, RECORDS_OUT_OF_REACH, "-w")], status=-signal.SIGTERM,
                 env=tracing(mode, capacity=64))
    trace = launcher.run_dir().trace(0)
    during_look = float(trace.comments["updated"]) - 0.04  # It waits for `spin` in vain.
    assert during_look > float(trace.comments["ended"])
    assert sum(row.tstart > during_look for row in trace.rows) <= 4 * 64


TWO_SIGNALS = """static int pipes[2];
APART void *receive(void *unused) { read(pipes[0], &unused, 1); return NULL; }
int main(void)
{
    pthread_t thread;
    pipe(pipes);
    pthread_create(&thread, NULL, receive, NULL);
    TRACE();
    usleep(50000);
    pthread_kill(thread, SIGTERM), raise(SIGTERM);
}
"""


def test_a_thread_in_paks_own_handler_is_shown_where_the_signal_found_it(launcher):
    launcher.run([linked(launcher, TWO_SIGNALS, "-w")], env=tracing("live"),
                 status=-signal.SIGTERM)
    thread = max(groups(launcher)[0]["threads"], key=lambda each: each["tid"])
    assert thread["system_call"] == "read" and thread["file"].startswith("pipe:")


def test_a_rank_without_descriptors_says_why_it_has_no_stacks(launcher):
    program = linked(launcher, 'int main(void) { TRACE(); while (open("/", 0) >= 0); pause(); }')
    job = start(launcher, program, prefix=["prlimit", "--nofile=64"])
    wait_until(lambda: (file := open_file(launcher)) and "lacks" in file.comments.get("look", ""))
    job.kill()
    assert "used up its descriptors" in text(launcher)
