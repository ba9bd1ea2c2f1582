"""Kills writers at random moments, and checks that the run reads, no row is false or repeated,
and `instant` has lost no row. The seed fixes each trial's settings and delay; the scheduler adds
its own chance.
"""

import argparse
import contextlib
import mmap
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter, namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from environment import hide_other_paks
from harness import BUILD_DIR, MODES, Launcher, tracing, wait_until
from soak.evidence import check_rank, check_tool
from tracefiles import read_json

WRITER = BUILD_DIR / "tests" / "soak" / "writer"
MAX_THREADS = 4
LAUNCHED_EVERY = 25

Trial = namedtuple("Trial",
                   "number mode signal ranks threads capacity max_bytes named_at early delay seed")


def plan(seed, number, modes=MODES):
    chance = random.Random(f"{seed}/{number}")
    early = chance.random() < 0.1
    return Trial(number=number, mode=modes[number // 2 % len(modes)],
                 signal=("SIGKILL", "SIGTERM")[number % 2], max_bytes=chance.choice([0, 0, 50000]),
                 ranks=3 if number % LAUNCHED_EVERY == 0 else None,
                 threads=chance.randint(1, MAX_THREADS), capacity=chance.choice([1, 16, 256, 4096]),
                 named_at=chance.choice([0, 0, 3, 10]), early=early,
                 delay=chance.uniform(0, 0.004 if early else 0.03), seed=chance.randrange(10**6))


class Ledger:
    """A rank's `struct ledger`."""

    def __init__(self, path):
        path.write_bytes(bytes(8 * (3 + MAX_THREADS)))
        with open(path, "r+b") as file:
            self._words = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")

    pid = property(lambda self: self._words[0])
    has_pak = property(lambda self: self._words[2])
    finished = property(lambda self: list(self._words[3:]))

    def go(self):
        self._words[1] = 1

    def kill(self, signum):
        self.had_pak_before_kill, self.finished_before_kill = self.has_pak, self.finished
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signum)


def run_until_killed(trial, launcher):
    ledgers = [Ledger(launcher.cwd / f"ledger{rank}") for rank in range(trial.ranks or 1)]
    job = launcher.start([WRITER, "launched" if trial.ranks else "alone", trial.threads,
                          trial.seed, trial.named_at], trial.ranks,
                         tracing(trial.mode, capacity=trial.capacity, max_bytes=trial.max_bytes,
                                 interval=0.01, run="run"))

    def await_all(field):
        wait_until(lambda: job.returncode is not None or all(
            getattr(ledger, field) for ledger in ledgers), field)
        assert job.returncode is None, f"ended by itself: {job}"
    await_all("pid")
    for ledger in ledgers:
        ledger.go()
    if not trial.early:
        await_all("has_pak")
    time.sleep(trial.delay)
    for ledger in ledgers:
        ledger.kill(signal.Signals[trial.signal])
    job.wait(30)
    assert trial.ranks or (job.returncode, job.stderr) == (-signal.Signals[trial.signal], ""), job
    assert job.returncode != 0 and not job.messages, job
    return ledgers


def run_trial(trial, directory):
    """Returns a Counter of what was seen, or raises AssertionError."""
    with contextlib.closing(Launcher(directory)) as launcher:
        ledgers = run_until_killed(trial, launcher)
    run = directory / "pak_trace" / "run"
    if ledgers[0].has_pak or (run / "trace_metadata.json").exists():
        assert read_json(run / "trace_metadata.json")["complete"] is False
    notes = Counter({f"{trial.mode} {trial.signal}": 1, "under a launcher": bool(trial.ranks)})
    for rank, ledger in enumerate(ledgers):
        notes += check_rank(trial, run, rank, ledger)
    if ledgers[0].has_pak:
        check_tool(run, notes)
    return notes


def run_and_tell(trial):
    directory = Path(tempfile.mkdtemp(prefix=f"pak-soak-{trial.number}-"))
    try:
        notes = run_trial(trial, directory)
    except (AssertionError, ValueError, OSError) as error:
        print(f"FAILED {trial}\n  {error}\n  its files are in {directory}", flush=True)
        return Counter(failed=1)
    shutil.rmtree(directory)
    return notes


def main():
    parser = argparse.ArgumentParser(prog="soak", description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=3, help="trials that run at once")
    parser.add_argument("--modes", nargs="+", default=MODES)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        hide_other_paks(scratch)
        trials = (plan(options.seed, number, options.modes) for number in range(options.kills))
        notes = sum(pool.map(run_and_tell, trials), Counter())
    failed = notes.pop("failed", 0)
    for what, count in sorted(notes.items()):
        print(f"{count:10} {what}")
    print(f"{options.kills} kills with seed {options.seed}: {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
