"""A file system that stalls holds up the model for a bounded time, and the loss is counted."""

import contextlib
import signal
from pathlib import Path

import pytest

from harness import MODES, wait_until

from . import faulty_disk

ERR_IO = -11

# The jobs divide the library's time limits, whose usual values tests/unit/time_limits.c checks.
# A job that must stay within a limit while it does much work divides them by less.
STALL, WATCHDOG = 10, 4
SHORT, HALF = 5, 2
SHORT_STALL, HALF_STALL = STALL // SHORT, STALL // HALF

BEGIN = "new, events before 100, flush"
# The ring holds 8, so `during` needs the disk. The sleep lets the helper see the recovery.
RECOVER = "events during 1000, heal, sleep 1000, events after 1000, delete"

# What stalls while the model runs: {name: the calls up to and into the stall}.
MID_RUN = {
    "trace": f"{BEGIN}, rule write trace_* stall",
    "open_file": f"{BEGIN}, rule write open_* stall, await",
    "truncate": f"{BEGIN}, rule truncate * stall",
    "sync": f"{BEGIN}, rule sync * stall, await",
    "rename": f"{BEGIN}, rule rename trace_atm_* stall, component atm",
    "copy": f"{BEGIN}, rule read * stall, component atm",
    "metadata": f"{BEGIN}, rule create trace_metadata* stall, metadata value, await",
    "report": f"{BEGIN}, rule rename timer_report.json stall, report",
    "steps": f"{BEGIN}, steps 1, sleep 300, rule write timer_stats* stall, steps 5",
    "create": "rule create trace_unnamed* stall, new",
}

# What stalls in pak_delete. The disk then recovers, and finds the helper still at work.
IN_DELETE = {
    "write": "write *", "close": "close trace_unnamed*", "close_steps": "close timer_stats*",
    "unlink": "unlink *", "final_metadata": "write trace_metadata*"}

ENDINGS = {
    "flush": "flush, exit 3", "exit": "exit 3", "report_and_exit": "report, exit 3",
    "delete_and_exit": "delete, exit 3"}

# The call in which the model waits for the disk when SIGTERM comes.
SIGNALLED = {
    "in_full_ring": ("live", "events during 1000"),
    "in_live_flush": ("live", "events during 1, flush"),
    "in_instant_write": ("instant", "events during 1"),
    "in_own_flush": ("at_finalize", "events during 1, flush")}

# The helper is stuck, while another thread's writes go through.
BESIDE_SYNC = f"{BEGIN}, steps 1, rule sync timer_stats* stall, await, beside for ever"

LARGE_RING = {"capacity": 1 << 17, "divisor": HALF}
SLOW_WRITE_MS = 250
SLOW_SAVE = f"new, rule write trace_* slow {SLOW_WRITE_MS}, events during 40000, fault SIGTERM"

# {name: (mode, script, settings)}, the longest first.
JOBS = {
    "one_rank": ("live", f"{BEGIN}, rule write *_000001.csv stall, events during 1000, "
                 f"until {HALF_STALL * 1000}, report, heal, sleep 1000, delete",
                 {"ranks": 3, "divisor": HALF}),
    **{name: ("live", f"{calls}, {RECOVER}", {}) for name, calls in MID_RUN.items()},
    **{name: ("live", f"{BEGIN}, steps 1, rule {what} stall, delete, heal, sleep 1000", {})
       for name, what in IN_DELETE.items()},
    **{name: ("live", f"{BEGIN}, rule * * stall, events during 3, {calls}", {})
       for name, calls in ENDINGS.items()},
    "other_thread": ("instant", f"{BEGIN}, rule write trace_* stall, beside, await, exit 3", {}),
    "signal_beside_sync": ("instant", f"{BESIDE_SYNC}, fault SIGSEGV", {}),
    "flush_beside_sync": ("instant", f"{BESIDE_SYNC}, flush, exit 3", {}),
    "uninterruptible": ("live", f"{BEGIN}, rule write * hang, events during 3, exit 3", {}),
    "suspended": ("live", f"{BEGIN}, rule write * stall, suspend {SHORT_STALL * 1000 + 1000}, "
                  "events during 1000, delete", {}),
    "slow_delete": ("live", f"{BEGIN}, events last 1, rule * * slow 240, delete, exit 0",
                    {"interval": 600}),
    "instant_waits": ("instant", f"{BEGIN}, rule write * stall, events during 1000, delete", {}),
    "at_finalize_waits": ("at_finalize", f"{BEGIN}, rule write * stall, events during 8, delete",
                          {}),
    **{name: (mode, f"{BEGIN}, rule write trace_* stall, terminate 1, {calls}",
              {"divisor": SHORT if mode != "live" else HALF})
       for name, (mode, calls) in SIGNALLED.items()},
    "signal_in_rename": ("at_finalize", f"{BEGIN}, events last 5, rule read * slow 2000, "
                         "terminate 1, component atm, sleep 5000", {"divisor": 1}),
    "slow_save_live": ("live", SLOW_SAVE, LARGE_RING),
    "slow_save_at_finalize": ("at_finalize", SLOW_SAVE, LARGE_RING),
    **{f"{fault}_{mode}": (mode, f"catch SIGABRT, {BEGIN}, rule write * stall, fault {fault}", {})
       for fault in ("SIGTERM", "SIGSEGV", "SIGABRT")
       for mode in MODES},
}


@pytest.fixture(scope="module")
def disks(tmp_path_factory):
    """{name: FaultyDisk}. Most jobs wait out a time limit, so all run side by side."""
    server = faulty_disk.build(tmp_path_factory.mktemp("server"))
    with contextlib.ExitStack() as stack:
        started = {}
        for name, (mode, script, values) in JOBS.items():
            disk = faulty_disk.FaultyDisk(server, tmp_path_factory.mktemp(name))
            stack.callback(disk.close)
            defaults = {"capacity": 100 if mode == "at_finalize" else 8, "divisor": SHORT}
            started[name] = disk.start(mode, script, **{**defaults, **values})
        yield started


def check_told_once(disk):
    told = [line for line in disk.job.messages if f"has stalled for {SHORT_STALL} s" in line]
    assert len(told) == 1, disk.job
    assert 0.95 < disk.delay() / SHORT_STALL < 1.9, "the model waits out the limit, and only once"


@pytest.mark.parametrize("name", MID_RUN)
def test_rows_are_dropped_and_counted_after_the_limit_until_the_disk_recovers(disks, name):
    disk = disks[name].finish()
    check_told_once(disk)
    trace = disk.run.trace()
    names = trace.names
    assert (names.count("before"), names.count("after")) == (0 if name == "create" else 100, 1000)
    marks = 6 if name == "steps" else 0
    dropped = int(trace.comments["dropped"])
    assert dropped == 1000 + marks - names.count("during") - names.count("step") > 900
    assert disk.job.messages[1:] == [f"pak: rank 0: {dropped} rows were not written"]
    assert trace.timer_calls()["during", ] == 1000
    ids = [row.id for row in trace.rows]
    assert ids == sorted(ids)
    assert (trace.comments["state"], disk.run.metadata()["complete"]) == ("finished", True)
    assert disk.run.files("*.tmp") == disk.run.files("open_*") == []


def test_a_fatal_signal_lets_the_files_be_renamed_and_then_saves(disks):
    run = disks["signal_in_rename"].finish(-signal.SIGTERM).run
    assert run.files("*.csv*") == ["open_atm_000000.csv", "trace_atm_000000.csv"]
    assert run.trace().names == 100 * ["before"] + 5 * ["last"]
    assert run.trace().comments["signal"] == "SIGTERM"


def test_what_a_stall_held_back_is_written_afterwards(disks):
    assert disks["rename"].finish().run.files("*.csv") == ["trace_atm_000000.csv"]
    assert {row.component for row in disks["copy"].finish().run.trace().rows} == {"atm"}
    assert disks["metadata"].finish().run.metadata()["metadata"] == {"key": "value"}
    report = disks["report"].finish()
    assert report.calls()["report"].result == ERR_IO
    assert "before" in report.job.stdout.split("|rule")[1]
    assert report.run.report().component.calls == {("before",): 100}
    rows = (disks["steps"].finish().run.path / "timer_stats_unnamed.csv").read_text().splitlines()
    assert {row.split(",")[0] for row in rows if row[0].isdigit()} == {"1", "2"}


@pytest.mark.parametrize("name", IN_DELETE)
def test_delete_gives_up_and_the_helper_finishes_later(disks, name):
    disk = disks[name].finish()
    check_told_once(disk)
    trace = disk.run.trace()
    assert (trace.names.count("before"), trace.comments["state"]) == (100, "finished")
    assert disk.run.metadata()["complete"] and disk.run.files("open_*") == []


@pytest.mark.parametrize("name", [*ENDINGS, "other_thread"])
def test_the_end_does_not_hang(disks, name):
    disk = disks[name].finish(3)
    assert disk.delay() < 1.9 * SHORT_STALL
    assert disk.run.trace().names == ["before"] * 100
    lost = 1 if name == "other_thread" else 3
    assert "has stalled" in disk.job.messages[0]
    assert disk.job.messages[1:] == [f"pak: rank 0: {lost} rows were not written"]
    assert name != "flush" or disk.calls()["flush"].result == ERR_IO


def test_writes_of_other_threads_do_not_hide_a_stalled_sync(disks):
    disks["signal_beside_sync"].finish(-signal.SIGSEGV)
    disk = disks["flush_beside_sync"].finish(3)
    assert "has stalled" in disk.job.messages[0] and disk.delay() < 1.9 * SHORT_STALL
    assert disk.calls()["flush"].result == ERR_IO


def test_only_the_kernel_delays_an_exit_beside_uninterruptible_io(disks):
    disk = disks["uninterruptible"]
    status = Path(f"/proc/{disk.job.process.pid}/status")
    wait_until(lambda: "VmSize" not in status.read_text(), "the main thread to end")
    assert disk.job.returncode is None and "3 rows were not written" in disk.job.stderr
    disk.heal()
    disk.finish(3)


def test_time_spent_suspended_is_no_stall(disks):
    disk = disks["suspended"].finish()
    assert (len(disk.run.trace().rows), disk.job.stderr) == (1100, "")


def test_a_slow_disk_is_no_stalled_one(disks):
    disk = disks["slow_delete"].finish()
    assert (disk.job.stderr, disk.run.metadata()["complete"]) == ("", True)
    assert disk.calls()["delete"].seconds > SHORT_STALL


def test_one_rank_stalls_and_the_report_stays_collective(disks):
    disk = disks["one_rank"].finish()
    waits = [disk.calls(rank)["events during 1000"].seconds > 0.95 * HALF_STALL
             for rank in range(3)]
    assert waits == [False, True, False]
    assert [disk.calls(rank)["report"].result for rank in range(3)] == [0, 0, 0]
    assert all(line.startswith("pak: rank 1: ") for line in disk.job.messages)
    rows = [len(disk.run.trace(rank).rows) for rank in range(3)]
    dropped = int(disk.run.trace(1).comments["dropped"])
    assert rows == [1100, 1100 - dropped, 1100] and dropped > 900
    component = disk.run.report().component
    assert component.calls == {("before",): 300, ("during",): 3000}
    # The rows of the stalled write count as dropped until it returns.
    assert dropped <= component.dropped <= dropped + 8


@pytest.mark.parametrize("mode, rows", [("instant", 1100), ("at_finalize", 108)])
def test_other_modes_wait_for_the_disk_and_lose_nothing(disks, mode, rows):
    disk = disks[f"{mode}_waits"]
    disk.stay_stalled(1.1 * SHORT_STALL)
    assert disk.hits and disk.job.returncode is None
    disk.heal()
    trace = disk.finish().run.trace()
    assert (len(trace.rows), trace.comments["dropped"], disk.job.stderr) == (rows, "0", "")


@pytest.mark.parametrize("fault", ["SIGTERM", "SIGSEGV", "SIGABRT"])
def test_signal_still_ends_the_process(disks, mode, fault):
    # With no helper the handler itself is stuck in the write, and only the watchdog ends that.
    ending = signal.SIGKILL if mode == "at_finalize" else signal.Signals[fault]
    assert disks[f"{fault}_{mode}"].finish(-ending).run.trace().names == ["before"] * 100


@pytest.mark.parametrize("name", ["in_full_ring", "in_live_flush"])
def test_signal_ends_a_thread_that_waits_for_the_helper(disks, name):
    disk = disks[name].finish(-signal.SIGTERM)
    assert (disk.run.trace().names, disk.job.stderr) == (["before"] * 100, "")


@pytest.mark.parametrize("name", ["in_instant_write", "in_own_flush"])
def test_signal_inside_a_stalled_write_acts_when_that_returns(disks, name):
    disk = disks[name]
    disk.stay_stalled(1 + SHORT_STALL)  # the signal comes within the first second
    assert disk.job.returncode is None
    disk.heal()
    trace = disk.finish(-signal.SIGTERM).run.trace()
    assert (trace.names, trace.comments["signal"]) == (["before"] * 100 + ["during"], "SIGTERM")


@pytest.mark.parametrize("mode", ["live", "at_finalize"])
def test_a_signals_save_goes_on_while_its_writes_advance(disks, mode):
    disk = disks[f"slow_save_{mode}"].finish(-signal.SIGTERM)
    seconds = len(disk.hits) * SLOW_WRITE_MS / 1000
    assert seconds > 1.25 * WATCHDOG / HALF, "longer than any time limit of a handler"
    trace = disk.run.trace()
    assert (len(trace.rows), trace.comments["signal"]) == (40000, "SIGTERM")
