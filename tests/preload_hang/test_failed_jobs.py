"""However a job fails, from before MPI_Init to after MPI_Finalize, it does not read as fine."""

import os
import signal

import pytest

from harness import MPICC, App, settings, wait_until
from pak_tool import PAK, hang
from preload.support import build, is_open_mpi
from random_mpi.programs import PLAYER

from .jobs import program, seconds, traced
from .scripted import ScriptedJob

HEALTHY = "init barrier finalize"


@pytest.mark.parametrize("way", ["exit", "quit", "quick_exit"])
def test_rank_that_leaves_without_finalize(launcher, mode, way):
    diagnosis = ScriptedJob(launcher, "init barrier barrier finalize", f"init barrier {way}:0",
                            write_mode=mode).fail().diagnose()
    assert diagnosis.culprits == [1], diagnosis
    assert "status 0 before MPI_Finalize" in diagnosis.reason


def test_no_rank_finalizes(launcher):
    """Without a launcher, which would kill the ranks that are slower to leave."""
    launcher.run([PAK, "run", PLAYER, "init", "barrier"], status=None)
    diagnosis = hang(launcher.cwd / "pak_trace")
    assert diagnosis.outcome == ("crashed", [0])
    assert "no rank called MPI_Finalize" in diagnosis.reason


@pytest.mark.parametrize("end, words", [("exit:3", "status 3"), ("quit:3", "status 3"),
                                        ("quick_exit:3", "status 3"),
                                        (f"raise:{signal.SIGSEGV:d}", "SIGSEGV"),
                                        (f"raise:{signal.SIGKILL:d}", "without a word")])
def test_failure_after_finalize(launcher, end, words):
    diagnosis = ScriptedJob(launcher, HEALTHY, f"{HEALTHY} sleep:500 {end}").fail().diagnose()
    assert diagnosis.outcome == ("crashed", [1]), diagnosis
    assert words in diagnosis.reason and "after MPI_Finalize" in diagnosis.reason


def test_clean_exit_without_handlers_after_finalize(launcher):
    job = ScriptedJob(launcher, HEALTHY, f"{HEALTHY} quit:0").finish()
    assert job.diagnose().outcome == ("finished", [])


def test_rank_that_is_stuck_after_finalize(launcher):
    job = ScriptedJob(launcher, HEALTHY, f"{HEALTHY} pause")
    wait_until(lambda: job.files("trace_*_000001.csv") and job.diagnose().verdict == "blocked")
    for diagnosis in job.diagnose(), job.kill(signal.SIGTERM).diagnose():
        assert diagnosis.outcome == ("blocked", [1]), diagnosis
        assert "after MPI_Finalize" in diagnosis.reason


@pytest.mark.parametrize("sync", [0, 1])
@pytest.mark.parametrize("is_through_launcher", [False, True])
def test_rank_that_never_reaches_init(launcher, is_through_launcher, sync):
    ScriptedJob(launcher, HEALTHY, HEALTHY, sync=sync).finish()
    job = ScriptedJob(launcher, HEALTHY, "pause", HEALTHY, sync=sync)
    job.stand_in("Init_thread * Init_thread")
    running = job.diagnose()
    if is_through_launcher:
        job.job.process.terminate()
        job.job.wait()
    for diagnosis in running, (job if is_through_launcher else job.kill(signal.SIGKILL)).diagnose():
        assert diagnosis.outcome == ("blocked", [1]), diagnosis
        assert "rank 1 never reached MPI_Init" in diagnosis.reason


def test_launch_that_no_rank_starts_hides_the_run_before_it_until_the_next(launcher):
    job = ScriptedJob(launcher, HEALTHY, HEALTHY).finish()
    earlier = launcher.run_dir().path
    ScriptedJob(launcher, "say pause", "say pause").job.wait_for_output("arrived", count=2)
    assert job.diagnose().outcome == ("blocked", [0, 1])
    assert hang(earlier).verdict == "finished"
    assert ScriptedJob(launcher, HEALTHY, HEALTHY).finish().diagnose().verdict == "finished"


@pytest.mark.parametrize("init", ["init", "init:1"], ids=["funneled", "multiple"])
@pytest.mark.parametrize("first, second, error, call", [
    ("send:1:0:0:1", "recv", "MPI_ERR_TRUNCATE", "MPI_Recv"),
    ("", "send:99", "MPI_ERR_RANK", "MPI_Send"),
])
def test_fatal_mpi_error(launcher, mode, init, first, second, error, call):
    job = ScriptedJob(launcher, f"{init} barrier {first} barrier", f"{init} barrier {second}",
                      write_mode=mode).fail()
    diagnosis = job.diagnose()
    assert diagnosis.outcome == ("crashed", [1]), diagnosis
    assert (diagnosis.stacks[1], diagnosis.groups[0]["mpi_error"]) == ([("MPI", call)], error)
    assert f"died of the MPI error {error} in {call}" in diagnosis.reason


@pytest.mark.parametrize("init", ["init", "init:1"], ids=["funneled", "multiple"])
def test_fatal_error_ends_the_job_as_without_pak(launcher, init):
    steps = [init, "send:99"]
    plain = launcher.run([PLAYER, *steps], status=None)
    job = launcher.run([PAK, "run", PLAYER, *steps], status=None)
    words = "An error occurred in MPI_Send" if is_open_mpi() else "Invalid rank has value 99"
    assert words in plain.stderr and words in job.stderr
    assert job.returncode == plain.returncode != 0


@pytest.mark.parametrize("init", ["init", "init:1"], ids=["funneled", "multiple"])
def test_fatal_error_ends_all_ranks_though_the_launcher_would_not(launcher, init):
    if is_open_mpi():
        pytest.skip("this MPI has no such launcher")
    launcher.run([App(["-disable-auto-cleanup", PAK, "run", PLAYER, init, "barrier", "pause"]),
                  App([PAK, "run", PLAYER, init, "barrier", "send:99"])], status=None)
    assert hang(launcher.cwd / "pak_trace").outcome == ("crashed", [1])


def test_model_sees_the_fatal_handler_that_it_has_set(launcher):
    launcher.run([traced("rare_calls", "handlers_are_queried", ranks=1)])


@pytest.mark.parametrize("scenario", ["world_returns_errors", "self_returns_errors",
                                      "type_is_invalid"])
def test_model_survives_the_errors_that_it_survives_without_pak(launcher, scenario):
    """In the MPICH family, an object whose handler was never set follows another's."""
    plain = launcher.run([App([program("rare_calls"), scenario], 1)], status=None)
    job = launcher.run([traced("rare_calls", scenario, ranks=1)], status=None)
    assert (job.stdout.count("survived"), job.returncode) == (plain.stdout.count("survived"),
                                                              plain.returncode)


def test_model_that_closes_all_descriptors_after_finalize(launcher, mode):
    launcher.run([PAK, "run", "--mode", mode, program("rare_calls"), "descriptors_are_closed"])
    assert {path.read_text() for path in launcher.cwd.glob("result.*")} == {"data"}
    assert hang(launcher.cwd / "pak_trace").verdict == "finished"


def test_exit_from_a_handler_that_has_interrupted_malloc(launcher):
    for _ in range(5):
        launcher.run([traced("rare_calls", "handler_interrupts_malloc", ranks=1,
                             options=["--mode", "at_finalize"])],
                     env={**settings(flush_time=1), "MALLOC_ARENA_MAX": "1"})
        assert hang(launcher.cwd / "pak_trace").verdict == "finished"


@pytest.mark.parametrize("scenario, words", [
    ("network_fails", "MPI error MPI_ERR_INTERN"), ("put_is_out_of_range", " in MPI_Put"),
    ("handler_is_set_again", "MPI error MPI_ERR_RANK")])
def test_other_fatal_errors(launcher, scenario, words):
    launcher.run([traced("rare_calls", scenario)], status=None)
    diagnosis = hang(launcher.cwd / "pak_trace")
    assert diagnosis.outcome == ("crashed", [1]), diagnosis
    assert words in diagnosis.reason and "MPI_Put, outside MPI" not in diagnosis.reason


@pytest.mark.parametrize("result, outcome", [("MPI_SUCCESS", ("crashed", [0])),
                                             ("MPI_ERR_COMM", ("finished", []))])
def test_abort_that_returns(launcher, result, outcome):
    """The MPI_Abort of MPICH 5 may return with success before the launcher has killed the rank."""
    (launcher.cwd / "abort.c").write_text(
        f"#include <mpi.h>\nint MPI_Abort(MPI_Comm comm, int code) {{ return {result}; }}\n")
    build(*MPICC, "-shared", "-fPIC", launcher.cwd / "abort.c", "-o", launcher.cwd / "abort.so")
    behind_pak = f'LD_PRELOAD="$LD_PRELOAD:{launcher.cwd}/abort.so" exec "$@"'
    launcher.run([App([PAK, "run", "sh", "-c", behind_pak, "sh", PLAYER, "init", "abort:7",
                       "barrier", "finalize"])])
    diagnosis = hang(launcher.cwd / "pak_trace")
    assert diagnosis.outcome == outcome
    assert ("aborted with code 7 in MPI_Abort" in diagnosis.reason) == bool(outcome[1])


def test_different_sizes_are_a_mismatch_even_if_another_rank_gets_the_error(launcher):
    scripts = [f"init barrier bcast:0:{count}:0 barrier finalize" for count in (9, 2, 2)]
    diagnosis = ScriptedJob(launcher, *scripts).fail().diagnose()
    assert diagnosis.outcome == ("mismatch", [0]), diagnosis
    for words in "rank 0 called MPI_Bcast with 36 bytes", "with 8 bytes", "died of the MPI error":
        assert words in diagnosis.reason


BUSY = "loop compute:5 irecv:{rank} send:{rank} wait_all again"


@pytest.mark.parametrize("steps", ["thread:1 recv:-1:9 " + BUSY, "recv:0:9"],
                         ids=["beside_a_listener", "in_a_long_wait"])
def test_rank_that_vanishes_while_the_others_go_on(launcher, steps):
    job = ScriptedJob(launcher, "init:1 " + BUSY.format(rank=0), "init:1 " + steps.format(rank=1))
    job.wait_for(1, lambda file: any(row.name == "MPI_Recv" and
                                     seconds(file, "updated") > float(row.tstart) + 1
                                     for row in file.rows))
    with job.launcher_stopped():
        os.kill(job.job.rank_pids()[1], signal.SIGKILL)
        wait_until(lambda: job.diagnose().verdict != "progressing", "the kill to act", timeout=20)
        assert job.diagnose().outcome == ("crashed", [1])


def test_crash_after_a_mismatch_shows_both(launcher):
    diagnosis = ScriptedJob(launcher, "init barrier barrier", "init barrier barrier",
                            "init barrier reduce:0:1:0 sleep:500 abort:3").fail().diagnose()
    assert diagnosis.outcome == ("crashed", [2]), diagnosis
    assert "rank 2 called MPI_Reduce and went on" in diagnosis.reason
