"""The MPI calls that the program's callbacks make within another call are traced too."""

import pytest

from pak_tool import hang
from .support import (assert_every_send_is_received, assert_totals_match_rows, in_order, named,
                      program, run_quietly, traced)


def nesting(trace):
    return [(row.name.removeprefix("MPI_"), row.depth) for row in in_order(trace)]


def test_attribute_callbacks_make_and_free_a_communicator(launcher):
    for trace in run_quietly(launcher, traced("callbacks", "private_communicator"))[1].values():
        assert nesting(trace)[2:-1] == [("Comm_dup", 0), ("Comm_dup", 1), ("Barrier", 0),
                                        ("Comm_free", 0), ("Comm_free", 1)]
        inner = named(trace, "MPI_Barrier")[0].comm
        assert [entry["freed"] for entry in trace.entries("comm").values()
                if int(entry["id"]) == inner] == ["1"]
        assert len(trace.entries("module")) == 1
        assert_totals_match_rows(trace)


@pytest.mark.parametrize("options", [(), ("--sync",)], ids=" ".join)
def test_callback_communicates_within_finalize(launcher, options):
    launcher.run(traced("callbacks", "last_words", options=options), ranks=2, timeout=30)
    traces = launcher.run_dir().traces()
    assert nesting(traces[0])[2:] == [("Finalize", 0), ("Wait", 1), ("Send", 1)]
    assert_every_send_is_received(traces)


def test_callback_fails_within_finalize(launcher):
    plain = launcher.run([program("callbacks"), "failing_last_words"], status=None)
    launcher.run(traced("callbacks", "failing_last_words"), status=plain.returncode)
    assert launcher.run_dir().trace(0).names == ["MPI_Init", "MPI_Finalize"]


def test_error_handler_aborts(launcher):
    launcher.run(traced("callbacks", "handler_aborts"), ranks=2, status=9)
    assert launcher.run_dir().open_file(1).names == ["MPI_Send", "MPI_Abort"]
    assert hang(launcher.cwd / "pak_trace").outcome == ("crashed", [1])


def test_generalized_request_waits_within_a_wait(launcher):
    _, traces = run_quietly(launcher, traced("callbacks", "generalized_request"))
    assert [row.depth for row in named(traces[0], "MPI_Waitall")] == [0, 1]
    assert_every_send_is_received(traces)
