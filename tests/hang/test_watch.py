"""pak hang --watch, as a job script uses it."""

import shutil
import signal
import socket
import subprocess
import time

import pytest

import synthetic
from harness import process, succeeds, tracing, wait_until
from pak_tool import PAK, Diagnosis

from . import models
from .runs import AFTER, INTERVAL, Run, each_updating_mode, killed

PATIENT = 50
IMPATIENT = 2

EARLIER_RUNS = {
    "no_directory": lambda launcher: None,
    "finished": lambda launcher: Run(launcher, models.finishing(atmo=1, ocean=1)).finish(),
    "hung": lambda launcher: killed(launcher, models.deadlocked(atmo=1, ocean=1)),
}
each_earlier_run = pytest.mark.parametrize("earlier", EARLIER_RUNS)


def watch(launcher, timeout, *options, path="pak_trace"):
    """Returns once the watcher has had its first look and sleeps."""
    watcher = launcher.start([PAK, "hang", "--watch", "--timeout", timeout, *options, path])
    wait_until(lambda: watcher.returncode is not None
               or process(watcher.process.pid).state == "S")
    return watcher


def assert_keeps_watching(watcher, seconds):
    with pytest.raises(subprocess.TimeoutExpired):
        watcher.process.wait(seconds)
        print(watcher)


def result_of(watcher):
    watcher.wait()
    assert watcher.returncode in (0, 1), watcher
    return Diagnosis(watcher.stdout, watcher.returncode)


def watch_from_before_the_job(launcher, model, timeout):
    """MPI is up before the watcher, so that a slow launch does not use up its timeout."""
    model.prologue = ["say", "launched", "await", "begin"]
    run = Run(launcher, model)
    run.job.wait_for_output("launched", count=len(model.scripts))
    watcher = watch(launcher, timeout, "--json")
    assert_keeps_watching(watcher, 0.3)
    (launcher.cwd / "begin").touch()
    return run, watcher


@each_earlier_run
def test_job_that_finishes(launcher, earlier):
    EARLIER_RUNS[earlier](launcher)
    run, watcher = watch_from_before_the_job(launcher, models.blocked(), PATIENT)
    run.settle()
    assert watcher.returncode is None, watcher
    launcher.resume()
    run.finish()
    assert watcher.wait(PATIENT / 2).returncode == 0, watcher


@each_earlier_run
def test_job_that_hangs(launcher, earlier):
    EARLIER_RUNS[earlier](launcher)
    run, watcher = watch_from_before_the_job(launcher, models.lagging(), IMPATIENT)
    assert result_of(watcher).outcome == ("blocked", [1])
    assert len(run.job.rank_pids()) == 5, "the watcher only looks"


def test_job_that_is_over_between_two_looks(launcher):
    EARLIER_RUNS["hung"](launcher)
    run, watcher = watch_from_before_the_job(launcher, models.finishing(), PATIENT)
    run.finish()
    assert watcher.wait(PATIENT / 2).returncode == 0, watcher


@each_updating_mode
def test_started_when_the_job_already_hangs(launcher, mode):
    Run(launcher, models.deadlocked(), mode).settle()
    watcher = watch(launcher, IMPATIENT, "--after", AFTER).wait()
    assert watcher.returncode == 1, watcher
    assert "deadlock" in watcher.stdout.splitlines()[0].lower()


@pytest.mark.slow
def test_job_that_advances_outlives_the_timeout(launcher):
    Run(launcher, models.healthy()).settle(0)
    assert_keeps_watching(watch(launcher, IMPATIENT), 2 * IMPATIENT)


@pytest.mark.slow
def test_suspension_with_the_job_does_not_count(launcher):
    """As by `scontrol suspend`, which reaches the nodes one after another."""
    timeout = 3
    run = Run(launcher, models.healthy()).settle(0)
    watcher = watch(launcher, timeout)
    run.job.signal_ranks(signal.SIGSTOP)
    time.sleep(0.3)
    watcher.process.send_signal(signal.SIGSTOP)
    time.sleep(timeout)
    watcher.process.send_signal(signal.SIGCONT)
    assert_keeps_watching(watcher, 0.5)
    run.job.signal_ranks(signal.SIGCONT)
    assert_keeps_watching(watcher, 0.5)

    run.job.signal_ranks(signal.SIGSTOP)
    assert watcher.wait().returncode == 1, watcher


def test_busy_io_server_does_not_keep_a_deadlocked_job_alive(launcher):
    model = models.deadlocked(io=1)
    model.components[2].keep_busy("write_output")
    _, watcher = watch_from_before_the_job(launcher, model, IMPATIENT)
    assert result_of(watcher.wait(10 * IMPATIENT)).outcome == ("deadlock", [0, 1, 2, 3])


def test_run_that_is_deleted_under_the_job(launcher):
    run, watcher = watch_from_before_the_job(launcher, models.blocked(), PATIENT / 10)
    run.settle(0.6)
    shutil.rmtree(run.dir)
    assert watcher.wait().returncode == 2 and "has been deleted" in watcher.stderr, watcher
    wait_until(lambda: run.job.messages)
    launcher.resume()
    (message,) = run.finish().job.messages
    assert "was deleted" in message


def test_job_that_the_watcher_found_hung_does_not_read_as_interrupted(launcher):
    model = models.coupled(steps=0)
    atmo, ocean = model.components
    atmo.work(700)
    models.exchange(atmo, ocean, 0)
    atmo.compute()
    ocean.get("flux", atmo, 1, hangs=True)
    run, watcher = watch_from_before_the_job(launcher, model, IMPATIENT)
    assert result_of(watcher).outcome == ("blocked", [0, 1])
    assert run.kill().diagnose(after=None).outcome == ("blocked", [0, 1])


def test_job_that_crashes(launcher):
    model = models.coupled()
    atmo, ocean = model.components
    atmo.get("sst", ocean, models.STEPS)
    ocean[0].do("abort")
    ocean[1].compute()
    _, watcher = watch_from_before_the_job(launcher, model, IMPATIENT)
    assert result_of(watcher).outcome == ("crashed", [2])


def test_job_that_finishes_between_the_reading_of_its_files_and_of_its_pids(launcher):
    run = synthetic.Run(launcher.cwd / "run", {"model": 2})
    for rank in run.ranks:
        rank.header.update(host=socket.gethostname(), pid=2**22 + 1, interval=2.0)
        rank.timed("step", 1)
        rank.state = "running"
    watcher = watch(launcher, PATIENT / 10, "--json", path=run.write())
    for rank in run.ranks:
        rank.state = "finished"
    for path in run.write().glob("open_*"):
        path.unlink()
    assert result_of(watcher).verdict == "finished"


def test_member_whose_next_write_breaks_the_tie_of_a_mismatch(launcher):
    run = synthetic.Run(launcher.cwd / "run", {"model": 3}, preloaded=True)
    odd, victim, late = run.ranks
    for rank in run.ranks:
        rank.header["interval"] = 2.0
        rank.mpi("MPI_Init", 1)
    collective = {"role": "collective", "comm": 0, "seq": 0}
    odd.begin("MPI", "MPI_Bcast", **collective)
    victim.begin("MPI", "MPI_Allreduce", **collective)
    victim.state, victim.status = "aborted", {"mpi_error": "MPI_ERR_TRUNCATE"}
    late.state = "running"
    watcher = watch(launcher, PATIENT / 10, "--json", path=run.write())
    late.begin("MPI", "MPI_Allreduce", **collective)
    run.write()
    assert result_of(watcher).outcome == ("mismatch", [0])


def test_job_in_a_container_with_our_host_name_and_its_own_pids(launcher):
    container = ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child"]
    if not succeeds(*container, "true"):
        pytest.skip("pid namespaces are not allowed here")
    watcher = watch(launcher, PATIENT, "--json")
    model = models.blocked()
    job = launcher.start(model.apps(), env=tracing("live", interval=INTERVAL), prefix=container)
    job.wait_for_output("arrived", count=len(model.awaited))
    assert_keeps_watching(watcher, 3)
    launcher.resume()
    assert result_of(watcher).verdict == "finished"
