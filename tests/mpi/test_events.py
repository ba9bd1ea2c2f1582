"""Events: their rows, the ring, and what is counted when rows are lost."""

import re

import pytest

from harness import STREAMING_MODES, scenario, tracing


def trace_of(launcher, mode, *words, **values):
    job = launcher.run(scenario("events", *words), env=tracing(mode, **values))
    return job, launcher.run_dir().trace()


def test_rows_under_yac_names(launcher, mode):
    job, trace = trace_of(launcher, mode, "yac_names")
    assert [(row.thread, row.id, row.component, row.type, row.name, row.grid, row.put_idx,
             row.datetime, row.action, row.depth) for row in trace.rows] == [
        (0, 0, "atm", "ENDDEF", "enddef", "", None, "", None, 0),
        (0, 2, "ice", "PUT", "sst", "r2b4", 3, "2000-02-30T06:00:00", 5, 1),
        (0, 1, "atm", "REGION", "step", "", None, "", None, 0),
        (0, 3, "atm", "GET", "wind", "r2b5", None, "", None, 0)]
    _, put, step, _ = trace.rows
    assert 0 <= step.tstart <= put.tstart <= put.tend <= step.tend
    assert job.stderr == ""


def test_events_stop_in_any_order(launcher, mode):
    _, trace = trace_of(launcher, mode, "stopped_in_any_order")
    assert [(row.name, row.id, row.depth) for row in trace.rows] == [
        ("b", 1, 1), ("a", 0, 0), ("d", 3, 1), ("c", 2, 2)]
    assert trace.comments["progress"] == "8"


def test_field_totals_count_transfers_whatever_was_dropped(launcher, mode):
    _, trace = trace_of(launcher, mode, "actions", 2, 4, 5, -1, 0, 1, 8, capacity=2)
    (field,) = trace.entries("field").values()
    assert float(field.pop("seconds")) >= float(field.pop("longest")) > 0
    assert field == {"type": "PUT", "name": "sst", "component": "", "grid": "grid", "put_idx": "1",
                     "calls": "7", "transfers": "4", "date": "2000-01-04"}


def test_zero_is_an_action_and_negative_is_none(launcher, mode):
    _, trace = trace_of(launcher, mode, "actions", 0, -1, -7, 8)
    assert [row.action for row in trace.rows] == [0, None, None, 8]


def test_action_given_at_the_stop_decides_the_row_and_the_totals(launcher, mode):
    _, trace = trace_of(launcher, mode, "actions_at_stop", -1, 2, 0, 4, 2, 0, 1, -1, -1, 8)
    assert [row.action for row in trace.rows] == [2, 4, 0, 1, 8]
    (field,) = trace.entries("field").values()
    assert (field["calls"], field["transfers"], field["date"]) == ("5", "2", "2000-01-02")


def test_stale_handle_after_its_slot_was_reused(launcher, mode):
    job, trace = trace_of(launcher, mode, "stale_handle", 100)
    assert trace.names == ["first"] + ["later"] * 100
    _, count = job.messages
    assert "102" in count


def test_stale_handle_throughout_the_documented_window(launcher):
    job, _ = trace_of(launcher, "at_finalize", "stale_handle", 524287)
    assert "524289" in job.messages[-1]


def test_bad_arguments_are_refused_and_counted(launcher, mode):
    job, trace = trace_of(launcher, mode, "bad_arguments")
    assert trace.names == ["good"]
    assert trace.comments["refused"] == "8"
    assert len(job.messages) == 2


def test_flushing_repeats_no_row(launcher, mode):
    _, trace = trace_of(launcher, mode, "flushed_repeatedly", capacity=5)
    assert trace.names == [f"round{i // 4}" for i in range(12)]
    assert (trace.comments["dropped"], trace.comments["rows"]) == ("0", "12")


@pytest.mark.parametrize("events, argument, variable, kept", [
    (10, 10, "", 10),
    (11, 10, "", 10),
    (100, 1, "", 1),
    (100, 10, 7, 7),
    (100, 10, 64, 64),
    (5000, 0, "", 4096),
    (5000, -3, "", 4096),
])
def test_ring_keeps_the_newest_and_counts_the_rest(launcher, events, argument, variable, kept):
    job, trace = trace_of(launcher, "at_finalize", "counted", events, argument, capacity=variable)
    assert [row.id for row in trace.rows] == list(range(events - kept, events))
    assert int(trace.comments["dropped"]) == events - kept
    assert trace.timer_calls() == {("step",): events}
    component = launcher.run_dir().report().component
    assert (component.dropped, component.calls) == (events - kept, {("step",): events})
    assert events == kept or "dropped" in job.stdout


@pytest.mark.parametrize("mode", STREAMING_MODES)
def test_streaming_keeps_every_row(launcher, mode):
    _, trace = trace_of(launcher, mode, "counted", 1000, 8)
    assert [row.id for row in trace.rows] == list(range(1000))
    assert trace.comments["dropped"] == "0"


def test_past_max_bytes_the_first_and_the_newest_rows_are_kept(launcher, mode):
    _, trace = trace_of(launcher, mode, "counted", 1000, 0, max_bytes="8K")
    assert 8192 - 200 < trace.data.index(b"# truncated=max_bytes\n") <= 8192
    newest = int(trace.comments["newest_rows"])
    assert newest > 40
    assert [row.id for row in trace.rows] == [*range(len(trace.rows) - newest),
                                              *range(1000 - newest, 1000)]
    assert len(trace.rows) + int(trace.comments["dropped"]) == 1000
    assert trace.timer_calls() == {("step",): 1000}
    assert trace.comments["state"] == "finished"


def test_max_bytes_below_the_header(launcher, mode):
    _, trace = trace_of(launcher, mode, "counted", 10, 0, max_bytes=1)
    assert (trace.rows, trace.comments["dropped"]) == ([], "10")


def test_max_bytes_0_is_no_limit(launcher, mode):
    _, trace = trace_of(launcher, mode, "counted", 1000, 0, max_bytes=0)
    assert len(trace.rows) == 1000
    assert "truncated" not in trace.comments


def test_flush_time_is_recorded_on_request(launcher, mode):
    _, trace = trace_of(launcher, mode, "counted", 1000, 0)
    assert "flush_time" not in trace.comments
    assert "flush_time" not in launcher.run_dir().metadata()

    _, trace = trace_of(launcher, mode, "counted", 1000, 0, flush_time="on")
    assert re.fullmatch(r"\d+\.\d+", trace.comments["flush_time"])
    assert 0 < float(trace.comments["flush_time"]) < float(trace.comments["totals_updated"]) + 1
    assert launcher.run_dir().metadata()["flush_time"] > 0
