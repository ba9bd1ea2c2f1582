"""Each hanging program gets its exact verdict and culprits, while it hangs and once killed."""

import signal

import pytest

from harness import App

from .jobs import Job, program, traced

# Scenario, the call that each rank hangs in (- computes, * stays busy), culprits.
DEADLOCKS = [
    ("both_receive", "Recv Recv", [0, 1]),
    ("both_receive", "Recv Recv Recv Recv", [0, 1, 2, 3]),
    ("both_send_synchronously", "Ssend Ssend", [0, 1]),
    ("both_send_too_much", "Send Send", [0, 1]),
    ("ring_of_receives", "Recv Recv Recv Recv", [0, 1, 2, 3]),
    ("queue_behind_cycle", "Recv Recv Recv Barrier", [0, 1]),
    ("receive_from_self", "Recv Recv", [1]),
    ("wrong_tag", "Ssend Recv", [0, 1]),
    ("wrong_communicator", "Ssend Recv", [0, 1]),
    ("shift_the_wrong_way", "Sendrecv Sendrecv Sendrecv", [0, 1, 2]),
    ("reply_forgotten_late", "Recv Recv", [0, 1]),
    ("wait_before_send", "Wait Wait", [0, 1]),
    ("wait_for_all", "Waitall Waitall -", [0, 1]),
    ("wait_for_any", "Waitany Waitany Waitany", [0, 1, 2]),
    ("all_wildcards", "Recv Recv Recv", [0, 1, 2]),
    ("wildcards_in_a_part", "- Recv Recv", [1, 2]),
    ("both_probe", "Probe Mprobe", [0, 1]),
    ("both_poll_requests", "Test Test", [0, 1]),
    ("both_poll_probes", "Iprobe Iprobe", [0, 1]),
    ("persistent_send_not_started", "Waitall Waitall", [0, 1]),
    ("renumbered_ranks", "Recv Recv Recv", [1, 2]),
    ("across_intercommunicator", "Recv Recv Recv", [0, 2]),
    ("barrier_against_receive", "Barrier Recv Barrier", [0, 1]),
    ("nonblocking_collective", "Wait Recv", [0, 1]),
    ("split_against_receive", "Comm_split Recv", [0, 1]),
    ("fence_against_receive", "Win_fence Recv", [0, 1]),
    ("exposure_against_receive", "Win_wait Recv", [0, 1]),
    ("file_against_receive", "File_set_size Recv", [0, 1]),
    ("barriers_in_opposite_order", "Barrier Barrier", [0, 1]),
    ("overlapping_communicators", "Allreduce Allreduce Allreduce", [0, 1, 2]),
    ("beside_busy_servers", "Recv Recv * *", [0, 1]),
    ("every_thread_receives", "Recv+Recv Recv+Recv", [0, 1]),
]
BLOCKED = [
    ("sender_computes", "Recv -", [1]),
    ("receiver_computes", "- Ssend", [0]),
    ("chain_of_receives", "Recv Recv Recv -", [3]),
    ("odd_ranks_miss_barrier", "Barrier - Barrier -", [1, 3]),
    ("root_computes", "Bcast Bcast -", [2]),
    ("root_computes_and_another_is_late", "Recv Bcast -", [2]),
    ("scan_needs_only_lower_ranks", "- Scan Recv", [0]),
    ("sender_finalizes", "Recv Finalize", [1]),
    ("one_iteration_short", "Allreduce Finalize Allreduce", [1]),
    ("buffered_wrong_tag", "Finalize Recv", [0]),
    ("sent_to_wrong_rank", "Finalize Recv Finalize", [0]),
    ("workers_have_left", "Recv Finalize Finalize", [1, 2]),
    ("wildcard_has_a_way_out", "Recv Recv -", [2]),
    ("wait_any_has_a_way_out", "Waitany Waitany -", [2]),
    ("half_of_halo_arrives", "Waitall - -", [2]),
    ("request_left_pending", "Recv -", [1]),
    ("one_never_finalizes", "Finalize - Finalize", [1]),
]
MISMATCHES = [
    ("last_rank_calls_barrier", "Allreduce Allreduce Barrier", [2]),
    ("last_rank_calls_barrier", "Allreduce Barrier", [0, 1]),
    ("roots_differ", "Bcast Bcast Bcast", [0]),
    ("each_is_root", "Gather Gather", [0, 1]),
    ("blocking_meets_nonblocking", "Barrier Wait Barrier", [1]),
    ("culprit_has_moved_on", "Barrier Barrier -", [2]),
    ("disagreement_in_a_part", "Barrier Allreduce Barrier Barrier", [1]),
    ("only_one_duplicates", "Comm_dup Barrier Barrier", [0]),
]
HANGS = [pytest.param(name, scenario, calls, (verdict, culprits),
                      id=f"{verdict}-{scenario}-{len(calls.split())}")
         for name, verdict, table in (("deadlocks", "deadlock", DEADLOCKS),
                                      ("stragglers", "blocked", BLOCKED),
                                      ("stragglers", "mismatch", MISMATCHES),
                                      ("stragglers", "stalled", [("all_compute", "- -", [])]))
         for scenario, calls, culprits in table]


def assert_outcome(job, outcome, ending=signal.SIGKILL):
    running = job.diagnose()
    dead = job.kill(ending).diagnose()
    assert running.outcome == outcome, running
    assert dead.outcome == outcome, dead
    return dead


@pytest.mark.parametrize("name, scenario, calls, outcome", HANGS)
def test_hang(launcher, name, scenario, calls, outcome):
    job = Job(launcher, traced(name, scenario, ranks=len(calls.split()))).hang_in(calls)
    assert_outcome(job, outcome)


@pytest.mark.parametrize("mode", ["live", "instant"])
def test_ended_by_sigterm(launcher, mode):
    job = Job(launcher, traced("deadlocks", "wait_before_send", options=("--mode", mode)))
    dead = assert_outcome(job.hang_in("Wait Wait"), ("deadlock", [0, 1]), signal.SIGTERM)
    assert dead.stacks == {0: [("MPI", "MPI_Wait")], 1: [("MPI", "MPI_Wait")]}


@pytest.mark.parametrize("scenario", ["sender_faults", "sender_aborts"])
def test_crash(launcher, scenario):
    job = Job(launcher, traced("stragglers", scenario, ranks=3))
    assert job.job.wait().returncode != 0
    assert job.diagnose().outcome == ("crashed", [1])


def untraced(name, scenario):
    return App([program(name), scenario])


def test_deadlock_in_the_traced_part_of_a_job(launcher):
    parts = [traced("deadlocks", "queue_behind_cycle", ranks=1, options=("--component", name))
             for name in ("atmosphere", "ocean")]
    job = Job(launcher, *parts, untraced("deadlocks", "queue_behind_cycle")).hang_in("Recv Recv")
    dead = assert_outcome(job, ("deadlock", [0, 1]))
    assert {group["component"] for group in dead.groups} >= {"atmosphere", "ocean"}


@pytest.mark.parametrize("scenario, calls", [("both_receive", "Recv"),
                                             ("all_wildcards", "Recv Recv")])
def test_nobody_is_accused_in_place_of_an_untraced_rank(launcher, scenario, calls):
    job = Job(launcher, traced("deadlocks", scenario, ranks=len(calls.split())),
              untraced("deadlocks", scenario))
    assert_outcome(job.hang_in(calls), ("stalled", []))
