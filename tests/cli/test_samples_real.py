"""Real programs at -O2 under `pak run --sample`, whose functions take known CPU times."""

import shutil
import signal
import subprocess
import time

import pytest

import harness
from pak_tool import PAK, folded, pak, samples

# Rank 1 solves twice as long as rank 0. With an argument, both then stay until they are killed.
C = """#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#define WORK(seconds)                                                                  \\
    for (clock_t end = clock() + (seconds) * CLOCKS_PER_SEC; clock() < end;)           \\
        for (int i = 0; i < 200000; i++)                                               \\
            sum = sum * 0.5 + 1
static volatile double sum;
static __attribute__((noinline)) void solve(int rank) { WORK(0.3 * (1 + rank)); }
static inline __attribute__((always_inline)) void mix(void) { WORK(0.15); }
static __attribute__((noinline)) void step(int rank) { solve(rank); mix(); }
int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    step(rank);
    MPI_Barrier(MPI_COMM_WORLD);
    while (argc > 1)
        sleep(60);
    MPI_Finalize();
}
"""
FORTRAN = """module ocean
  real(8), volatile :: total = 0
contains
  subroutine solve(rank)
    integer :: rank
    WORK(0.3 * (1 + rank))
  end subroutine
  subroutine mix()
    WORK(0.15)
  end subroutine
  subroutine step(rank)
    integer :: rank
    call solve(rank)
    call mix()
    total = 0
  end subroutine
end module
program model
  use mpi
  use ocean
  integer :: rank
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call step(rank)
  call MPI_Barrier(MPI_COMM_WORLD, ierror)
  if (command_argument_count() > 0) call sleep(60)
  call MPI_Finalize(ierror)
end program
"""
FORTRAN_WORK = ("-DWORK(seconds)=call cpu_time(begun); time = begun; "
                "do while (time < begun + seconds); do i = 1, 200000; total = total / 2 + 1; "
                "end do; call cpu_time(time); end do")
PROGRAMS = {
    "c": ("ocean.c", C, harness.MPICC, "ocean;main", ""),
    "fortran": ("ocean.F90", FORTRAN, ["mpifort", FORTRAN_WORK, "-ffree-line-length-none"],
                "ocean;main program", "ocean::"),
}


def functions_in(run):
    found = pak("summary", "--json", run, status=None).returncode == 0 and samples(run)
    return {each["name"]: each for each in found["components"][0]["functions"]} if found else {}


def has_mixed(run, mix):
    time.sleep(0.1)  # so that the polling leaves the processors to the ranks
    found = functions_in(run)
    return mix in found and found[mix]["total"]["min"] > 0.1


@pytest.mark.parametrize("language, is_killed", [("c", False), ("fortran", False), ("c", True)])
def test_known_times(launcher, language, is_killed):
    name, source, compiler, main, module = PROGRAMS[language]
    if not shutil.which(compiler[0]):
        pytest.skip(f"needs {compiler[0]}")
    (launcher.cwd / name).write_text(source)
    subprocess.run([*compiler, "-O2", "-g", name, "-o", "ocean"], cwd=launcher.cwd, check=True,
                   timeout=harness.TIMEOUT)
    run = launcher.cwd / "pak_trace"
    step, solve, mix = (module + name for name in ("step", "solve", "mix"))
    command = [PAK, "run", "--sample", "./ocean"]
    if is_killed:
        job = launcher.start([*command, "stay"], ranks=2, env=harness.settings(interval=0.1))
        harness.wait_until(lambda: has_mixed(run, mix), "the samples")
        job.signal_ranks(signal.SIGKILL)
        job.wait()
    else:
        launcher.run(command, ranks=2)

    def about(seconds):
        return pytest.approx(seconds, abs=0.06)

    found = functions_in(run)
    assert [name for name in found if name != "MPI_Barrier"][0] == solve
    assert found[solve]["total"] == dict(min=about(0.3), mean=about(0.45), max=about(0.6),
                                         max_rank=1)
    assert found[mix]["self"]["mean"] == about(0.15) and found[step]["total"]["mean"] == about(0.6)
    stacks = folded(run)
    assert stacks[f"{main};{step};{solve}"] == pytest.approx(2 * found[solve]["self"]["mean"])
    # Whether rank 0 spins or sleeps while it waits is up to the MPI.
    assert {stack for stack in stacks if "MPI_Barrier" in stack} <= {
        f"{main};MPI_Barrier", f"{main};MPI_Barrier;[pak]"}
    assert not [name for name in found if name.startswith(("_start", "__libc_start", "opal_"))]
