"""Threads and forked children."""

import pytest

from harness import STREAMING_MODES, scenario, tracing


def ids_by_thread(trace):
    ids = {}
    for row in trace.rows:
        ids.setdefault(row.thread, []).append(row.id)
    return ids


def test_64_threads_on_one_timer(launcher, mode):
    job = launcher.run(scenario("threads", "one_timer", 64, 100), 2, tracing(mode))
    run = launcher.run_dir()
    assert run.report().component.calls == {("shared",): 2 * 64 * 100}
    assert list(ids_by_thread(run.trace(1)).values()) == [list(range(100))] * 64
    assert run.trace(1).timer_calls() == {("shared",): 64 * 100}
    assert job.stderr == ""


def test_a_recording_thread_takes_about_a_megabyte_of_virtual_memory(launcher, mode):
    job = launcher.run(scenario("threads", "address_space", 12), env=tracing(mode))
    assert 0 < int(job.stdout.split()[0]) < 12 * 1024


def test_counts_are_exact_under_contention(launcher):
    launcher.run(scenario("threads", "one_timer", 64, 50000), env=tracing(capacity=10))
    component = launcher.run_dir().report().component
    assert component.calls == {("shared",): 64 * 50000}
    assert component.dropped == 64 * (50000 - 10)


def test_flush_and_report_while_threads_record(launcher, mode):
    launcher.run(scenario("threads", "flushed_meanwhile", 4, 10000), env=tracing(mode, capacity=64))
    run = launcher.run_dir()
    trace = run.trace()
    assert len(trace.rows) + int(trace.comments["dropped"]) == 40000
    assert mode not in STREAMING_MODES or len(trace.rows) == 40000
    assert all(ids == sorted(ids) for ids in ids_by_thread(trace).values())
    assert {(row.component, row.name, row.depth) for row in trace.rows} == {("atm", "shared", 0)}
    assert run.report().component.calls == {("shared",): 40000}


def test_only_the_starting_thread_stops(launcher, mode):
    job = launcher.run(scenario("threads", "stopped_by_another"), env=tracing(mode))
    run = launcher.run_dir()
    assert [(row.thread, row.name) for row in run.trace().rows] == [(0, "event"), (0, "timer")]
    assert [(row.thread, row.name, row.depth) for row in run.open_file().rows] == [
        (1, "abandoned", 0)]
    assert len(job.messages) == 2


@pytest.mark.parametrize("child_deletes", [0, 1])
def test_forked_child_writes_nothing(launcher, mode, child_deletes):
    job = launcher.start(scenario("threads", "forked", child_deletes), env=tracing(mode))
    job.wait_for_output("paused")
    run = launcher.run_dir()
    assert run.files() == ["open_unnamed_000000.csv", "trace_metadata.json",
                           "trace_unnamed_000000.csv"]
    assert "state" not in run.trace().comments
    assert run.metadata()["complete"] is False
    launcher.resume()
    assert (job.wait().returncode, job.stdout, job.stderr) == (0, "paused\n", "")
    assert run.trace().names == ["before"] * 3 + ["spanning"]
