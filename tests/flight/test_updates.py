"""What a busy flight rank writes, and what a reader makes of files that are being replaced."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

import synthetic
from hang.runs import Run
from hang.script import FOREVER, Model
from harness import BUILD_DIR, App, require_strace, tracing, wait_until
from soak.kills import WRITER, Ledger
from tracefiles import OpenFile

from .support import dump, wait_for_file

INTERVAL = 0.02


def busy(launcher, fields=3, interval=INTERVAL, **options):
    model = Model(atmo=1)
    (atmo,) = model.components
    atmo.enter("time_loop")
    atmo.do("loop")
    for number in range(fields):
        with atmo.inside(f"field{number}", "PUT", 0, 0, 2):
            pass
    atmo.do("times", FOREVER)
    job = Run(launcher, model, "flight", interval=interval, **options)
    wait_for_file(launcher, 0, lambda file: int(file.comments["dropped"]) > 0)
    return job


def transfers(file):
    return sum(int(field["transfers"]) for field in file.entries("field").values())


def written_bytes(pid):
    return int(re.search(r"wchar: (\d+)", Path(f"/proc/{pid}/io").read_text())[1])


@pytest.mark.alone
@pytest.mark.parametrize("fields", [3, 60])
def test_less_than_a_kilobyte_an_interval_and_no_new_file(launcher, fields):
    job = busy(launcher, fields)
    pid = job.job.rank_pids()[0]
    run = launcher.run_dir().path
    time.sleep(20 * INTERVAL)
    changed, before, began = run.stat().st_mtime_ns, written_bytes(pid), time.monotonic()
    counts = set()
    while time.monotonic() < began + 400 * INTERVAL:
        counts.add(transfers(launcher.run_dir().running_open_file()))
        time.sleep(10 * INTERVAL)
    assert (written_bytes(pid) - before) / (time.monotonic() - began) * INTERVAL < 1000
    assert run.stat().st_mtime_ns == changed
    assert len(counts) > 3, "the totals are not kept up"
    ends = [float(bin["end"]) for bin in
            launcher.run_dir().running_open_file().entries("history").values()]
    assert ends[-2] > ends[-1] / 4, "the history is not kept up"


@pytest.mark.alone
def test_the_history_is_kept_up_after_its_bins_have_merged(launcher):
    interval = INTERVAL / 2
    busy(launcher, 60, interval)
    time.sleep(1200 * interval)  # the second merge is at about 450
    bins = launcher.run_dir().running_open_file().entries("history").values()
    ends = sorted(float(bin["end"]) for bin in bins)
    assert ends[-2] > ends[-1] / 2


def test_the_totals_are_as_new_as_the_status(launcher):
    job = busy(launcher)
    ages = []
    while len(ages) < 20:
        file = wait_for_file(launcher, 0, lambda file: "totals_changes" in file.path.read_text())
        ages.append(float(file.comments["updated"]) - float(file.comments["totals_updated"]))
        time.sleep(INTERVAL)
    assert sorted(ages)[15] < INTERVAL / 2
    job.kill(signal.SIGKILL)


@pytest.fixture
def amended(launcher):
    """The open file of a killed rank, whose totals have changes."""
    job = busy(launcher)
    pid = job.job.rank_pids()[0]

    def is_stopped_there():
        os.kill(pid, signal.SIGCONT)
        time.sleep(INTERVAL)
        os.kill(pid, signal.SIGSTOP)
        time.sleep(INTERVAL)
        file = launcher.run_dir().running_open_file()
        base = OpenFile(file.path, file.path.read_bytes().partition(b"# totals_changes")[0])
        return transfers(base) < transfers(file)
    wait_until(is_stopped_there)
    job.job.kill()
    return launcher.run_dir().open_file()


def tools_transfers(file):
    return sum(dump(file.path.parent)["ranks"][0]["transfers"].values())


def test_changes_that_are_cut_short_or_mixed_up_give_the_totals_without_them(amended):
    data = amended.path.read_bytes()
    start = data.index(b"# totals_changes=")
    end = len(data.rstrip())
    amended.path.write_bytes(data[:start])
    older = transfers(OpenFile(amended.path))
    assert tools_transfers(amended) == older < transfers(amended)
    for cut in range(start + 1, end, 7):
        for damaged in data[:cut], data[:cut] + b"9-99:" + data[cut:]:
            amended.path.write_bytes(damaged)
            assert tools_transfers(amended) == older, damaged[start:]
    amended.path.write_bytes(data)
    assert tools_transfers(amended) == transfers(amended)


def test_rows_that_are_replaced_while_they_are_read_give_no_false_row(launcher):
    require_strace()
    ledger = Ledger(launcher.cwd / "ledger0")
    launcher.start([WRITER, "alone", 1, 1, 0], env=tracing("flight", run="run"))
    wait_until(lambda: ledger.pid)
    ledger.go()
    wait_until(lambda: ledger.finished[0] > 20000)
    notes = ""
    for _ in range(10):
        # Slow reads, so that the writer's next flush comes in between.
        done = subprocess.run(
            ["strace", "-o", os.devnull, "-e", "inject=pread64:delay_exit=2000",
             BUILD_DIR / "tests/cli/dump", "--trace", "trace_atm_000000.csv", "pak_trace/run"],
            cwd=launcher.cwd, capture_output=True, text=True, timeout=60,
            env={**os.environ, "LSAN_OPTIONS": "detect_leaks=0"})
        assert done.returncode == 0, done.stderr
        rows = json.loads(done.stdout)["rows"]
        assert all((row["datetime"], row["put_idx"]) == (f"day{row['id'] - 1}", (row["id"] - 1) % 4)
                   for row in rows)
        newest = [row["id"] for row in rows[2048:]]
        assert all(b == a + 1 for a, b in zip(newest, newest[1:]))
        notes += done.stderr
    assert "being replaced" in notes


@pytest.mark.parametrize("chunk", [3, 4, 5])
def test_the_join_of_two_versions_may_lie_within_a_long_name(launcher, chunk):
    require_strace()

    def version(number):
        run = synthetic.Run(launcher.cwd / str(number), {"air": 1})
        run.ranks[0].until(number)
        for _ in range(200):
            run.ranks[0].event("REGION", "x" * 2000, 0.001)
        return next(run.write().glob("trace_*.csv"))
    trace, later = version(1), version(2).read_bytes()
    true_rows = dump("--trace", trace.name, trace.parent)["rows"]
    job = launcher.start(["strace", "-o", "calls", "-P", trace, "-e", "trace=pread64", "-e",
                          f"inject=pread64:delay_enter=500000:when={chunk}",
                          BUILD_DIR / "tests/cli/dump", "--trace", trace.name, trace.parent],
                         env={"LSAN_OPTIONS": "detect_leaks=0"})
    calls = launcher.cwd / "calls"
    wait_until(lambda: calls.exists() and calls.read_text().count("pread64") >= chunk)
    # The rows differ before the name too, as their ids would in a later version.
    trace.write_bytes(later.replace(b"\n0,0,", b"\n0,1,"))
    rows = json.loads(job.wait().stdout)["rows"]
    assert rows == true_rows[:len(rows)] and "being replaced" in job.stderr


def test_pauses_that_a_rank_is_used_to_do_not_each_write_the_ring(launcher):
    model = Model(atmo=1)
    (atmo,) = model.components
    for _ in range(12):
        atmo.do("loop")
        with atmo.inside("substep"):
            pass
        atmo.do("times", 8000)
        atmo.work(200, "radiation")
    atmo.hold()
    job = launcher.start([App(app.command) for app in model.apps()],
                         env=tracing("flight", interval=0.05))
    job.wait_for_output("arrived")
    wait_for_file(launcher, 0, lambda file: float(file.comments["unchanged_for"]) > 0.7)
    trace = launcher.run_dir().trace()
    assert trace.rows[-1].id == 12 * 8001 - 1
    assert written_bytes(job.rank_pids()[0]) < 4 * len(trace.data)
