"""A rank ends when its end begins, however long it then takes to write and to die."""

import contextlib
import signal

import pytest

import synthetic
from harness import wait_until
from mpi import faulty_disk
from pak_tool import hang
from tracefiles import OpenFile

from . import models
from .runs import Run
from .script import FOREVER, PreloadedModel


def giving_up(*words):
    """Once it is resumed, rank 1 does what the words say. Its other thread and rank 0 go on."""
    model = PreloadedModel(atmo=1, ocean=1)
    model.prologue = ["handlers"]
    atmo, ocean = model.components
    atmo.keep_busy()
    with ocean.thread():
        ocean.do("loop")
        ocean.work(10)
        ocean.do("times", FOREVER)
    ocean.hold()
    ocean.do(*words)
    return model


def await_state(run, rank, state):
    def is_written():
        with contextlib.suppress(AssertionError, UnicodeDecodeError):  # we raced a write
            return OpenFile(run.files(f"open_*_{rank:06d}.csv")[0]).comments["state"] == state
    wait_until(is_written, f"rank {rank} to be {state}")


def terminate(run, rank):
    if rank in run.job.rank_pids():
        run.job.signal_ranks(signal.SIGTERM, [rank])
    wait_until(lambda: rank not in run.job.rank_pids(), f"rank {rank} to die")


@pytest.mark.parametrize("words", [("mpi_abort", 3), ("abort",)], ids=lambda words: words[0])
def test_abort_is_the_cause_though_the_launcher_kills_that_rank_last(launcher, mode, words):
    run = Run(launcher, giving_up(*words), mode).settle(0)
    with run.launcher_stopped():
        launcher.resume()
        await_state(run, 1, "aborted")
        terminate(run, 0)
        terminate(run, 1)
    assert run.diagnose().outcome == ("crashed", [1])


@pytest.mark.parametrize("words, state", [(("mpi_abort", 3), "aborted"), (("exit", 3), "exited")])
def test_giving_up_after_a_kill_is_no_crash(launcher, words, state):
    run = Run(launcher, giving_up(*words)).settle(0)
    with run.launcher_stopped():
        terminate(run, 0)
        launcher.resume()
        await_state(run, 1, state)
        terminate(run, 1)
    assert run.diagnose(after=60).outcome == ("interrupted", [])


@pytest.mark.parametrize("lead, verdict", [(0.004, "crashed"), (0.02, "interrupted")])
def test_a_kill_excuses_only_if_the_clocks_are_sure_that_it_came_first(tmp_path, lead, verdict):
    run = synthetic.Run(tmp_path / "run", {"model": 8})
    for rank in run.ranks:
        rank.header["clock_uncertainty"] = 0.003
        rank.timed("step", 10 - lead)
        rank.state, rank.status = "signal", {"signal": "SIGTERM", "signal_source": "other"}
    last = run.ranks[-1]
    last.until(10)
    last.state, last.status = "aborted", {"exit_status": 3}
    assert hang(run.write()).verdict == verdict


def test_rank_that_died_first_and_without_a_word_has_crashed(launcher, mode):
    run = Run(launcher, models.healthy(), mode).settle(0)
    with run.launcher_stopped():
        run.job.signal_ranks(signal.SIGKILL, [2])
        for rank in 0, 1, 3:
            terminate(run, rank)
    wait_until(lambda: not run.job.rank_pids(), "the ranks to die")
    diagnosis = run.diagnose(after=None)
    assert diagnosis.outcome == ("crashed", [2])
    assert diagnosis.groups[0]["state"] == "gone"
    assert any("out-of-memory" in note for note in diagnosis.notes)


TERMINATED = {"signal": "SIGTERM", "signal_source": "other"}


def with_silent_ranks(tmp_path, silent, lead=0, others=TERMINATED):
    """Twelve ranks on three hosts. The silent ones last wrote `lead` seconds before the others."""
    run = synthetic.Run(tmp_path / "run", {"model": 12})
    for rank in run.ranks:
        for _ in range(100 - 10 * lead * (rank.rank in silent)):
            rank.timed("step", 0.1)
        is_silent = rank.rank in silent or not others
        rank.state, rank.status = ("running", {}) if is_silent else ("signal", others)
    return run


@pytest.mark.parametrize("silent, lead, others, culprits", [
    ([5], 0, TERMINATED, [5]),
    ([4, 5, 6, 7], 0, TERMINATED, [4, 5, 6, 7]),
    ([1, 9], 8, TERMINATED, [1, 9]),
    ([1, 9], 0, TERMINATED, []),  # SIGKILL came too soon for some
    ([], 0, None, []),  # SIGKILL for all
    ([0, 1, 2, 3], 8, None, []),  # a slow copy of a running job
])
def test_which_silent_ranks_have_crashed(tmp_path, silent, lead, others, culprits):
    diagnosis = hang(with_silent_ranks(tmp_path, silent, lead, others).write())
    assert diagnosis.outcome == ("crashed" if culprits else "interrupted", culprits)
    assert ("all ranks on host node1 fell silent" in diagnosis.reason) == (len(culprits) == 4)


def test_wait_in_which_a_rank_was_last_seen_closes_no_cycle(tmp_path):
    run = synthetic.Run(tmp_path / "run", {"model": 2}, preloaded=True)
    for rank in run.ranks:
        rank.header["interval"] = 0.1
        rank.until(5)
        rank.begin("MPI", "MPI_Recv", role="recv", peer=1 - rank.rank, tag=0, comm=0)
    survivor = run.ranks[0]
    survivor.until(6.2)
    survivor.state, survivor.status = "signal", TERMINATED
    assert hang(run.write()).outcome == ("crashed", [1])


@pytest.mark.parametrize("others_have_left", [False, True])
@pytest.mark.parametrize("since_last, verdict", [(0.5, "interrupted"), (5, "stalled")])
def test_finalize_counts_from_the_last_arrival(tmp_path, others_have_left, since_last, verdict):
    run = synthetic.Run(tmp_path / "run", {"model": 2}, preloaded=True)
    for rank, arrival in zip(run.ranks, (1, 100)):
        rank.mpi("MPI_Init")
        rank.until(arrival)
        call = rank.begin("MPI", "MPI_Finalize")
        if others_have_left and rank.rank > 0:
            rank.end(call)
        else:
            rank.until(100 + since_last)
            rank.state, rank.status = "signal", TERMINATED
    assert hang(run.write()).outcome == (verdict, [])


def test_silence_says_nothing_where_the_model_has_taken_sigterm_over(tmp_path):
    run = with_silent_ranks(tmp_path, [5])
    run.ranks[5].counts["catches_sigterm"] = 0
    assert hang(run.write()).outcome == ("interrupted", [])


@pytest.mark.parametrize("status, words", [(3, "status 3"), (0, "before MPI_Finalize")])
def test_linked_model_that_fails_after_pak_delete(launcher, status, words):
    model = models.finishing(atmo=1, ocean=1)
    model.components[1].do("delete", "work", 300, "exit", status)
    run = Run(launcher, model)
    run.job.wait()
    diagnosis = run.diagnose(after=None)
    assert diagnosis.outcome == ("crashed", [1])
    assert words in diagnosis.reason and "after pak_delete" in diagnosis.reason


@pytest.fixture
def disk(tmp_path):
    disk = faulty_disk.FaultyDisk(faulty_disk.build(tmp_path), tmp_path)
    yield disk
    disk.close()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT], ids=["fatal", "handled"])
def test_slow_last_save_is_no_hang(disk, ending):
    model = models.healthy()
    model.prologue = ["handlers"]
    run = Run(disk.launcher, model, "at_finalize", dir="disk").settle(0.1)
    run.dir = disk.launcher.cwd / "store"
    (disk.launcher.cwd / "rule").write_text("write trace_* slow 1200")
    run.kill(ending)
    assert disk.hits
    assert run.diagnose(after=1).outcome == ("interrupted", [])
