"""A steps file at its limit merges steps, and so covers a run of any length."""

import json
import signal

import pandas
import pytest

from harness import scenario, tracing, wait_until
from pak_tool import pak

FLUX = 'flux, "net"'
LIMIT = 20_000
WRITING_BEHIND = ["live", "flight"]


@pytest.fixture(params=["at_finalize", "instant", *WRITING_BEHIND])
def mode(request):
    return request.param


def long_run(count):
    return scenario("model", "long_run", count)


def steps_file(launcher):
    return launcher.run_dir().path / "timer_stats_unnamed.csv"


def read_steps(launcher):
    return pandas.read_csv(steps_file(launcher), comment="#")


def check_steps(table, count):
    """Each row has just the calls of its steps, and the rows leave out none up to `count`."""
    ends = table[table.timer.isna()]
    firsts = [1] + [step + 1 for step in ends.step[:-1]]
    assert (list(ends.first_step), ends.step.iloc[-1]) == (firsts, count)
    assert list(ends.step_count) == list(ends.step - ends.first_step + 1)
    assert list(ends.datetime) == [f"day{step}" for step in ends.step]
    assert list(ends.tstart[1:]) == list(ends.tend[:-1])
    assert list(ends.inclusive) == pytest.approx(list(ends.tend - ends.tstart), abs=1e-9)
    assert all(ends.inclusive / ends.step_count <= ends.longest_step + 1e-12)
    spans = [range(first, last + 1) for first, last in zip(firsts, ends.step)]
    for timer, calls_in in ((FLUX, lambda step: step % 4), ("output", lambda step: step % 50 == 0),
                            ("dynamics", lambda step: 1)):
        rows = table[table.timer == timer]
        calls = {span[-1]: sum(map(calls_in, span)) for span in spans}
        assert dict(zip(rows.step, rows.calls)) == {step: n for step, n in calls.items() if n}


def test_merged_steps_add_up_to_the_report(launcher, mode):
    launcher.run(long_run(3001), 1, tracing(mode, max_bytes=LIMIT))
    run, table = launcher.run_dir(), read_steps(launcher)
    check_steps(table, 3001)
    assert steps_file(launcher).stat().st_size <= LIMIT and run.files("*.tmp") == []
    timers = run.report().component.flat
    assert len(timers) == 3
    for timer in timers:
        rows = table[table.timer == timer["name"]]
        assert rows.calls.sum() == timer["calls"]
        assert [rows.inclusive.sum(), rows.exclusive.sum()] == pytest.approx(
            [timer["mean"], timer["exclusive_mean"]], rel=0.05, abs=1e-5)
    summary = json.loads(pak("summary", "--json", run.path).stdout)
    assert summary["timers"]["components"][0]["steps"]["count"] == 3001
    component, = json.loads(pak("steps", "--json", "--metric", "calls", run.path).stdout)[
        "components"]
    assert (component["merged"], component["missing_steps"]) == (True, 0)
    assert {step["timers"]["dynamics"] for step in component["steps"]} == {1}


def test_merged_rows_are_alike_and_single_steps_follow(launcher):
    launcher.run(long_run(3001), 1, tracing("instant", max_bytes=LIMIT))
    table = read_steps(launcher)
    counts = list(table[table.timer.isna()].step_count)
    alike = counts.count(counts[0])
    assert alike >= 12 and counts[:alike] == [counts[0]] * alike
    assert counts[alike] < counts[0] and set(counts[alike + 1:]) <= {1}


@pytest.mark.parametrize("limit", [0, "1M"])
def test_a_file_within_its_limit_has_single_steps_and_no_further_column(launcher, mode, limit):
    launcher.run(long_run(500), 1, tracing(mode, max_bytes=limit))
    table = read_steps(launcher)
    assert list(table[table.timer.isna()].step) == list(range(1, 501))
    assert table.columns[-1] == "exclusive" and "# merged" not in steps_file(launcher).read_text()


def test_a_tiny_limit_still_leaves_room_for_a_few_rows(launcher, mode):
    launcher.run(long_run(500), 1, tracing(mode, max_bytes=1))
    table = read_steps(launcher)
    check_steps(table, 500)
    assert table.timer.isna().sum() >= 3 and steps_file(launcher).stat().st_size < 6000


def test_the_last_step_survives_a_kill(launcher, mode):
    job = launcher.start(long_run(3001), 1,
                         {**tracing(mode, max_bytes=LIMIT, interval=0.1), "PAUSE": "1"})
    job.wait_for_output("paused")
    if mode in WRITING_BEHIND:
        wait_until(lambda: "\n3001," in steps_file(launcher).read_text())
    job.signal_ranks(signal.SIGKILL)
    job.kill()
    check_steps(read_steps(launcher), 3001)


@pytest.mark.parametrize("mode", WRITING_BEHIND)
def test_quick_steps_wait_until_a_signal_saves_them(launcher, mode):
    job = launcher.start(long_run(3001), 1,
                         {**tracing(mode, max_bytes=LIMIT, interval=600), "PAUSE": "1"})
    job.wait_for_output("paused")
    assert read_steps(launcher).step.max() < 200
    job.signal_ranks(signal.SIGTERM)
    job.wait()
    check_steps(read_steps(launcher), 3001)


def test_a_kill_amid_merging_leaves_no_false_row(launcher, mode):
    job = launcher.start(long_run(10**9), 1, tracing(mode, max_bytes=1, interval=0.01))
    job.wait_for_output("past 1000")
    job.signal_ranks(signal.SIGKILL)
    job.kill()
    result = pak("steps", "--json", "--metric", "calls", steps_file(launcher))
    component, = json.loads(result.stdout)["components"]
    last = component["steps"][-1]["step"]
    assert component["missing_steps"] == 0 and (last >= 1000 or mode in WRITING_BEHIND)
    text = steps_file(launcher).read_text()
    steps_file(launcher).write_text(text[:text.rindex("\n") + 1])
    table = read_steps(launcher)
    check_steps(table[table.step <= last], last)
