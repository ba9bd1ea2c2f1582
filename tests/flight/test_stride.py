"""Flight ranks that the stride leaves out have files only in a hang or a failure."""

import re
import signal

import pytest

from hang import models
from hang.runs import Run
from harness import require_strace, scenario, tracing, wait_until
from pak_tool import PAK, Diagnosis, hang
from preload_hang.scripted import ScriptedJob

from .support import Crowd, ranks_with_files, wait_for_file

STEPS = "init loop barrier again:40"
STANDBY = {"write_mode": "flight", "stride": 4, "standstill": 0.3}


def crowd(launcher, odd_steps):
    """So many ranks start slowly on few cores, which must not count as a standstill."""
    return Crowd(launcher, 64, f"{STEPS} barrier finalize", 37, f"{STEPS} {odd_steps}", stride=16,
                 interval=0.5)


@pytest.mark.slow
@pytest.mark.alone
class TestSixtyFourRanks:
    def test_healthy(self, launcher):
        job = crowd(launcher, "barrier finalize").finish()
        assert ranks_with_files(job.dir) == [0, 16, 32, 48]
        assert not list(job.dir.glob("latest/*.tmp"))
        assert (job.diagnose().verdict, job.diagnose().unwritten_ranks) == ("finished", 60)

    def test_hung(self, launcher):
        watcher = launcher.start([PAK, "hang", "--watch", "--timeout", 5, "--json"])
        job = crowd(launcher, "pause")
        watcher.wait(120)
        assert Diagnosis(watcher.stdout, watcher.returncode).outcome == ("blocked", [37])
        assert job.kill(signal.SIGKILL).diagnose().outcome == ("blocked", [37])

    def test_crashed(self, launcher):
        job = crowd(launcher, f"raise:{signal.SIGSEGV.value}").fail()
        assert job.diagnose().outcome == ("crashed", [37])
        assert 37 in ranks_with_files(job.dir)


@pytest.mark.parametrize("failure", [f"raise:{signal.SIGSEGV.value}",
                                     f"raise:{signal.SIGABRT.value}", "abort:3", "exit:1", "exit:0",
                                     "send:99"])
def test_a_rank_that_fails_writes_and_the_others_do_not(launcher, failure):
    job = ScriptedJob(launcher, f"{STEPS} barrier", f"{STEPS} barrier", f"{STEPS} {failure}",
                      **{**STANDBY, "standstill": 60}).fail()
    assert job.diagnose().culprits == [2]
    assert ranks_with_files(job.dir) == [0, 2]
    assert launcher.run_dir().trace(2).names.count("MPI_Barrier") == 40


def test_a_hang_has_the_evidence_of_stride_1_and_the_likely_culprit_first(launcher):
    steps = "init loop barrier again:7000"
    job = ScriptedJob(launcher, *[f"{steps} barrier"] * 3, f"{steps} pause", write_mode="flight",
                      stride=4, standstill=1, interval=0.4)
    job.wait_for(0, lambda file: int(file.comments["progress"]) > 14000)
    assert wait_until(lambda: ranks_with_files(job.dir)[1:]) == [3]
    diagnosis = job.stand_in("Barrier Barrier Barrier -").kill(signal.SIGKILL).diagnose()
    assert (diagnosis.outcome, diagnosis.unwritten_ranks, diagnosis.absent) == (
        ("blocked", [3]), 0, {})
    assert any(group["frames"] for group in diagnosis.groups if group["ranks"] == [3])
    rows = launcher.run_dir().trace(3).rows
    assert (rows[0].name, rows[-1].id) == ("MPI_Init_thread", 7000)


def test_the_likely_culprit_is_first_though_it_notices_the_standstill_last(launcher):
    """A rank looks at its progress once an interval, counted from its own start."""
    job = ScriptedJob(launcher, *["init barrier"] * 3, "sleep:600 init pause", write_mode="flight",
                      stride=4, standstill=1, interval=1)
    assert wait_until(lambda: ranks_with_files(job.dir)[1:]) == [3]


def test_a_job_that_is_ended_while_it_advances_creates_no_files(launcher):
    job = ScriptedJob(launcher, *["init loop barrier sleep:1 again"] * 3,
                      **{**STANDBY, "standstill": 30})
    job.wait_for(0, lambda file: int(file.comments["progress"]) > 200)
    assert job.kill(signal.SIGTERM).diagnose().verdict == "interrupted"
    assert ranks_with_files(job.dir) == [0]
    assert "writes when it fails" in job.text()


def hold_twice():
    """Rank 1 stands still until the test lets it go, advances for a while, and stands again."""
    model = models.coupled(atmo=2, ocean=1)
    atmo = model.components[0]
    atmo[1].compute("first")
    atmo[1].do("loop")
    atmo[1].work(10, "busy")
    atmo[1].do("times", 50)
    with atmo[1].inside("second"):
        atmo[1].do("say", "again", "await", "finish")
    return models.finish(model)


def standing_in(name):
    return lambda file: name in file.names and "look" in file.comments


def test_a_standstill_that_was_survived_is_no_reason(launcher):
    job = Run(launcher, hold_twice(), "flight", stride=2, standstill=0.2)
    wait_for_file(launcher, 1, lambda file: "first" in file.names
                  and float(file.comments["unchanged_for"]) > 1)
    launcher.resume()
    job.job.wait_for_output("again")
    assert 1 not in ranks_with_files(job.dir)
    file = wait_for_file(launcher, 1, standing_in("second"))
    assert float(file.comments["unchanged_for"]) > 1.2
    assert launcher.run_dir().trace(1).names.count("busy") == 50
    assert launcher.run_dir().trace(1).names[0] == "flux"

    (launcher.cwd / "finish").touch()
    job.finish()
    assert ranks_with_files(job.dir) == [0, 2]
    assert hang(job.dir).verdict == "finished"


def test_a_signal_ends_a_standstill_that_was_no_reason_yet(launcher):
    job = Run(launcher, hold_twice(), "flight", stride=2, standstill=0.1)
    wait_for_file(launcher, 1, lambda file: "first" in file.names
                  and float(file.comments["unchanged_for"]) > 2)
    launcher.resume()
    job.job.wait_for_output("again")
    job.settle(0.5, ranks=())
    assert 1 not in ranks_with_files(job.dir)
    job.job.signal_ranks(signal.SIGTERM, [1])
    job.job.wait()
    assert launcher.run_dir().open_file(1).names == ["time_loop", "second"]


def test_ranks_on_standby_do_not_hide_a_writer_that_is_missing(launcher):
    job = ScriptedJob(launcher, *[f"{STEPS} barrier"] * 2, f"{STEPS} pause", **STANDBY)
    job.stand_in("Barrier Barrier -").kill(signal.SIGKILL)
    for path in job.files("*_000000.csv"):
        path.unlink()
    assert sum(job.diagnose().missing.values()) == 1


def test_the_watcher_waits_for_a_left_out_rank_that_outlasts_the_writers(launcher):
    watcher = launcher.start([PAK, "hang", "--watch", "--timeout", 1.5, "--json"])
    steps = "init loop barrier sleep:10 again:50 finalize"
    ScriptedJob(launcher, steps, f"{steps} pause", **{**STANDBY, "standstill": 1})
    watcher.wait()
    assert Diagnosis(watcher.stdout, watcher.returncode).outcome == ("blocked", [1])


def test_faults_that_the_model_mends_create_files_only_once(launcher):
    require_strace()
    launcher.run(["strace", "-ff", "-o", "calls", "-e", "trace=/^unlink",
                  *scenario("signals", "struck_on_ranks", "SIGSEGV", "repairs", 5)], 2,
                 tracing("flight", stride=2))
    calls = "".join(path.read_text() for path in launcher.cwd.glob("calls.*"))
    assert calls.count("--- SIGSEGV") == 2 * 5
    assert len(re.findall(r"unlink.*trace_\w+_000001", calls)) == 1
