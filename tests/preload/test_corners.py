"""Calls that MPI refuses, requests that fail, and handles that are freed while in use."""

import pytest

from .support import (Call, assert_every_send_is_received, is_open_mpi, named, program,
                      run_quietly, traced, traffic)


def run(launcher, *words, **keywords):
    return run_quietly(launcher, traced("corners", *words), **keywords)[1]


@pytest.mark.parametrize("sequel, seqs", [("retried", [None, 9]), ("dropped", [None])])
def test_refused_collective_takes_no_place_in_the_sequence(launcher, sequel, seqs):
    traces = run(launcher, "refused_collective", sequel)
    assert [row.seq for row in named(traces[0], "MPI_Bcast")] == seqs
    first, second = ([(entry["collectives"], entry["recent"])
                      for entry in trace.entries("comm").values()] for trace in traces.values())
    assert first == second


def test_refused_receive_keeps_its_matched_message(launcher):
    assert_every_send_is_received(run(launcher, "refused_matched_receive"))


@pytest.mark.parametrize("function", ["MPI_Wait", "MPI_Waitany", "MPI_Waitall", "MPI_Waitsome"])
def test_failed_persistent_request_is_no_message(launcher, function):
    words = ("persistent_request_fails", function)
    plain = launcher.run([program("corners"), *words], ranks=2)
    job, traces = run_quietly(launcher, traced("corners", *words))
    assert job.stdout == plain.stdout
    assert [row.role for row in traces[0].rows if row.type == "MESSAGE"] == [None]
    assert traffic(traces[0]) == {1: (1, 0, 0, 0)}  # The empty message went out, and none came in.


def test_invalid_group_raises_no_error_of_ours(launcher):
    plain = launcher.run([program("corners"), "invalid_group"], ranks=2)
    assert run_quietly(launcher, traced("corners", "invalid_group"))[0].stdout == plain.stdout


@pytest.mark.parametrize("first", ["world", "self", "copy"])
def test_error_handler_of_the_model_is_called_as_often_as_without_pak(launcher, first):
    words = ("errors_are_counted", first)
    plain, job = (launcher.run(command, ranks=2, status=None)
                  for command in ([program("corners"), *words], traced("corners", *words)))
    assert plain.stdout.count("handled 1") >= 5
    assert (job.stdout, job.returncode == 0) == (plain.stdout, plain.returncode == 0)


def test_error_stays_with_its_call_when_calls_nest(launcher):
    plain = launcher.run([program("corners"), "errors_around_nested_calls"], ranks=2)
    assert plain.stdout.count("handled 1") == 2 and plain.stdout.count("failed 0, handled 0") == 3
    job, _ = run_quietly(launcher, traced("corners", "errors_around_nested_calls"))
    assert job.stdout == plain.stdout


def test_datatype_handle_is_reused_with_another_size(launcher):
    traces = run(launcher, "datatype_handle_reused")
    assert [row.bytes for row in named(traces[0], "MPI_Send")] == [4, 8, 12]


@pytest.mark.parametrize("also", ["nothing", "communicator"])
def test_other_thread_frees_the_datatype_during_the_call(launcher, also):
    traces = run(launcher, "freed_during_the_call", also, env={"MALLOC_PERTURB_": "165"})
    assert [Call(row.name, row.role, row.peer, row.tag, row.bytes)
            for row in named(traces[0], "MPI_Sendrecv")] == [
        Call("MPI_Sendrecv", "send", 1, 2, None), Call("MPI_Sendrecv", "irecv", 1, 2, 8)]


def test_communicator_of_a_session_is_passed_over(launcher):
    if is_open_mpi():
        pytest.skip("needs MPI 4")
    trace = run(launcher, "session_beside_world")[0]
    assert [(row.comm, row.seq) for row in named(trace, "MPI_Barrier")] == [
        (None, None), (None, None), (0, 0)]
