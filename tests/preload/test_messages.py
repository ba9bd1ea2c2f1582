"""Point-to-point calls: their exact rows and totals."""

import pytest

import harness
from random_mpi.programs import apps
from .support import (Call, assert_every_send_is_received, assert_totals_match_rows, calls, message,
                      named, program, run_quietly, traced, traffic)

SEND_MODES = {1: "send", 2: "ssend", 3: "bsend", 4: "rsend"}
BOOKKEEPING = ("MPI_Barrier", "MPI_Request_free", "MPI_Cancel", "MPI_Comm_split", "MPI_Comm_free")


def run(launcher, scenario, *options):
    job, traces = run_quietly(launcher, traced("messages", scenario, options=options))
    assert_every_send_is_received(traces)
    return job, traces[0], traces[1]


def test_blocking_sends_and_receives(launcher, mode):
    _, sender, receiver = run(launcher, "blocking", "--mode", mode)
    assert sender.names == ["MPI_Init", "MPI_Barrier", "MPI_Send", "MPI_Ssend", "MPI_Bsend",
                            "MPI_Rsend", "MPI_Finalize"]
    assert calls(sender, BOOKKEEPING) == [message(f"MPI_{name.title()}", "send", 1, tag)
                                          for tag, name in SEND_MODES.items()]
    assert calls(receiver, BOOKKEEPING) == [
        message("MPI_Irecv", "irecv", 0, 4),
        *(message("MPI_Recv", "recv", 0, tag) for tag in (1, 2, 3)),
        Call("MPI_Wait", "wait_all")]
    assert {(row.type, row.depth, row.component) for row in sender.rows} == {("MPI", 0, "messages")}
    assert {(row.comm, row.seq) for row in receiver.rows if row.tag} == {(0, None)}
    assert (traffic(sender), traffic(receiver)) == ({1: (4, 40, 0, 0)}, {0: (0, 0, 4, 40)})
    assert receiver.mpi_totals("bytes")["MPI_Recv"] == 24
    for trace in (sender, receiver):
        assert trace.header["mode"] == mode
        assert_totals_match_rows(trace)


def test_call_sites_lie_in_the_program(launcher):
    _, sender, _ = run(launcher, "blocking")
    (module,) = sender.entries("module").values()
    assert module["path"] == str(program("messages"))
    sites = {row.site for row in sender.rows}
    assert len(sites) == len(sender.rows)
    assert all(int(module["begin"], 0) <= site < int(module["end"], 0) for site in sites)


def test_nonblocking_sends(launcher):
    _, sender, _ = run(launcher, "nonblocking")
    assert calls(sender, BOOKKEEPING) == [
        *(message(f"MPI_I{name}", "isend", 1, tag) for tag, name in SEND_MODES.items()),
        Call("MPI_Waitall", "wait_all")]
    (wait,) = named(sender, "MPI_Waitall")
    for row in (row for row in sender.rows if row.role == "isend"):
        assert row.tend <= wait.tstart <= row.completed <= wait.tend
        assert row.awaited_by == 0
    assert traffic(sender) == {1: (4, 40, 0, 0)}
    assert_totals_match_rows(sender)


def test_persistent_sends(launcher):
    _, sender, _ = run(launcher, "persistent_sends")
    assert [(row.name, row.role, row.peer, row.tag, row.bytes)
            for row in sorted(sender.rows, key=lambda row: row.id) if row.type == "MESSAGE"] == [
        message(f"MPI_{name.title()}_init", "isend", 1, tag) for tag, name in SEND_MODES.items()]
    assert {row.role for row in sender.rows if row.type == "MPI" and "_init" in row.name} == {None}
    assert sender.mpi_totals()["MPI_Startall"] == 1
    assert_totals_match_rows(sender)


def test_persistent_wildcard_is_resolved_anew_at_each_start(launcher):
    _, _, receiver = run(launcher, "persistent_receive")
    assert [call for call in calls(receiver) if call.role == "irecv"] == [
        message("MPI_Recv_init", "irecv", 0, tag) for tag in (1, 2, 3)]
    totals = receiver.mpi_totals()
    assert (totals["MPI_Recv_init"], totals["MPI_Start"], totals["MPI_Wait"]) == (1, 3, 4)


def test_sendrecv_is_a_call_and_a_message(launcher):
    _, first, _ = run(launcher, "exchanges")
    assert calls(first) == [
        message("MPI_Sendrecv", "send", 1, 1), message("MPI_Sendrecv", "irecv", 1, 2),
        message("MPI_Sendrecv_replace", "send", 1, 3),
        message("MPI_Sendrecv_replace", "irecv", 1, 3)]
    assert [row.type for row in named(first, "MPI_Sendrecv")] == ["MPI", "MESSAGE"]
    assert traffic(first) == {1: (2, 16, 2, 20)}
    assert_totals_match_rows(first)


def test_wildcards_become_world_ranks(launcher):
    _, sender, receiver = run(launcher, "wildcards")
    assert calls(sender, BOOKKEEPING) == [message("MPI_Send", "send", 1, tag) for tag in (1, 2, 3)]
    assert calls(receiver, BOOKKEEPING) == [
        message("MPI_Recv", "recv", 0, 1), message("MPI_Recv", "recv", 0, 2),
        message("MPI_Irecv", "irecv", 0, 3), Call("MPI_Wait", "wait_all")]
    assert named(receiver, "MPI_Irecv")[0].comm not in (0, None)


def test_bytes_are_those_of_the_data_not_of_the_buffer(launcher):
    _, _, receiver = run(launcher, "derived_types")
    assert calls(receiver) == [message("MPI_Recv", "recv", 0, tag) for tag in (2, 3)]


def test_probes(launcher):
    job, _, receiver = run(launcher, "probes")
    assert [call[:4] for call in calls(receiver) if call.role not in ("wait_all", "wait_any")
            and call.name not in ("MPI_Iprobe", "MPI_Improbe")] == [
        ("MPI_Probe", "probe", 0, 1), ("MPI_Recv", "recv", 0, 1), ("MPI_Recv", "recv", 0, 2),
        ("MPI_Mprobe", "probe", 0, 3), ("MPI_Mrecv", "recv", 0, 3), ("MPI_Imrecv", "irecv", 0, 4)]
    for name, tag, polls in zip(("MPI_Iprobe", "MPI_Improbe"), (2, 4), job.stdout.split()):
        assert [(row.peer, row.tag, row.polls) for row in named(receiver, name)] == [
            (0, tag, int(polls))]
        assert receiver.mpi_totals()[name] == int(polls)


def test_null_peer_is_no_message(launcher):
    _, first, second = run(launcher, "null_peer")
    assert [call[:3] for call in calls(first)[:4]] == [
        (name, None, None) for name in ("MPI_Send", "MPI_Recv", "MPI_Isend", "MPI_Irecv")]
    assert (traffic(first), traffic(second)) == ({1: (1, 4, 0, 0)}, {0: (0, 0, 1, 4)})


def test_cancelled_request_is_no_message_and_a_freed_one_is(launcher):
    _, sender, receiver = run(launcher, "cancel_and_free")
    assert calls(sender, BOOKKEEPING) == [message("MPI_Issend", "isend", 1, 1)]
    assert named(sender, "MPI_Issend")[0].completed is None
    assert [row.role for row in named(receiver, "MPI_Irecv")] == [None]
    assert traffic(receiver) == {0: (0, 0, 1, 4)}


def test_requests_that_share_a_handle(launcher):
    _, sender, _ = run(launcher, "eager_sends")
    assert [(row.tag, row.completed is not None) for row in named(sender, "MPI_Isend")[1:]] == [
        (1, True), (2, True), (3, True)]
    assert {row.role for row in sender.rows if row.name.startswith("MPI_Wait")} == {"wait_all"}


def test_large_count_forms(launcher):
    job, traces = run_quietly(launcher, traced("messages", "large_counts"))
    if job.stdout:
        pytest.skip("needs MPI 4")
    assert calls(traces[0]) + calls(traces[1]) == [message("MPI_Send", "send", 1, 3),
                                                   message("MPI_Recv", "recv", 0, 3)]


# MPICH's ranks spin, so a round trip takes two time slices if they share a core.
@pytest.mark.alone
@pytest.mark.parametrize("mode, settings, keeps_all", [
    ("live", {"capacity": 64}, True), ("at_finalize", {"capacity": 64}, False),
    ("flight", {"capacity": 64}, False),
    ("live", {"max_bytes": "16K"}, False)])
def test_totals_are_exact_whatever_rows_are_dropped(launcher, mode, settings, keeps_all):
    launcher.run(traced("messages", "ping_pong"), ranks=2, env=harness.tracing(mode, **settings))
    trace = launcher.run_dir().trace(1)
    assert len(trace.rows) + int(trace.comments["dropped"]) == 10002
    assert (len(trace.rows) == 10002) == keeps_all
    assert trace.mpi_totals() == {"MPI_Init": 1, "MPI_Send": 5000, "MPI_Recv": 5000,
                                  "MPI_Finalize": 1}
    assert traffic(trace) == {0: (5000, 40000, 5000, 40000)}


def test_the_last_call_ends_the_trace(launcher, mode):
    launcher.run(apps(["init loop barrier again:7000 bcast finalize"]),
                 env=harness.tracing(mode, max_bytes="16K"))
    assert launcher.run_dir().trace().names[-3:] == ["MPI_Barrier", "MPI_Bcast", "MPI_Finalize"]
