"""Waits other than a plain GET, several threads, and ranks that exit or cannot write."""

import errno
import signal

import pytest

from harness import wait_until
from tracefiles import OpenFile

from . import models
from .models import STEPS
from .runs import Run, each_updating_mode, killed
from .script import COUPLING, Model


def late_for(kind):
    """Rank 1 reads its input while the others are in a collective setup call."""
    model = Model(atmo=2, ocean=2)
    atmo, ocean = model.components
    for component in model.components:
        with component.inside("init", "INIT"):
            pass
    atmo[1].compute("read_input")
    for punctual in atmo[0], ocean:
        punctual.arrive()
    for component in model.components:
        component.meet(kind, atmo, ocean)
    return model


@pytest.mark.parametrize("kind", ["DEF_COMP", "SYNC_DEF", "ENDDEF"])
def test_setup_call_waits_for_the_rank_that_has_not_made_it(launcher, mode, kind):
    diagnosis = killed(launcher, late_for(kind), mode, setup=1).diagnose()
    assert diagnosis.outcome == ("blocked", [1]), diagnosis
    assert diagnosis.stacks[2] == [(kind, kind.lower())]
    assert kind in diagnosis.reason


def test_long_setup_call_that_all_have_made_accuses_nobody(launcher):
    model = Model(atmo=2, ocean=2)
    for component in model.components:
        with component.inside("enddef", "ENDDEF"):
            component.hold()
    assert killed(launcher, model, setup=1).diagnose().outcome == ("stalled", [])


def test_blocking_put_waits_for_the_consumer(launcher, mode):
    model = models.coupled()
    atmo, ocean = model.components
    atmo.blocking_put("flux", ocean, STEPS)
    ocean.compute()
    diagnosis = killed(launcher, model, mode).diagnose()
    assert diagnosis.outcome == ("blocked", [2, 3]), diagnosis
    assert "PUT" in diagnosis.reason and "flux" in diagnosis.reason


def test_blocking_puts_on_both_sides(launcher, mode):
    model = models.coupled()
    atmo, ocean = model.components
    atmo.blocking_put("flux", ocean, STEPS)
    ocean.blocking_put("sst", atmo, STEPS)
    assert killed(launcher, model, mode).diagnose().outcome == ("deadlock", [0, 1, 2, 3])


def test_wait_on_a_second_thread(launcher, mode):
    model = models.coupled()
    atmo, ocean = model.components
    atmo.compute()
    with ocean.thread(), ocean.inside("flux", "GET", hour=STEPS, action=COUPLING):
        ocean.hold()
    ocean.do("await", "resume")
    diagnosis = killed(launcher, model, mode).diagnose()
    assert diagnosis.outcome == ("blocked", [0, 1]), diagnosis
    assert diagnosis.stacks[2] == [("REGION", "time_loop"), ("GET", "flux")]


def beside_a_deadlock(script):
    """Each rank of the atmosphere has a second thread."""
    model = models.coupled()
    atmo, ocean = model.components
    with atmo.thread():
        script(atmo)
    atmo.get("sst", ocean, STEPS, hangs=True)
    ocean.get("flux", atmo, STEPS, hangs=True)
    return model


def test_thread_that_has_ended_does_not_hide_a_deadlock(launcher, mode):
    model = beside_a_deadlock(lambda atmo: atmo.work(0, "output"))
    assert killed(launcher, model, mode).diagnose().outcome == ("deadlock", [0, 1, 2, 3])


@each_updating_mode
def test_heartbeat_thread_does_not_hide_a_deadlock(launcher, mode):
    def tick(atmo):
        atmo.do("loop")
        atmo.work(10, "heartbeat")
        atmo.do("times", 10**6)
    diagnosis = killed(launcher, beside_a_deadlock(tick), mode).diagnose()
    assert diagnosis.outcome == ("deadlock", [0, 1, 2, 3]), diagnosis
    assert any("atmo ranks 0-1 keeps recording" in note for note in diagnosis.notes)


def test_rank_in_pak_report_waits_and_does_not_compute(launcher, mode):
    """Rank 1 waits for rank 0, which has gone on to the report. Rank 2 has yet to come."""
    model = Model(atmo=1, ocean=1, ice=1)
    atmo, ocean, ice = model.components
    ocean.declare(atmo, "flux", ocean, "flux")
    atmo.arrive()
    atmo.do("report")
    ocean.get("flux", atmo, 0, hangs=True)
    ice.arrive()
    ice.do("report")
    diagnosis = killed(launcher, model, mode).diagnose()
    assert diagnosis.outcome == ("deadlock", [0, 1]), diagnosis
    assert "waits in pak_report; ocean rank 1 has not reached that call" in diagnosis.reason


def test_rank_that_is_late_for_pak_report_blocks_it(launcher):
    model = Model(atmo=2, ocean=1)
    atmo, ocean = model.components
    atmo.arrive()
    atmo.do("report")
    ocean.compute()
    assert killed(launcher, model).diagnose().outcome == ("blocked", [2])


def stepping(marks_every_step):
    model = Model(atmo=1)
    (atmo,) = model.components
    atmo.do("loop", "step", "times", 50)
    atmo.arrive()
    atmo.do("loop", *["step"] * marks_every_step)
    atmo.work(10, "iterate")
    atmo.do("times", 10**6)
    return model


@pytest.mark.parametrize("marks_every_step", [False, True])
def test_repeating_the_same_calls_without_a_step_may_be_a_livelock(launcher, marks_every_step):
    diagnosis = Run(launcher, stepping(marks_every_step)).settle(1.2).diagnose(after=None)
    assert diagnosis.outcome == ("progressing", [])
    assert any("livelock" in note and "iterate" in note
               for note in diagnosis.notes) != marks_every_step


@pytest.mark.parametrize("status, verdict", [(3, "crashed"), (0, "blocked")])
def test_rank_that_exits_early(launcher, mode, status, verdict):
    model = models.coupled()
    atmo, ocean = model.components
    atmo.get("sst", ocean, STEPS, hangs=True)
    ocean[0].put("sst", atmo, STEPS)
    ocean[0].get("flux", atmo, STEPS, hangs=True)
    ocean[1].hold()
    ocean[1].do("exit", status)
    run = Run(launcher, model, mode).settle()
    with run.launcher_stopped():
        launcher.resume()
        wait_until(lambda: 3 not in run.job.rank_pids())
        run.job.signal_ranks(signal.SIGTERM)
        wait_until(lambda: not run.job.rank_pids())
    run.job.wait()

    diagnosis = run.diagnose()
    assert diagnosis.outcome == (verdict, [3]), diagnosis
    (group,) = [group for group in diagnosis.groups if group["ranks"] == [3]]
    assert group["exit_status"] == status


@each_updating_mode
def test_rank_whose_writes_failed_is_not_accused(launcher, mode):
    """Rank 1's files stop long before its puts, so by them it would be the one that lags."""
    model = models.coupled()
    atmo, ocean = model.components
    atmo[1].do("limit", 16384, "loop")
    atmo[1].work(0)
    atmo[1].do("times", 1000, "work", 200)
    models.exchange(atmo, ocean, STEPS)
    atmo.get("sst", ocean, STEPS + 1, hangs=True)
    ocean.get("flux", atmo, STEPS + 1, hangs=True)
    run = Run(launcher, model, mode).settle(ranks=[0, 2, 3]).kill(signal.SIGKILL)

    (path,) = run.files("open_*_000001.csv")
    assert OpenFile(path).comments["write_error"] == str(errno.EFBIG)
    assert run.diagnose().outcome == ("deadlock", [0, 2, 3])
    assert "rank 1" in run.text()
