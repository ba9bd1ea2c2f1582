"""Runs random programs as the manual's job script would, and counts the right verdicts.

No `pak hang` gets --after. The watcher's verdict is the one that stops a job; the second verdict is
that of `pak hang` once the job is gone.
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter, namedtuple
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from harness import Launcher, process, settings, wait_until
from pak_tool import PAK, Diagnosis, hang

from .programs import KILLED, KINDS, TIMEOUT, apps, generate

INTERVAL = 0.1
PATIENCE = 10 * TIMEOUT

# `watched` is None if the watcher never ended.
Result = namedtuple("Result", "program watched afterwards")


def wait_for(job, seconds):
    deadline = time.monotonic() + seconds
    while job.returncode is None and time.monotonic() < deadline:
        time.sleep(0.05)
    return job.returncode is not None


def judge(launcher, program, **options):
    watcher = launcher.start([PAK, "hang", "--watch", "--timeout", TIMEOUT, "--json"])
    wait_until(lambda: process(watcher.process.pid).state == "S")
    job = launcher.start(apps(program.scripts), env=settings(interval=INTERVAL, **options))
    if program.kind == KILLED:
        job.wait_for_output("arrived", count=len(program.scripts))
        job.process.terminate()
    has_ended = wait_for(watcher, PATIENCE)
    if watcher.returncode != 0 and program.kind != KILLED:
        job.process.terminate()
    if not wait_for(job, PATIENCE / 3):
        job.kill()
    watched = Diagnosis(watcher.stdout, watcher.returncode) if has_ended else None
    return Result(program, watched, hang(launcher.cwd / "pak_trace"))


def faults_of(result):
    """What is wrong with the verdicts, as the names of the table's columns."""
    program, both = result.program, (result.watched, result.afterwards)
    is_fine = [not each or each.verdict in ("finished", "progressing", "interrupted")
               for each in both]
    if not program.culprits and not is_fine[0]:
        yield "healthy job stopped"
    if program.culprits and any(is_fine):
        yield "failed job with status 0"
    for column, each in zip(("watcher inexact", "afterwards inexact"), both):
        if not each or each.verdict not in program.verdicts or each.culprits != program.culprits:
            yield column


COLUMNS = ["runs", "healthy job stopped", "failed job with status 0", "invalid output",
           "watcher inexact", "afterwards inexact"]


def run_seed(seed, **options):
    """Returns the kind and the faults. The files of a wrong verdict stay."""
    program = generate(seed)
    launcher = Launcher(tempfile.mkdtemp(prefix=f"pak-verdict-{seed}-"))
    try:
        result = judge(launcher, program, **options)
    except AssertionError as error:
        print(f"seed {seed}: {error}; see {launcher.cwd}", flush=True)
        return program.kind, ["invalid output"]
    finally:
        launcher.close()
    faults = list(faults_of(result))
    if faults:
        verdicts = [each and each.outcome for each in (result.watched, result.afterwards)]
        print(f"seed {seed}, {program.kind} by {program.culprits}: {verdicts}; "
              f"see {launcher.cwd}", flush=True)
    else:
        shutil.rmtree(launcher.cwd)
    return program.kind, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=6, help="at a time")
    parser.add_argument("--mode", default="live")
    parser.add_argument("--stride", type=int, default=1)
    options = parser.parse_args()
    counts = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        seeds = range(options.first_seed, options.first_seed + options.runs)
        run = partial(run_seed, write_mode=options.mode, stride=options.stride, standstill=2)
        for kind, faults in pool.map(run, seeds):
            counts.update((row, column) for row in (kind, "all") for column in ("runs", *faults))
    print(f"{'':30}", *COLUMNS, sep="  ")
    for row in *KINDS, "all":
        print(f"{row:30}", *(f"{counts[row, name]:{len(name)}}" for name in COLUMNS), sep="  ")
    return any(counts["all", column] for column in COLUMNS[1:4])


if __name__ == "__main__":
    sys.exit(main())
