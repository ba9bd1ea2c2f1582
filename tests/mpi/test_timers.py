"""Timers and the collective report."""

from statistics import mean

import pytest

from harness import scenario, tracing


def report_of(launcher, *words, ranks=1):
    """Runs a scenario, and returns its job and the only component of its report."""
    job = launcher.run(scenario("timers", *words), ranks, tracing())
    return job, launcher.run_dir().report().component


def seconds(value):
    return pytest.approx(float(value), rel=2e-4, abs=2e-6)


def total(trace, name):
    return sum(row.duration for row in trace.rows if row.name == name)


def test_figures_agree_with_the_traces(launcher, mode):
    job = launcher.run(scenario("timers", "nested"), 3, tracing(mode))
    run = launcher.run_dir()
    report, traces = run.report(), run.traces()
    assert (report.format_version, report.scope, report.size, report.ranks) == (
        1, "all_ranks", 3, 3)
    assert report.run_id == run.path.name
    assert report.component.calls == {("outer",): 3, ("outer", "inner"): 9}

    outer = report.component.timers["outer", ]
    inclusive = [total(traces[rank], "outer") for rank in range(3)]
    inner = mean(total(trace, "inner") for trace in traces.values())
    assert (outer.ranks, outer.running) == (3, 0)
    assert outer.min == seconds(min(inclusive))
    assert outer.mean == seconds(mean(inclusive))
    assert outer.max == seconds(max(inclusive))
    assert outer.slowest_rank == inclusive.index(max(inclusive))
    assert outer.exclusive_mean == seconds(mean(inclusive) - inner)
    assert outer.imbalance == pytest.approx(outer.max / outer.mean, rel=1e-3)
    assert report.component.elapsed >= outer.max
    assert job.stderr == ""


def test_timers_work_with_tracing_off(launcher):
    job = launcher.run(scenario("timers", "nested"), 3)
    assert job.stdout.count("outer") == job.stdout.count("inner") == 1
    assert job.stdout.index("outer") < job.stdout.index("inner")
    assert "running" not in job.stdout
    assert job.stderr == ""


def test_a_timer_has_one_path_per_caller(launcher):
    _, component = report_of(launcher, "two_callers")
    assert component.calls == {("caller1",): 1, ("caller1", "shared"): 1,
                               ("caller2",): 1, ("caller2", "shared"): 2}
    assert launcher.run_dir().trace().timer_calls() == component.calls


@pytest.mark.parametrize("ranks, count", [(2, 1), (7, 1), (3, 5000)])
def test_disjoint_timers(launcher, ranks, count):
    job, component = report_of(launcher, "disjoint", count, ranks=ranks)
    found = {path: (timer.calls, timer.ranks, timer.slowest_rank)
             for path, timer in component.timers.items()}
    assert found == {(f"timer{i}",): (i // count + 1, 1, i // count) for i in range(ranks * count)}
    assert f"timer{ranks * count - 1}" in job.stdout


def test_timers_are_matched_by_name_not_index(launcher):
    _, component = report_of(launcher, "reordered", ranks=4)
    assert component.calls == {("timer0",): 4, ("timer1",): 8, ("timer2",): 12}
    assert {timer.ranks for timer in component.timers.values()} == {4}


def test_no_timers(launcher):
    job, component = report_of(launcher, "no_timers", ranks=3)
    assert (component.ranks, component.timers) == (3, {})
    assert job.stderr == ""


def test_timer_on_the_last_rank_only(launcher):
    job, component = report_of(launcher, "last_rank_only", ranks=5)
    lonely = component.timers["lonely", ]
    assert (lonely.calls, lonely.ranks, lonely.slowest_rank) == (2, 1, 4)
    assert lonely.min == lonely.mean == lonely.max
    assert "lonely" in job.stdout


def test_registering_twice_and_never_starting(launcher):
    _, component = report_of(launcher, "registered_twice", ranks=2)
    assert component.calls == {("first",): 4}
    second = component.timers["second", ]
    assert (second.calls, second.ranks, second.slowest_rank, second.imbalance) == (0, 0, None, None)


def test_a_million_stops_without_a_start(launcher):
    job, component = report_of(launcher, "unmatched_stops")
    first, count = job.stderr.splitlines()
    assert "idle" in first
    assert "1000000" in count
    assert component.calls == {("outer",): 1, ("outer", "inner"): 3}


def test_bad_indices(launcher):
    job, component = report_of(launcher, "bad_indices")
    _, count = job.messages
    assert " 6 " in count
    assert component.calls == {("only",): 1}


def test_crossed_timers(launcher):
    job, component = report_of(launcher, "crossed")
    a, b, _ = launcher.run_dir().trace().rows
    assert (a.name, b.name) == ("a", "b")
    assert a.tstart < b.tstart < a.tend < b.tend
    assert component.calls == {("a",): 1, ("a", "b"): 1, ("after",): 1}
    assert component.timers["a", ].max == seconds(a.duration)
    assert component.timers["a", ].exclusive_mean == seconds(b.tstart - a.tstart)
    assert component.timers["a", "b"].max == seconds(b.duration)
    assert component.timers["a", "b"].exclusive_mean == seconds(b.duration)
    assert job.stderr == ""


def test_recursive_timer(launcher):
    _, component = report_of(launcher, "recursive")
    rows = launcher.run_dir().trace().rows
    assert [row.depth for row in rows] == [2, 1, 0]
    assert component.calls == {("solve",) * depth: 1 for depth in (1, 2, 3)}
    for row in rows:
        assert component.timers[("solve",) * (row.depth + 1)].max == seconds(row.duration)
    assert sum(each.exclusive_mean for each in component.timers.values()) == seconds(
        rows[-1].duration)


def test_running_timers_are_marked_and_keep_running(launcher):
    job, component = report_of(launcher, "still_running", ranks=3)
    assert component.timers["total", ].running == 2
    assert component.timers["total", ].min >= 0.0199
    assert component.timers["total", "step"].running == 0
    assert "running" in job.stdout
    assert launcher.run_dir().trace(2).timer_calls() == {("total",): 1, ("total", "step"): 1}


def test_repeated_reports_count_nothing_twice(launcher):
    job, component = report_of(launcher, "repeated_reports", ranks=2)
    assert component.calls == {("step",): 12}
    assert job.stdout.count("step") == 3


def test_only_rank_0_prints_and_only_to_the_given_stream(launcher):
    job = launcher.run(scenario("timers", "report_to_file"), 2)
    assert "step" in (launcher.cwd / "report0").read_text()
    assert (launcher.cwd / "report1").read_text() == ""
    assert job.stdout == ""
