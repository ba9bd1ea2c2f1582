"""No correct program is accused: not while it runs, not if it is killed, not once it has ended."""

import signal

import pytest

from .jobs import Job, seconds, traced

FINISH, TERM, KILL = None, signal.SIGTERM, signal.SIGKILL

# Scenario, ranks, ending.
BUSY = [
    ("ping_pong", 2, KILL),
    ("token_ring", 3, TERM),
    ("big_transfers", 2, KILL),
    ("big_collectives", 2, TERM),
    ("imbalanced", 3, KILL),
    ("rotating_roots", 3, KILL),
    ("leaves_run_ahead", 3, TERM),
    ("wildcard_server", 4, KILL),
    ("wildcard_ring", 3, FINISH),
    ("tags_out_of_order", 2, TERM),
    ("halo_wait_all", 3, KILL),
    ("halo_wait_any", 3, FINISH),
    ("halo_polled", 3, TERM),
    ("probes_polled", 2, KILL),
    ("matched_probes", 2, FINISH),
    ("cancelled_receives", 2, FINISH),
    ("overlapped_collectives", 2, KILL),
    ("short_lived_halves", 4, TERM),
    ("persistent_ring", 2, FINISH),
    ("intercommunicator_roots", 3, KILL),
    ("fences", 2, FINISH),
    ("collective_output", 2, FINISH),
]

# Scenario, ranks, the last rank's long wait, ending.
LONG_WAITS = [
    ("idle_chain", 4, "Recv", FINISH),
    ("early_at_barrier", 3, "Barrier", KILL),
    ("early_at_finalize", 3, "Finalize", TERM),
    ("cycle_with_busy_way_out", 4, "Recv", KILL),
    ("idle_poller", 3, "Test", TERM),
]

# Longer than a loaded machine keeps a busy rank from its core.
PATIENT_AFTER = 0.6


def assert_healthy(launcher, job, ending, after=None):
    running = job.diagnose(after)
    assert running.outcome == ("progressing", []), running
    if ending is FINISH:
        launcher.resume()
        job.finish()
    else:
        job.kill(ending)
    ended = job.diagnose(after)
    assert ended.outcome == ("finished" if ending is FINISH else "interrupted", []), ended


def has_made_calls(file):
    return sum(file.mpi_totals().values()) > 30


@pytest.mark.parametrize("scenario, ranks, ending", BUSY)
def test_busy(launcher, scenario, ranks, ending):
    job = Job(launcher, traced("correct", scenario, ranks=ranks))
    for rank in range(ranks):
        job.wait_for(rank, has_made_calls)
    assert_healthy(launcher, job, ending)


@pytest.mark.parametrize("scenario, ranks, call, ending", LONG_WAITS)
def test_long_wait_for_ranks_that_advance(launcher, scenario, ranks, call, ending):
    job = Job(launcher, traced("correct", scenario, ranks=ranks))
    job.rest_in(ranks - 1, call, PATIENT_AFTER)
    assert_healthy(launcher, job, ending, PATIENT_AFTER)


def test_threads_that_listen_while_others_work(launcher):
    def has_listened_long(file):
        return any(row.name == "MPI_Recv"
                   and seconds(file, "updated") > float(row.tstart) + PATIENT_AFTER
                   for row in file.rows)

    job = Job(launcher, traced("correct", "listener_threads"))
    for rank in range(2):
        job.wait_for(rank, has_listened_long)
    assert_healthy(launcher, job, FINISH, PATIENT_AFTER)


def test_slow_steps_raise_the_threshold(launcher):
    job = Job(launcher, traced("correct", "slow_steps"))
    job.job.wait_for_output("paused")
    job.rest_in(0, "Recv", 1.1)
    assert job.diagnose(after=1).outcome == ("blocked", [1])
    assert_healthy(launcher, job, FINISH)


def test_partly_traced_job(launcher):
    part = traced("correct", "token_ring")
    job = Job(launcher, part, part._replace(command=part.command[2:], ranks=1))
    for rank in range(2):
        job.wait_for(rank, has_made_calls)
    assert_healthy(launcher, job, FINISH)
