"""A disk that stalls (stall.c) holds up the model for a bounded time."""

import signal

import pytest

from harness import Launcher, scenario, stalling_disk, tracing, wait_until

SLOW_JOBS = {
    "recover": ("live", "stall_and_recover"),
    "suspended": ("live", "suspended_with_full_ring"),
    "delete": ("live", "stall_at_the_end", "delete"),
    "flush": ("live", "stall_at_the_end", "flush"),
    "report": ("live", "stall_at_the_end", "report"),
    "exit": ("live", "stall_at_the_end", "exit"),
    "other_thread": ("instant", "exit_beside_stalled_thread"),
}


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    """{name: (launcher, job)}. Each waits out the library's 10 s, so all run side by side."""
    started = {}
    for name, (mode, *words) in SLOW_JOBS.items():
        launcher = Launcher(tmp_path_factory.mktemp(name))
        env = {**tracing(mode, capacity=8, interval=0.1), **stalling_disk()}
        started[name] = launcher, launcher.start(scenario("live", *words), env=env)
    yield started
    for launcher, _ in started.values():
        launcher.close()


def test_rows_are_dropped_and_counted_after_10_s_until_the_disk_recovers(slow):
    launcher, job = slow["recover"]
    assert job.wait().returncode == 0, job
    assert 9.5 < float(job.stdout) < 19, "the model waits for 10 s, and only once"
    trace = launcher.run_dir().trace()
    assert (trace.names.count("before"), trace.names.count("after")) == (100, 1000)
    assert int(trace.comments["dropped"]) == 1000 - trace.names.count("during") > 900
    ids = [row.id for row in trace.rows]
    assert ids == sorted(ids)
    assert trace.comments["state"] == "finished"
    assert 1 <= len(job.messages) <= 2


def test_time_spent_suspended_is_no_stall(slow):
    launcher, job = slow["suspended"]
    assert (job.wait().returncode, job.stderr) == (0, "")
    assert len(launcher.run_dir().trace().rows) == 1100


@pytest.mark.parametrize("ending", ["delete", "flush", "report", "exit", "other_thread"])
def test_the_end_does_not_hang(slow, ending):
    launcher, job = slow[ending]
    assert job.wait(30).returncode == 3, job
    assert (launcher.cwd / "stalled").exists()
    assert launcher.run_dir().trace().names[:100] == ["before"] * 100
    assert job.messages, "the loss must not be silent"


@pytest.mark.parametrize("flushing", [0, 1])
def test_signal_still_ends_the_process(launcher, mode, flushing):
    job = launcher.start(scenario("live", "stall_until_signal", flushing),
                         env={**tracing(mode, interval=0.05), **stalling_disk()})
    job.wait_for_output("stalling")
    if flushing or mode != "at_finalize":
        wait_until((launcher.cwd / "stalled").exists)
    else:
        job.wait_for_output("paused")
    job.process.terminate()
    # With no helper the handler itself is stuck in the write, and only the watchdog ends that.
    assert job.wait(8).returncode == -(signal.SIGKILL if mode == "at_finalize" else signal.SIGTERM)
    assert (launcher.cwd / "stalled").exists()
    assert launcher.run_dir().trace().names == ["before"] * 100
