"""The stack of a thread that faults, aborts or exits."""

import signal

import pytest

from harness import tracing
from pak_tool import PAK, hang

from .support import build, groups, linked, needs_stacks, own_frames, text

pytestmark = needs_stacks

DIVIDES = """subroutine mix_layer(thickness, flux)
  flux = 1.0 / thickness
end subroutine
program model
  use mpi
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, my_rank, ierror)
  call mix_layer(real(2 - my_rank), flux)
  call MPI_Barrier(MPI_COMM_WORLD, ierror)
end program
"""


def test_a_floating_point_trap_in_fortran(launcher, mode):
    program = build(launcher, "mix.f90", DIVIDES, "-ffpe-trap=zero")
    job = launcher.run([PAK, "run", "--mode", mode, program], ranks=3, status=None,
                       env={"OMPI_MCA_odls_base_sigkill_timeout": "0"})
    assert "Program received signal SIGFPE" in job.stderr
    assert hang(launcher.cwd / "pak_trace").outcome == ("crashed", [2])
    said = text(launcher)
    assert "rank 2 died of SIGFPE" in said
    assert ("The fault is a division by zero in mix_layer (mix.f90:2), called from main program "
            "(mix.f90:8).") in said


FAULTS = """volatile double zero; volatile int nought; void (*volatile nowhere)(void);
APART int recurse(int n) { volatile char pad[200]; pad[0] = n; return recurse(n + 1) + pad[0]; }
APART void large_array(int n) { volatile char array[n]; array[n / 2] = 1; }
APART void fail(void) { FAULT; nought = 1; }
static void own_handler(int number) { write(1, "handled", 7); signal(number, SIG_DFL); raise(number); }
int main(void)
{
    signal(SIGSEGV, own_handler), signal(SIGFPE, own_handler), signal(SIGILL, own_handler);
    signal(SIGABRT, own_handler);
    TRACE();
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    fail();
}
"""  # noqa: E501
IN_FAIL = ["fail:5", "main:13"]
KINDS = {
    "division_by_zero": ("zero = 1 / zero", "a division by zero", IN_FAIL),
    "integer_division": ("nought = 7 / nought", "an integer division by zero", IN_FAIL),
    "invalid_operation": ("zero = zero / zero", "an invalid operation", IN_FAIL),
    "overflow": ("zero = 1e300; zero *= zero", "an arithmetic overflow", IN_FAIL),
    "illegal_instruction": ("__builtin_trap()", "an illegal instruction", IN_FAIL),
    "bad_address": ("*(int *)24 = 1", "a bad address, 0x18, in fail", IN_FAIL),
    "bad_address in libc": ("memset((char *)24, 0, 99 + nought)", "; it is in __mem", IN_FAIL),
    "bad_address called": ("nowhere()", "a bad address, 0x0, in fail", IN_FAIL),
    "bad_address wild": ("*(int *)0x4000000000000000 = 1", "a bad address in fail", IN_FAIL),
    "stack_overflow": ("recurse(0)", "a stack overflow in recurse", ["recurse:3"] * 128),
    "stack_overflow by an array": ("large_array(1 << 30)", "a stack overflow",
                                   ["large_array:4", *IN_FAIL]),
    "": ("abort()", "The abort is in fail (model.c:5)", IN_FAIL),
}


def crash(launcher, statement, mode, **settings):
    program = linked(launcher, FAULTS, f"-DFAULT={statement}", "-fno-stack-clash-protection", "-w")
    job = launcher.run([program], env=tracing(mode, **settings), status=None,
                       prefix=["prlimit", "--stack=1000000", "--core=0"])
    assert job.returncode < 0 and job.stdout == "handled", job
    return groups(launcher)[0]


@pytest.mark.parametrize("kind", KINDS)
def test_the_kind_and_place_of_a_fault_before_the_models_handler_runs(launcher, kind):
    statement, words, frames = KINDS[kind]
    group = crash(launcher, statement, "at_finalize")
    assert (group["threads"][0]["fault"] or "") == kind.partition(" ")[0]
    assert own_frames(group) == frames
    assert words in text(launcher)


def test_a_stack_overflow_in_every_mode(launcher, mode):
    assert crash(launcher, "recurse(0)", mode)["threads"][0]["fault"] == "stack_overflow"


def test_a_stack_that_is_corrupt_still_gives_its_innermost_frame(launcher):
    group = crash(launcher, "memset(__builtin_frame_address(0), 0x55, 64); *(int *)24 = 1", "live")
    assert own_frames(group) == ["fail:5"] and not group["threads"][0]["whole"]


def test_writing_past_the_top_of_the_stack_is_no_overflow(launcher):
    group = crash(launcher, "for (char *at = __builtin_frame_address(0);;) *at++ = 1", "live")
    assert group["threads"][0]["fault"] == "bad_address"


def test_off(launcher):
    assert crash(launcher, "abort()", "live", stacks="off")["frames"] == []
    assert b"stack." not in launcher.run_dir().trace(0).data


MENDS_THEN_FAILS = """#include <sys/mman.h>
static char *page;
static void mend(int number, siginfo_t *info, void *context)
{ if (info->si_addr == page) mprotect(page, 1, PROT_WRITE); else abort(); }
APART void touch(void) { *page = 1; }
APART void fail(void) { *(int *)8 = 1; }
int main(int argc, char **argv)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = mend, .sa_flags = SA_SIGINFO}, NULL);
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    TRACE();
    touch();
    if (argc > 1) fail();
    raise(SIGKILL);
}
"""


def test_only_the_fault_that_ends_the_process_counts(launcher, mode):
    program = linked(launcher, MENDS_THEN_FAILS)
    launcher.run([program], env=tracing(mode), status=-signal.SIGKILL)
    assert launcher.run_dir().trace(0).entries("stack") == {}
    launcher.run([program, "fail"], env=tracing(mode), status=-signal.SIGABRT)
    assert own_frames(groups(launcher)[0]) == ["fail:7", "main:14"]


GIVES_UP = """#include <mpi.h>
#include <stdlib.h>
static void finish(void) { ENDING; }
static void check_mass(void) { finish(); }
int main(void) { MPI_Init(NULL, NULL); check_mass(); }
"""


@pytest.mark.parametrize("ending, word", [("MPI_Abort(MPI_COMM_WORLD, 3)", "abort"),
                                          ("exit(3)", "exit")])
def test_who_called_the_models_own_way_out(launcher, ending, word):
    program = build(launcher, "end.c", GIVES_UP, f"-DENDING={ending}")
    launcher.run([PAK, "run", program], ranks=1, status=None,
                 env={"OMPI_MCA_odls_base_sigkill_timeout": "0"})
    assert f"The {word} is in finish (end.c:3), called from check_mass (end.c:4)" in text(launcher)
