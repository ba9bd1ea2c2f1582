"""Verdicts that rest on what threads do and which messages exist, and not on durations."""

import signal

import pytest

from harness import wait_until
from preload.support import is_open_mpi

from .jobs import Job, killed, seconds, traced
from .scripted import ScriptedJob

FOREVER = 10**9
SLOW_START = ["init sleep:700 send:1 recv:1", "init recv:0 sleep:700 send:0"]


@pytest.mark.parametrize("first, second, calls, outcome", [
    ("recv:1:5", "recv:0:5", "Recv Recv", ("deadlock", [0, 1])),
    ("recv:1:5", "finalize", "Recv Finalize", ("blocked", [1])),
    ("recv:1:5", "pause", "Recv -", ("interrupted", [])),
])
def test_slow_start_hides_only_what_may_yet_end(launcher, first, second, calls, outcome):
    job = ScriptedJob(launcher, f"{SLOW_START[0]} {first}", f"{SLOW_START[1]} {second}")
    job.wait_for(1, lambda file: "MPI_Send" in file.mpi_totals())
    assert job.stand_in(calls).kill(signal.SIGTERM).diagnose().outcome == outcome


def with_heartbeat(steps):
    return f"init:1 split:1 thread:1 heartbeat:1:20 {steps}"


def await_main_threads(job, ranks):
    def has_stood_long(file):
        return any(float(thread.get("seconds", 0)) > 1.1
                   for thread in file.entries("thread").values())
    for rank in range(ranks):
        job.wait_for(rank, has_stood_long)


@pytest.mark.parametrize("second, outcome", [("recv:0", ("deadlock", [0, 1])),
                                             (f"compute:{FOREVER}", ("blocked", [1]))])
def test_heartbeat_that_calls_mpi_hides_nothing(launcher, second, outcome):
    job = ScriptedJob(launcher, with_heartbeat("recv:1"), with_heartbeat(second))
    await_main_threads(job, 2)
    assert job.diagnose().outcome == outcome
    assert job.kill(signal.SIGTERM).diagnose().outcome == outcome


@pytest.mark.parametrize("sleep", [0, 40])
def test_second_thread_that_computes_between_its_calls_is_no_heartbeat(launcher, sleep):
    job = ScriptedJob(launcher, *(f"init:1 split:1 thread:5 loop compute:20 sleep:{sleep} "
                                  f"barrier:1 again recv:{other}" for other in (1, 0)))
    await_main_threads(job, 2)
    assert job.diagnose().outcome == ("progressing", [])


@pytest.mark.parametrize("steps, outcome", [
    (f"thread:1 compute:{FOREVER}", ("stalled", [])),
    ("thread:1 sleep:60000", ("stalled", [])),
    ("thread:3 loop sleep:5 again", ("deadlock", [0, 1])),
    ("thread:1 send:1:9 join:1", ("deadlock", [0, 1])),
], ids=["busy", "will_wake", "monitor", "ended"])
def test_thread_that_may_yet_send_keeps_its_rank_off_a_cycle(launcher, steps, outcome):
    job = ScriptedJob(launcher, f"init:1 {steps} recv:1", "init:1 recv:0").stand_in("Recv Recv")
    assert job.diagnose().outcome == outcome


def test_listener_thread_does_not_excuse_a_main_thread_that_stands_still(launcher):
    job = ScriptedJob(launcher, "init:1 recv:1", "init:1 thread:1 recv:-1:9 pause")
    assert job.stand_in("Recv Recv").diagnose().outcome == ("blocked", [1])


@pytest.mark.parametrize("request_first", ["irecv:{other}", ""], ids=["tests", "probes"])
@pytest.mark.parametrize("chunk", [1000, 600000])
def test_computing_between_polls_is_no_wait(launcher, request_first, chunk):
    job = ScriptedJob(launcher, *(f"init barrier {request_first.format(other=other)} "
                                  f"compute_and_poll:{FOREVER}:{chunk}" for other in (1, 0)))
    for rank in range(2):
        job.wait_for(rank, lambda file: seconds(file, "updated") > 3)
    assert job.diagnose().outcome == ("progressing", [])


@pytest.mark.parametrize("nap", [0, 10, 20000])
def test_polling_after_the_work_is_done_is_a_wait(launcher, nap):
    job = ScriptedJob(launcher, *(f"init irecv:{other} compute_and_poll:400:1000 test_all:{nap}"
                                  for other in (1, 0)))
    wait_until(lambda: job.files("open_*_000001.csv") and job.diagnose().verdict == "deadlock",
               timeout=20)
    assert job.diagnose().culprits == [0, 1]


def test_polling_many_requests_is_a_wait(launcher):
    job = Job(launcher, traced("rare_calls", "many_requests_are_tested"))
    assert job.hang_in("Testall Testall", still=1.5).diagnose().outcome == ("deadlock", [0, 1])


def test_sender_whose_send_has_completed_is_no_culprit(launcher):
    if not is_open_mpi():
        pytest.skip("this MPI has no need of the sender")
    diagnosis = killed(launcher, "rare_calls", "buffered_send_needs_its_sender",
                       "Recv -").diagnose()
    assert diagnosis.outcome == ("stalled", []) and "its send has completed" in diagnosis.reason


def test_earlier_message_with_another_tag_is_not_taken_for_the_awaited_one(launcher):
    job = ScriptedJob(launcher, "init recv:1:5 recv:1:5", "init send:0:6 send:0:5 finalize")
    assert job.stand_in("Recv Finalize").diagnose().outcome == ("blocked", [1])


WILDCARDS = {
    "finalizing": (["recv:-1 recv:-1", "send:0 finalize", "pause"], "Recv Finalize -",
                   ("blocked", [2])),
    "finalizing_beside_cycle": (["recv:-1", "recv:0", "finalize"], "Recv Recv Finalize",
                                ("deadlock", [0, 1])),
    "queued_beside_cycle": (["recv:-1", "recv:0", "barrier"], "Recv Recv Barrier",
                            ("deadlock", [0, 1])),
    "stranger": (["recv:-1 recv:-1 recv:-1", "send:0 send:0 pause", "pause"], "Recv - -",
                 ("blocked", [1])),
    "has_sent_its_share": (["recv:-1 recv:-1", "send:0 pause", "pause"], "Recv - -",
                           ("blocked", [2])),
}


@pytest.mark.parametrize("name", WILDCARDS)
def test_bystanders_of_a_wildcard_receive(launcher, name):
    steps, calls, outcome = WILDCARDS[name]
    job = ScriptedJob(launcher, *(f"init barrier {each}" for each in steps))
    for rank, call in enumerate(calls.split()):
        job.wait_for(rank, lambda file: "MPI_Barrier" in file.mpi_totals())
        job.rest_in(rank, call, 0.3)
    assert job.diagnose(after=0.2).outcome == outcome


def test_loop_of_nothing_but_calls_may_be_a_livelock(launcher):
    def notes(work):
        job = ScriptedJob(launcher, f"init loop {work} allreduce:0:1 again", run=f"run{len(work)}")
        wait_until(lambda: (job.dir / f"run{len(work)}").exists())
        job.wait_for(0, lambda file: file.mpi_totals().get("MPI_Allreduce", 0) > 300)
        return " ".join(job.kill(signal.SIGTERM).diagnose().notes)
    assert "livelock: the ranks repeat the same calls (MPI_Allreduce)" in notes("")
    assert "livelock" not in notes("compute:1")


def test_request_that_two_threads_wait_for(launcher):
    """MPI may keep both threads waiting, or let one of them go on."""
    job = Job(launcher, traced("rare_calls", "request_is_shared"))
    job.job.wait_for_output("computing")
    job.wait_for(0, lambda file: b"misuse" in file.data and seconds(file, "unchanged_for") > 0.3)
    diagnosis = job.kill(signal.SIGKILL).diagnose()
    assert diagnosis.outcome == ("blocked", [0]), diagnosis
    assert "a request that two threads have waited for at once" in diagnosis.reason


@pytest.mark.parametrize("scenario, calls, outcome, words", [
    ("two_threads_in_collectives", "Barrier+Barrier -", ("mismatch", [0]),
     "on rank 0 two threads are in collectives on MPI_COMM_WORLD at once"),
    ("request_is_freed", "Wait -", ("blocked", [0]), "a request that MPI_Request_free had freed"),
    ("lock_is_kept", "Win_lock - -", ("blocked", [2]),
     "on the window made at new_window (rare_calls.c:"),
    ("lock_is_kept", "Win_lock - -", ("blocked", [2]), "rank 2 holds a lock on rank 0"),
    ("file_is_left", "File_set_size -", ("blocked", [1]), "on file `restart.nc`"),
    ("nobody_connects", "Comm_accept Comm_accept", ("stalled", []),
     "nobody has called MPI_Comm_connect with its port"),
    ("one_disconnects", "Comm_disconnect -", ("blocked", [1]), "rank 1 has not reached that call"),
])
def test_explanation(launcher, scenario, calls, outcome, words):
    if not is_open_mpi():
        pytest.skip("this MPI has other ways to hang in these")
    diagnosis = killed(launcher, "rare_calls", scenario, calls).diagnose()
    assert diagnosis.outcome == outcome, diagnosis
    assert words in diagnosis.reason
