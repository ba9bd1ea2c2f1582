"""Each verdict, in each mode and however the job ends."""

import shutil
import signal

import pytest

import synthetic
from harness import wait_until
from pak_tool import hang

from . import models
from .generated import generated
from .runs import AFTER, Run, each_ending, each_updating_mode, killed

LOOP = ("REGION", "time_loop")
PHYSICS = [LOOP, ("REGION", "physics")]
GET_SST = [LOOP, ("GET", "sst")]
GET_FLUX = [LOOP, ("GET", "flux")]

each_hang = pytest.mark.parametrize("model, outcome, stacks", [
    pytest.param(models.deadlocked, ("deadlock", [0, 1, 2, 3]),
                 [GET_SST, GET_SST, GET_FLUX, GET_FLUX], id="deadlock"),
    pytest.param(models.blocked, ("blocked", [0, 1]),
                 [PHYSICS, PHYSICS, GET_FLUX, GET_FLUX], id="blocked"),
    pytest.param(models.stalled, ("stalled", []), [PHYSICS] * 4, id="stalled"),
])


def test_finished(launcher, mode):
    diagnosis = Run(launcher, models.finishing(), mode).finish().diagnose()
    assert diagnosis.outcome == ("finished", [])
    assert diagnosis.absent == {}


@each_hang
@each_ending
def test_hung_job_running_then_killed_then_copied(launcher, mode, ending, model, outcome, stacks):
    def check(diagnosis):
        assert diagnosis.outcome == outcome, diagnosis
        assert diagnosis.stacks == dict(enumerate(stacks))
        assert diagnosis.absent == {}

    run = Run(launcher, model(), mode).settle()
    if ending == signal.SIGKILL:
        check(run.diagnose())
    check(run.kill(ending).diagnose())

    # New modification times, no links, and the original is gone.
    copy = shutil.copytree(run.dir / "latest", launcher.cwd / "a copy", copy_function=shutil.copy)
    shutil.rmtree(run.dir)
    check(hang(copy, after=AFTER))


@each_updating_mode
def test_deadlock_ended_through_the_launcher(launcher, mode):
    run = Run(launcher, models.deadlocked(), mode).settle()
    run.job.process.terminate()
    run.job.wait()
    assert run.diagnose().outcome == ("deadlock", [0, 1, 2, 3])


def test_copy_taken_while_the_job_hangs(launcher):
    run = Run(launcher, models.deadlocked()).settle()
    copy = shutil.copytree(run.dir, launcher.cwd / "copy", symlinks=True)
    assert hang(copy, after=AFTER).outcome == ("deadlock", [0, 1, 2, 3])


@pytest.mark.parametrize("how, name", [("fault", "SIGSEGV"), ("abort", "SIGABRT"),
                                       ("trap", "SIGTRAP")])
def test_crashed(launcher, mode, how, name):
    model = models.coupled()
    atmo, ocean = model.components
    atmo.get("sst", ocean, models.STEPS, hangs=True)
    ocean[0].get("flux", atmo, models.STEPS, hangs=True)
    with ocean[1].inside("physics"):
        ocean[1].hold()
        ocean[1].do(how)
    run = Run(launcher, model, mode).settle()
    launcher.resume()
    assert run.job.wait().returncode != 0

    diagnosis = run.diagnose()
    assert diagnosis.outcome == ("crashed", [3])
    assert diagnosis.stacks[3] == PHYSICS
    assert name in diagnosis.reason


def test_abort_sent_for_a_core_dump_is_no_crash(launcher):
    run = killed(launcher, models.deadlocked(), ending=signal.SIGABRT)
    assert run.diagnose().outcome == ("deadlock", [0, 1, 2, 3])


@each_updating_mode
def test_rank_that_vanished_while_the_rest_go_on_has_crashed(launcher, mode):
    run = Run(launcher, models.lagging(), mode).settle(0)
    with run.launcher_stopped():
        run.job.signal_ranks(signal.SIGKILL, [1])
        wait_until(lambda: 1 not in run.job.rank_pids())
        run.settle(ranks=[0, 2, 3, 4])
        assert run.diagnose().outcome == ("crashed", [1])


@each_ending
def test_healthy_job_running_then_killed(launcher, mode, ending):
    run = Run(launcher, models.healthy(), mode).settle(0.05)
    if ending == signal.SIGKILL:
        assert run.diagnose(after=None).outcome == ("progressing", [])
    assert run.kill(ending).diagnose(after=None).outcome == ("interrupted", [])


def test_running_job_that_has_written_nothing_is_not_accused(launcher):
    run = Run(launcher, models.healthy(), "at_finalize").settle()
    diagnosis = run.diagnose()
    assert diagnosis.verdict in ("progressing", "stalled"), diagnosis
    assert "at_finalize" in run.text()


def slow():
    """Each step keeps the ocean waiting for over a second."""
    model = models.coupled(steps=0)
    atmo, ocean = model.components
    atmo.work(1500)
    models.exchange(atmo, ocean, 0)
    atmo.compute()
    ocean.get("flux", atmo, 1, hangs=True)
    return model


def test_slow_job_is_measured_by_its_own_earlier_waits(launcher, mode):
    run = Run(launcher, slow(), mode).settle(1.1)
    if mode == "live":
        assert run.diagnose(after=None).outcome == ("progressing", [])
    run.kill()
    assert run.diagnose(after=None).outcome == ("interrupted", [])
    assert run.diagnose(after=1).outcome == ("blocked", [0, 1])


@pytest.mark.parametrize("kind, outcome", [("GET", ("deadlock", [0, 1])),
                                           ("PUT", ("interrupted", []))])
def test_earlier_slow_waits_hide_no_cycle_but_a_put_may_just_be_slow(tmp_path, kind, outcome):
    run = synthetic.Run(tmp_path / "run", {"atmo": 1, "ocean": 1})
    for rank, (put, get) in zip(run.ranks, [("flux", "sst"), ("sst", "flux")]):
        rank.put(put, 60)
        rank.get(get, 60)
        rank.begin(kind, get if kind == "GET" else put)
        rank.compute(5)
        rank.state, rank.status = "signal", {"signal": "SIGTERM", "signal_source": "other"}
    assert hang(run.write()).outcome == outcome


@each_updating_mode
def test_long_wait_for_a_producer_that_advances(launcher, mode):
    model = models.coupled()
    atmo, ocean = model.components
    ocean.get("flux", atmo, models.STEPS, hangs=True)
    atmo.keep_busy()
    run = Run(launcher, model, mode).settle(1.1)
    assert run.diagnose(after=1).outcome == ("progressing", [])
    assert run.kill().diagnose(after=1).outcome == ("interrupted", [])


def test_job_that_recovers(launcher):
    run = Run(launcher, models.blocked()).settle()
    assert run.diagnose().outcome == ("blocked", [0, 1])
    launcher.resume()
    assert run.finish().diagnose().outcome == ("finished", [])


def test_after_decides_when_a_wait_is_stuck(tmp_path):
    run = generated(tmp_path, models.deadlocked())
    assert run.diagnose(after=AFTER).outcome == ("deadlock", [0, 1, 2, 3])
    assert run.diagnose(after=3600).outcome == ("interrupted", [])


def test_default_threshold_without_earlier_waits_is_a_second(launcher):
    model = models.coupled(steps=0)
    atmo, ocean = model.components
    for consumer, field, producer in (atmo, "sst", ocean), (ocean, "flux", atmo):
        consumer.declare(producer, field, consumer, field)
        consumer.get(field, producer, 0, hangs=True)
    run = Run(launcher, model).settle(1.1).kill()
    assert run.diagnose(after=None).outcome == ("deadlock", [0, 1, 2, 3])
