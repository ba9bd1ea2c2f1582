"""Runs at the length of production ones, in the flight mode. See doc/performance.md."""

import contextlib
import os
import random
import re
import shutil
import signal
import statistics
import time
from pathlib import Path

from bench.cases import goal, new_launcher, parser_for, require, run_cases
from bench.preload import MELT, PLACEMENT
from flight.support import MAX_RANK_BYTES, calls_of, ping_pong, rank_bytes, wait_for_file
from harness import settings, wait_until
from pak_tool import PAK, hang
from random_mpi.programs import apps
from tracefiles import RunDir

SLOWDOWN = 0.005
TURN = 0.25  # seconds
BLOCKS = 15


def late_hang(options, **values):
    trips = options.calls // 4
    with new_launcher(options.dir) as launcher:
        job = launcher.start(apps(ping_pong(trips, ["say recv:1:4", "say pause"])),
                             env={**PLACEMENT, **settings(**values)})
        job.wait_for_output("arrived", count=2, timeout=3600)
        for rank in 0, 1:
            wait_for_file(launcher, rank, lambda file: float(file.comments["unchanged_for"]) > 3)
        job.kill()
        run = launcher.run_dir()
        diagnosis = hang(run.path)
        rows, size = run.trace(1).rows, max(rank_bytes(run, 0), rank_bytes(run, 1))
    last = [event["mpi"]["tag"] for group in diagnosis.groups if group["ranks"] == [1]
            for event in group["last_events"]]
    print(f"  {2 * calls_of(trips)} calls, then SIGKILL: {diagnosis.outcome}; {len(rows)} rows "
          f"and {size} bytes a rank")
    require(diagnosis.outcome == ("blocked", [1]) and last == [2, 2, 3, 3], diagnosis)
    require((rows[0].name, rows[1].tag, rows[-1].id) == ("MPI_Init_thread", 1, calls_of(trips) - 1),
            "the trace lacks the start-up or the last call")
    goal("under 2 MB a rank", size < MAX_RANK_BYTES)


class Melt:
    """A launch of LAMMPS that runs only in its turns."""

    def __init__(self, launcher, prefix):
        self.directory = launcher.cwd
        (launcher.cwd / "in").write_text(
            re.sub(r"^(run|thermo)\b.*", "", MELT.read_text(), flags=re.M)
            + "thermo 20\nthermo_style custom step\nthermo_modify flush yes\nrun 2000000000\n")
        self.job = launcher.start([*prefix, "lmp", "-screen", "none", "-in", "in"], 2, PLACEMENT)
        wait_until(lambda: (launcher.cwd / "log.lammps").exists() and self.steps() > 1000)
        self.pids = self.job.rank_pids()
        self.seconds = 0
        self._signal(signal.SIGSTOP)

    def _signal(self, number):
        for pid in self.pids.values():
            os.kill(pid, number)

    def steps(self):
        last = (self.directory / "log.lammps").read_text()[-100:].split()[-1:]
        return int(last[0]) if last and last[0].isdigit() else 0

    def take_turn(self, seconds=TURN):
        began = time.monotonic()
        self._signal(signal.SIGCONT)
        time.sleep(seconds)
        self._signal(signal.SIGSTOP)
        self.seconds += time.monotonic() - began

    def figure(self, file, name):
        """Of rank 1, which writes no log."""
        text = Path(f"/proc/{self.pids[1]}/{file}").read_text()
        return int(re.search(name + r":\s*(\d+)", text)[1])


def run_block(launches, turns, order):
    """{name: seconds a step}"""
    before = {name: (each.seconds, each.steps()) for name, each in launches.items()}
    for _ in range(turns):
        for name in order.sample(list(launches), len(launches)):
            launches[name].take_turn()
    return {name: (each.seconds - before[name][0]) / (each.steps() - before[name][1])
            for name, each in launches.items()}


def print_ratio(label, ratios):
    error = 2 * statistics.stdev(ratios) / len(ratios) ** 0.5
    print(f"  {label}: {statistics.mean(ratios):.4f}, within {error:.4f} (two standard errors)")
    return statistics.mean(ratios)


def has_lammps():
    is_there = shutil.which("lmp") and MELT.exists()
    if not is_there:
        print("  left out (Debian: lammps lammps-examples)")
    return is_there


def lammps(options):
    if not has_lammps():
        return
    order = random.Random(1)
    with contextlib.ExitStack() as stack:
        launches = {name: Melt(stack.enter_context(new_launcher(options.dir)), prefix)
                    for name, prefix in (("baseline", []), ("control", []),
                                         ("flight", [PAK, "run", "--mode", "flight"]))}
        flight = launches["flight"]
        run = RunDir(flight.directory / "pak_trace/latest")
        blocks, sizes = [], []
        writes, start = flight.figure("io", "syscw"), time.monotonic()
        for _ in range(BLOCKS):
            written, began = flight.figure("io", "wchar"), time.monotonic()
            block = run_block(launches, round(options.minutes * 60 / TURN / BLOCKS), order)
            rate = (flight.figure("io", "wchar") - written) / (time.monotonic() - began)
            blocks.append(block)
            sizes.append(rank_bytes(run, 1))
            print(f"  {flight.seconds:4.0f} s: flight {block['flight'] / block['baseline']:.4f}, "
                  f"control {block['control'] / block['baseline']:.4f}; {sizes[-1]} bytes on disk, "
                  f"{rate:.0f} written an interval; {flight.figure('status', 'VmRSS')} KiB resident"
                  f", {launches['baseline'].figure('status', 'VmRSS')} untraced", flush=True)
        writes = (flight.figure("io", "syscw") - writes) / (time.monotonic() - start)
        calls = run.open_file(1).mpi_totals()
        require(sum(calls.values()) > flight.steps(), "LAMMPS was not traced")
        print(f"  {flight.steps()} steps, {sum(calls.values())} MPI calls a rank, "
              f"{writes:.1f} writes an interval")
    print_ratio("control / baseline", [each["control"] / each["baseline"] for each in blocks])
    ratio = print_ratio("flight / the mean of both", [
        2 * each["flight"] / (each["baseline"] + each["control"]) for each in blocks])
    goal("within 0.5 %", ratio <= 1 + SLOWDOWN)
    goal("under 2 MB a rank", max(sizes) < MAX_RANK_BYTES)


def lammps_writes(options):
    """A tenth of the interval gives the bytes of the 3rd to 15th minute in a tenth of the time."""
    interval, first, last = 0.1, 180, 900
    if not has_lammps():
        return
    with new_launcher(options.dir) as launcher:
        melt = Melt(launcher, ["env", f"YAC_PAK_TRACE_INTERVAL={interval}", PAK, "run", "--mode",
                               "flight"])
        melt.take_turn(first * interval)
        began, before = time.monotonic(), [melt.figure("io", name) for name in ("wchar", "syscw")]
        melt.take_turn((last - first) * interval)
        size, count = ((melt.figure("io", name) - then) / (time.monotonic() - began) * interval
                       for name, then in zip(("wchar", "syscw"), before))
        bins = launcher.run_dir().open_file(1).entries("history").values()
    ends = [float(each["end"]) for each in bins]
    goal(f"{count:.1f} writes and {size:.0f} bytes an interval, goal under 1000", size < 1000)
    goal(f"the history has bins for {100 * ends[-2] / ends[-1]:.0f} % of the run, goal 85",
         ends[-2] >= 0.85 * ends[-1])


CASES = {"hang-flight": lambda options: late_hang(options, write_mode="flight"),
         "hang-live": lambda options: late_hang(options, write_mode="live", max_bytes="1M"),
         "lammps": lammps, "lammps-writes": lammps_writes}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--calls", type=int, default=10**8, help="before the hang, of both ranks")
    parser.add_argument("--minutes", type=float, default=15, help="for each of three launches")
    run_cases(CASES, parser.parse_args())


if __name__ == "__main__":
    main()
