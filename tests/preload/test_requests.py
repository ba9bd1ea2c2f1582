"""Waits, polls, and requests that cross threads."""

from collections import Counter

import pytest

import harness
from .support import (assert_every_send_is_received, assert_totals_match_rows, calls, message,
                      named, program, run_quietly, traced, traffic, wait_for_open_file)

ROLES = {"MPI_Wait": "wait_all", "MPI_Waitall": "wait_all", "MPI_Waitany": "wait_any",
         "MPI_Waitsome": "wait_any", "MPI_Test": "wait_any", "MPI_Testall": "wait_all",
         "MPI_Testany": "wait_any", "MPI_Testsome": "wait_any"}
OFTEN = harness.settings(interval=0.02)


def patterns(open_file):
    """{tag: (peer, awaited_by)} of the pending receives and probes."""
    return {row.tag: (row.peer, row.awaited_by) for row in open_file.rows
            if row.role in ("irecv", "probe")}


def stands_still(open_file):
    return float(open_file.comments["unchanged_for"] or 0) > 0.1


@pytest.mark.parametrize("function", ROLES)
def test_completion_resolves_wildcards_with_and_without_statuses(launcher, function):
    job, traces = run_quietly(launcher, traced("requests", "completion", function))
    receiver = traces[1]
    assert calls(receiver, [function]) == 2 * [message("MPI_Irecv", "irecv", 0, tag)
                                               for tag in (1, 2, 3)]
    assert all(row.completed >= row.tend for row in named(receiver, "MPI_Irecv"))
    rows = named(receiver, function)
    assert 2 <= len(rows) <= 6
    assert {row.role for row in rows} == {ROLES[function]}
    assert sum(row.polls or 1 for row in rows) == receiver.mpi_totals()[function] == int(job.stdout)


@pytest.mark.parametrize("function, options", [
    *((function, ()) for function in ROLES), ("MPI_Waitall", ("--mode", "instant"))])
def test_wait_shows_only_what_it_still_waits_for(launcher, function, options):
    job = launcher.start(traced("requests", "partly_complete", function, options=options),
                         ranks=2, env=OFTEN)
    job.wait_for_output("paused")
    if function in ("MPI_Wait", "MPI_Test"):
        expected = {7: (0, None), 1: (0, 0), 2: (0, None), 3: ("any", None)}
    else:
        expected = {7: (0, None), 1: (0, 0), 3: ("any", 0)}
    waiting = wait_for_open_file(launcher, 1, lambda file: patterns(file) == expected and
                                 stands_still(file))
    assert (waiting.rows[0].name, waiting.rows[0].role) == (function, ROLES[function])
    assert len(waiting.rows) == 1 + len(expected)

    launcher.resume()
    assert job.wait().returncode == 0
    traces = launcher.run_dir().traces()
    assert_every_send_is_received(traces)
    assert len(named(traces[1], function)) <= 4
    made = int(job.stdout.replace("paused", "")) + (function == "MPI_Wait")
    assert traces[1].mpi_totals()[function] == made


def test_loop_of_probes_is_one_event_and_no_progress(launcher):
    job = launcher.start(traced("requests", "probe_loop"), ranks=2, env=OFTEN)
    first = wait_for_open_file(launcher, 1, lambda file: len(file.rows) == 3)
    assert [(row.type, row.name) for row in first.rows] == [
        ("MPI", "MPI_Iprobe"), ("MESSAGE", "MPI_Iprobe"), ("MESSAGE", "MPI_Iprobe")]
    assert patterns(first) == {1: (0, 0), 2: ("any", 0)}
    later = wait_for_open_file(launcher, 1, lambda file: file.rows[0].polls > first.rows[0].polls)
    assert later.rows[0].id == first.rows[0].id
    assert later.rows[0].last_poll > first.rows[0].last_poll
    assert later.comments["progress"] == first.comments["progress"]

    launcher.resume()
    assert job.wait().returncode == 0
    trace = launcher.run_dir().trace(1)
    assert trace.names == ["MPI_Init", "MPI_Iprobe", "MPI_Recv", "MPI_Finalize"]
    assert trace.rows[1].polls == trace.mpi_totals()["MPI_Iprobe"] > later.rows[0].polls


def test_another_call_ends_a_loop_of_polls(launcher):
    _, traces = run_quietly(launcher, traced("requests", "abandoned_polls"), ranks=1)
    _, loop, barrier, _ = traces[0].rows
    assert (loop.name, loop.polls, barrier.name, barrier.depth) == (
        "MPI_Iprobe", 100, "MPI_Barrier", 0)
    assert loop.tend == loop.last_poll <= barrier.tstart


def test_more_pending_requests_than_are_tracked(launcher):
    launcher.run(traced("requests", "too_many_pending"), ranks=2)
    receiver = launcher.run_dir().trace(1)
    assert receiver.mpi_totals()["MPI_Irecv"] == len(named(receiver, "MPI_Irecv")) == 5001
    assert [row.role for row in named(receiver, "MPI_Waitall")] == ["wait_unknown"]
    assert sum(row.completed is not None for row in receiver.rows) == 4096 + 1
    assert calls(receiver)[-2] == message("MPI_Irecv", "irecv", 0, 2)


def test_thread_multiple(launcher, mode):
    _, traces = run_quietly(launcher, traced("requests", "threads", options=("--mode", mode)))
    assert_every_send_is_received(traces)
    for rank, trace in traces.items():
        assert trace.mpi_totals() == {
            "MPI_Init_thread": 1, "MPI_Irecv": 303, "MPI_Isend": 300, "MPI_Waitall": 300,
            "MPI_Send": 3, "MPI_Wait": 3, "MPI_Finalize": 1}
        assert_totals_match_rows(trace)
        assert traffic(trace) == {1 - rank: (303, 1212, 303, 1212)}
        assert Counter(row.thread for row in named(trace, "MPI_Isend")) == {1: 100, 2: 100, 3: 100}
        thread_of = {row.tag: row.thread for row in named(trace, "MPI_Send")}
        assert {row.tag: (row.thread, row.awaited_by) for row in named(trace, "MPI_Irecv")
                if row.tag >= 100} == {tag: (0, thread) for tag, thread in thread_of.items()}


def test_request_outlives_the_thread_that_started_it(launcher):
    _, traces = run_quietly(launcher, traced("requests", "outlives_its_thread"))
    assert_every_send_is_received(traces)
    assert [(row.thread, row.awaited_by) for row in named(traces[1], "MPI_Irecv")] == [(1, 0)]


def test_polls_of_several_requests_in_turn_are_one_wait(launcher):
    job = launcher.start(traced("requests", "polls_in_turn"), ranks=2, env=OFTEN)
    waiting = wait_for_open_file(launcher, 1, lambda file: stands_still(file) and
                                 patterns(file) == {1: (0, 0), 3: (0, 0)})
    assert (waiting.rows[0].name, waiting.rows[0].role) == ("MPI_Test", "wait_any")
    launcher.resume()
    assert job.wait().returncode == 0
    assert_every_send_is_received(launcher.run_dir().traces())


@pytest.mark.parametrize("place", ["first", "last"])
def test_waitall_in_which_one_request_fails(launcher, place):
    plain = launcher.run([program("requests"), "one_fails", place], ranks=2)
    job, traces = run_quietly(launcher, traced("requests", "one_fails", place))
    assert job.stdout == plain.stdout
    good, failed = named(traces[1], "MPI_Irecv")
    assert (good.role, good.peer, good.tag, good.bytes) == ("irecv", 0, 1, 4)
    assert failed.role is None
