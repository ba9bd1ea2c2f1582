"""What `live` mode and the helper thread promise."""

import re
import signal
import statistics
import time
from pathlib import Path

import pytest

from harness import UPDATING_MODES, require_strace, scenario, tracing, wait_until

with_helper = pytest.mark.parametrize("mode", UPDATING_MODES)


def unchanged_for(run, rank=0):
    return float(run.running_open_file(rank).comments.get("unchanged_for", 0))


@pytest.mark.parametrize("capacity", [1, 2, 7])
def test_every_row_with_a_tiny_ring(launcher, capacity):
    # The interval never comes, so it is the full ring that must wake the helper.
    job = launcher.run(scenario("threads", "one_timer", 4, 1000),
                       env=tracing("live", capacity=capacity, interval=600))
    trace = launcher.run_dir().trace()
    for thread in {row.thread for row in trace.rows}:
        assert [row.id for row in trace.rows if row.thread == thread] == list(range(1000))
    assert (len(trace.rows), trace.comments["dropped"], job.stderr) == (4000, "0", "")


def test_a_burst_wakes_the_helper_before_the_ring_is_full(launcher):
    # The idle helper's naps double, so by itself it looks at 1.6 s and again at 3.3 s.
    launcher.run(scenario("scripted", "alone", "new", "sleep 1800", "events burst 600",
                          "sleep 1000", "fault SIGSEGV"),
                 env=tracing("live", capacity=1000, interval=600, signals="off"),
                 status=-signal.SIGSEGV)
    assert len(launcher.run_dir().trace().rows) >= 500


def test_files_are_exact_for_a_hang(launcher):
    job = launcher.start(scenario("lifecycle", "paused_in_get", 500), 2,
                         tracing("live", interval=0.05))
    job.wait_for_output("paused", count=2)
    run = launcher.run_dir()
    wait_until(lambda: all(run.running_open_file(rank).comments["progress"] == "1002"
                           and unchanged_for(run, rank) > 0 for rank in (0, 1)))
    job.signal_ranks(signal.SIGKILL)
    job.wait()
    for rank in (0, 1):
        assert [row.id for row in run.trace(rank).rows] == list(range(1, 501))
        still_open = run.open_file(rank)
        assert still_open.names == ["loop", "sst"]
        assert [field["calls"] for field in still_open.entries("field").values()] in ([], ["0"])
        assert [timer["running"] for timer in still_open.entries("timer").values()] == ["1"]
        assert (still_open.comments["state"], still_open.comments["dropped"]) == ("running", "0")


@with_helper
def test_files_are_at_most_an_interval_old(launcher, mode):
    interval = 0.1
    job = launcher.start(scenario("live", "steps_until_resumed"),
                         env=tracing(mode, interval=interval))
    job.wait_for_output("stepping")
    run = launcher.run_dir()
    updates = {}

    def enough_updates():
        comments = run.running_open_file().comments
        rows_on_disk = (run.path / "trace_unnamed_000000.csv").read_bytes().count(b",REGION,")
        assert rows_on_disk >= int(comments["rows"])
        updates[float(comments["totals_updated"])] = int(comments["rows"])
        return len(updates) > 8
    wait_until(enough_updates)
    times = sorted(updates)
    # The median, because a busy machine may hold up any one update.
    gap = statistics.median(later - earlier for earlier, later in zip(times, times[1:]))
    assert interval / 3 < gap < interval * 1.5
    assert updates[times[-1]] > updates[times[0]]


def calls_of_helper(log):
    """(name, text) of each system call that another thread made after the marker."""
    before, after = log.split('"marker"')
    main = before.rpartition("\n")[2].split()[0]
    calls = re.findall(r"^(\d+) +(\w+)\((.*)", after, re.MULTILINE)
    return [(name, text) for thread, name, text in calls if thread != main]


@pytest.mark.alone
@with_helper
def test_idle_rank_writes_at_doubling_intervals_and_does_nothing_else(launcher, mode):
    require_strace()
    interval = 0.15
    job = launcher.start(["strace", "-f", "-y", "-s", 4096, "-o", "calls",
                          *scenario("live", "idle_in_get")], env=tracing(mode, interval=interval))
    job.wait_for_output("paused")
    run = launcher.run_dir()
    wait_until(lambda: unchanged_for(run) > 15 * interval)
    wait_until(lambda: (launcher.cwd / "calls").read_text().rpartition("unchanged_for")[2].count(
        "fdatasync(") >= 2)
    calls = calls_of_helper((launcher.cwd / "calls").read_text())
    job.kill()

    waiting = {"futex", "clock_gettime", "clock_nanosleep", "restart_syscall", "prlimit64"}
    checking = {"access", "rt_sigaction"}  # that the files and the handler are still there
    looking = {"rt_sigprocmask", "gettid", "process_vm_readv", "pselect6", "getpid",
               "sched_getaffinity"}
    # The rank wakes now and then to poll, and a thread that is caught awake is asked by a timer.
    looking |= {"timer_create", "timer_settime", "timer_delete", "rt_sigpending"}
    steps = []
    for name, text in calls:
        record = re.search(r"unchanged_for=([\d.]+)", text)
        if record and float(record[1]) > 0.5 * interval:
            steps.append([float(record[1]) / interval])
        if steps and name not in waiting | looking | checking and "/proc/" not in text:
            steps[-1].append((name, re.search(r"/(open|trace)_\w+\.csv|$", text)[1]))
    # The helper notices the last event up to an interval late, and counts from then.
    if set(steps[0][1:]) == {("pwrite64", "open")}:
        del steps[0]
    # A slow sync may swallow a step.
    assert len(steps) in (4, 5) and 15.5 < steps[-1][0] < 20, steps
    for due, (intervals, *io) in zip([1, 2, 4, 8, 16], steps):
        assert intervals > due - 0.5
        assert sorted(io) == [("fdatasync", "open"), ("fdatasync", "trace"),
                              *[("pwrite64", "open")] * 2]


@with_helper
def test_unchanged_for_starts_anew_with_progress(launcher, mode):
    job = launcher.start(scenario("live", "idle_then_busy"), env=tracing(mode, interval=0.05))
    job.wait_for_output("paused")
    run = launcher.run_dir()
    wait_until(lambda: unchanged_for(run) > 0.3)
    launcher.resume()
    wait_until(lambda: run.running_open_file().comments["progress"] != "0")
    wait_until(lambda: unchanged_for(run) == 0, timeout=10)


def thread_masks(job):
    """{thread id: its blocked signals}"""
    masks = {}
    for task in Path(f"/proc/{job.process.pid}/task").iterdir():
        bits = int(re.search(r"SigBlk:\s*(\w+)", (task / "status").read_text())[1], 16)
        masks[int(task.name)] = {number for number in signal.valid_signals()
                                 if bits >> (number - 1) & 1}
    return masks


def test_one_helper_with_all_signals_blocked(launcher, mode):
    job = launcher.start(scenario("host", "paused", 1), env=tracing(mode))
    job.wait_for_output("paused")
    time.sleep(0.05)
    masks = thread_masks(job)
    assert masks.pop(job.process.pid) == signal.pthread_sigmask(signal.SIG_BLOCK, [])
    blockable = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}
    assert list(masks.values()) == [blockable]


def test_helper_takes_no_signal_of_the_model(launcher, mode):
    launcher.run(scenario("live", "waits_for_signal"), env=tracing(mode))


@with_helper
def test_threads_that_come_and_go_lose_no_rows(launcher, mode):
    launcher.run(scenario("live", "threads_come_and_go", 200), env=tracing(mode, capacity=8))
    trace = launcher.run_dir().trace()
    assert sorted((row.thread, row.id) for row in trace.rows) == [
        (thread, number) for thread in range(400) for number in range(5)]
    assert (trace.comments["dropped"], trace.timer_calls()) == ("0", {("task",): 2000})


def test_threads_that_come_and_go_do_not_grow_memory(launcher, mode):
    threads = 2000
    job = launcher.run(scenario("live", "threads_come_and_go", threads),
                       env=tracing(mode, capacity=8))
    # Room for a late stack or arena; a thread's state is over 20 KiB, and so is its signal stack.
    assert int(job.stdout) < threads * 10
    assert launcher.run_dir().trace().timer_calls() == {("task",): 2 * threads * 5}


def test_helper_does_not_keep_a_finished_process_alive(launcher, mode):
    launcher.run(scenario("live", "main_thread_exits"), env=tracing(mode, interval=0.05),
                 timeout=10)
    assert launcher.run_dir().trace().names == ["first", "last"]
