"""pak_query, pak_reset, pak_add_time, pak_pause and pak_resume, and pak's own overhead."""

import json
import re
import signal

import pandas
import pytest

from harness import UPDATING_MODES, scenario, tracing, wait_until
from pak_tool import PAK, hang, pak
from tracefiles import Component

from .building import paths, printed_reports

OFF_AND_ON = pytest.mark.parametrize("env", [{}, tracing("live")], ids=["off", "live"])


def summarized(launcher):
    summary = json.loads(pak("summary", "--json", cwd=launcher.cwd).stdout)
    return Component(*summary["timers"]["components"])


def preloaded(*words):
    return [PAK, "run", *scenario("control", *words)]


def test_added_time_is_reported_as_it_was_given(launcher):
    job = launcher.run(scenario("control", "added"), 2, tracing())
    assert re.search(r"\n  kernel +4 +2 +4\.000000 .* 1\.50s +2\.50s\n", job.stdout)
    run = launcher.run_dir()
    for component in run.report().component, summarized(launcher):
        assert paths(component) == {"kernel": 4, "step": 2, "step/kernel": 4}
        top = component.timers["kernel", ]
        assert (top.min, top.max, top.shortest, top.longest) == (4.25, 4.5, 0.25, 4)
        assert (top.threads, top.thread_min, top.thread_max) == (2, 0.25, 4)
    assert run.trace().names == ["step"] * 3
    steps = pandas.read_csv(run.path / "timer_stats_unnamed.csv", comment="#")
    assert steps.query("timer == 'kernel'")[["calls", "inclusive"]].values.tolist() == [
        [3, 4.25], [1, 4]]


def test_path_that_was_made_without_a_start_is_traced(launcher):
    launcher.run(scenario("control", "added_then_started"), env=tracing())
    assert launcher.run_dir().trace().names == ["output"]


@OFF_AND_ON
def test_a_query_counts_a_running_call_and_a_recursion_once(launcher, env):
    assert launcher.run(scenario("control", "queried"), env=env).messages == []


def test_misuse_is_refused_and_makes_no_timer(launcher):
    job = launcher.run(scenario("control", "misused"), env=tracing())
    component = launcher.run_dir().report().component
    assert (list(component.timers), component.refused) == ([("ages",)], 4)
    assert component.paused is None and "paused" not in launcher.run_dir().trace().comments
    assert "pak_query without a result" in job.messages[0]


def test_a_reset_restarts_the_report_but_not_the_files(launcher):
    job = launcher.run(preloaded("reset"), 2)
    assert re.search(r"note: on 2 ranks the timers count since pak_reset, at most \d", job.stdout)
    since, whole = launcher.run_dir().report().component, summarized(launcher)
    assert paths(since) == {"run": 2, "run/step": 4, "[MPI]": 2, "[MPI]/MPI_Barrier": 2}
    assert {path: calls for path, calls in paths(whole).items() if "run" in path} == {
        "run": 2, "run/setup": 2, "run/step": 8}
    assert paths(whole)["[MPI]/MPI_Barrier"] == 4
    assert (since.reset["ranks"], whole.reset) == (2, None)
    assert 0.05 <= since.reset["max"] < since.elapsed

    step, run = since.timers["run", "step"], since.timers["run", ]
    assert 0.005 <= step.shortest < step.longest < step.max
    assert run.longest == pytest.approx(run.max, abs=1e-8)
    assert whole.timers["run", ].mean >= run.mean + 0.05
    assert whole.timers["run", "step"].longest == 100
    report = launcher.run_dir().path / "timer_report.json"
    assert "counted only since pak_reset" in pak("diff", report, report).stdout


def test_a_pause_stops_the_timers_and_nothing_else(launcher, mode):
    job = launcher.run(preloaded("paused"), 2, tracing(mode))
    assert job.messages == []
    run = launcher.run_dir()
    for component in run.report().component, summarized(launcher):
        assert {path: calls for path, calls in paths(component).items() if "run" in path} == {
            "run": 2, "run/step": 4, "run/into": 2, "run/out_of": 2, "run/out_of/step": 2}
        assert component.paused["ranks"] == 2 and component.paused["max"] >= 0.2
        assert paths(component)["[MPI]/MPI_Barrier"] == 2
    for output in job.stdout, pak("summary", run.path).stdout:
        assert "note: on 2 ranks the timers were paused for at most" in output
    assert "paused the timers" in pak("diff", run.path, run.path).stdout

    trace = run.trace(0)
    assert int(trace.comments["dropped"]) == 0 and trace.names.count("step") == 4
    (whole,) = (row for row in trace.rows if row.name == "run")
    timer = trace.entries("timer")[0]
    assert float(timer["inclusive"]) + float(trace.comments["paused"]) == pytest.approx(
        float(whole.duration), rel=1e-3)
    assert float(timer["mpi"]) == 0
    regions = sorted((row for row in trace.rows if row.type == "REGION"), key=lambda row: row.id)
    assert [row.tstart for row in regions] == sorted(row.tstart for row in regions)
    assert max(row.tend for row in regions) == whole.tend


def diagnose_deadlock(launcher, waits_in, is_paused, mode):
    words = ("deadlock", waits_in, int(is_paused))
    directory = launcher.cwd / f"trace{int(is_paused)}"
    job = launcher.start(preloaded(*words) if waits_in == "mpi" else scenario("control", *words),
                         2, tracing(mode, interval=0.02, dir=directory))

    def stands_still(rank):
        if not list(directory.glob(f"latest/open_[as]*_{rank:06d}.csv")):
            return False
        file = launcher.run_dir(directory / "latest").running_open_file(rank)
        return len(file.rows) == 3 and float(file.comments["unchanged_for"]) >= 0.3
    wait_until(lambda: stands_still(0) and stands_still(1))
    job.signal_ranks(signal.SIGKILL)
    job.wait()
    totals = launcher.run_dir(directory / "latest").open_file().comments
    assert float(totals["paused"]) >= 0.3 if is_paused else "paused" not in totals
    return hang(directory, after=0.1)


@pytest.mark.parametrize("mode", UPDATING_MODES)
@pytest.mark.parametrize("waits_in", ["get", "mpi"])
def test_a_pause_hides_no_deadlock(launcher, waits_in, mode):
    plain, paused = (diagnose_deadlock(launcher, waits_in, each, mode) for each in (False, True))
    assert paused.outcome == plain.outcome == ("deadlock", [0, 1])
    assert paused.stacks == plain.stacks
    assert paused.stacks[0][:2] == [("REGION", "run"), ("REGION", "couple")]


@OFF_AND_ON
def test_one_thread_may_control_the_timers_while_others_run_them(launcher, env):
    assert launcher.run(scenario("control", "controlled_meanwhile"), env=env).messages == []


@pytest.mark.parametrize("env, calls", [({}, 10**6), (tracing(), 10**6),
                                        (tracing(level="off"), 10**6), (tracing("instant"), 2000)],
                         ids=["off", "traced", "filtered", "instant"])
def test_the_overhead_is_that_of_the_calls(launcher, env, calls):
    job = launcher.run(scenario("control", "only_overhead", calls), env=env)
    (report,) = printed_reports(job)
    estimate = report.overhead["mean"]
    assert float(job.stdout.split()[0]) / 4 < estimate < 3 * report.elapsed
    if env:
        assert summarized(launcher).overhead["mean"] == pytest.approx(estimate, rel=1e-3)
        assert "pak's own overhead: about" in pak("summary", cwd=launcher.cwd).stdout


def test_ranks_may_differ_in_asking_for_threads(launcher):
    (report,) = printed_reports(launcher.run(scenario("control", "threads_on_first_rank"), 3))
    assert [each["rank"] for each in report.threads] == [0]
    assert paths(report) == {"step": 3}
