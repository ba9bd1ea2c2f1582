"""The threads, extremes, pauses and overhead in `pak summary`'s report, from generated files."""

import json

import pytest

from pak_tool import pak
from synthetic import Run
from tracefiles import Component


def timer(name, thread, seconds, parent=None, calls=1, **parts):
    return dict(name=name, parent=parent, thread=thread, calls=calls, inclusive=float(seconds),
                exclusive=float(seconds), running=0, **parts)


def team(*seconds):
    """Each thread's time in step > columns."""
    timers = []
    for thread, own in enumerate(seconds):
        timers += [timer("step", thread, 0, calls=0) if thread else timer("step", 0, 10),
                   timer("columns", thread, own, 2 * thread, shortest=own / 4, longest=own / 2)]
    return timers


@pytest.fixture
def run(tmp_path):
    run = Run(tmp_path / "run", {"model": 2})
    for rank in run.ranks:
        rank.event("REGION", "step", 10)
    return run


def report(run, *words):
    summary = json.loads(pak("summary", "--json", run.write(), *words).stdout)
    return Component(*summary["timers"]["components"])


def test_the_spread_is_over_the_threads_of_all_ranks(run):
    run.ranks[0].totals["timer"] = team(2, 4, 6)
    run.ranks[1].totals["timer"] = team(8)
    step, columns = report(run).timers.values()
    assert (step.threads, step.thread_min, step.shortest) == (1, 10, None)
    assert (columns.min, columns.max, columns.shortest, columns.longest) == (8, 12, 0.5, 4)
    assert (columns.threads, columns.thread_min, columns.thread_mean, columns.thread_max) == (
        3, 2, 5, 8)


def test_the_flat_view_adds_a_thread_s_paths_before_it_takes_the_spread(run):
    run.ranks[0].totals["timer"] = [*team(1, 2), timer("columns", 0, 4), timer("columns", 2, 3)]
    (columns,) = (row for row in report(run).flat if row["name"] == "columns")
    assert [columns[key] for key in ("mean", "threads", "thread_min", "thread_max")] == [
        10, 3, 2, 5]


def test_files_without_stand_ins_keep_their_workers_at_the_top(run):
    with run.ranks[0].timer("step"):
        run.ranks[0].timed("columns", 1)
        run.ranks[0].timed("columns", 2, thread=1)
    component = report(run, "--threads")
    assert component.calls == {("step",): 1, ("step", "columns"): 1, ("columns",): 1}
    assert (component.overhead, component.paused, component.reset) == (None, None, None)
    assert [len(each["timers"]) for each in component.threads] == [2, 1]
    assert "overhead" not in pak("summary", run.path).stdout


def test_overhead_is_events_times_their_cost(run):
    run.ranks[0].records["costs"] = dict(timer=0.125, event=0.25)
    run.ranks[1].records["costs"] = dict(timer=0.125, event=0.5, writing=0.25)
    run.ranks[1].counts["paused"] = 3.0
    component = report(run)
    assert component.overhead == {"ranks": 2, "mean": 0.5, "max": 0.75}
    assert component.paused == {"ranks": 1, "mean": 3, "max": 3}
    assert "about 0.500000 s a rank (5.00 %), at most 0.750000 s" in pak("summary", run.path).stdout


def test_impossible_extremes_are_left_out(run):
    run.ranks[0].totals["timer"] = [timer("a", 0, 1, shortest=2.0, longest=1.0),
                                    timer("b", 0, 1, longest=1.0)]
    assert [(each.shortest, each.longest) for each in report(run).timers.values()] == [
        (None, None)] * 2
