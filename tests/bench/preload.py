"""What `pak run` adds to a round trip, beside EZTrace, and to LAMMPS. See doc/performance.md."""

import argparse
import contextlib
import fnmatch
import random
import re
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import harness
from bench.cases import new_launcher, require
from pak_tool import PAK

ROUND_TRIP = harness.BUILD_DIR / "tests" / "bench" / "round_trip"
MELT = Path("/usr/share/lammps/examples/melt/in.melt")
SEGMENTS, SEGMENT_STEPS = 12, 20  # melt rebuilds its neighbour lists every 20 steps
SLOWDOWN = 0.01
SHARE_OF_EZTRACE = {"at_finalize": 0.2, "flight": 0.2, "live": 0.5}  # the goals for a round trip
TIMEOUT = 600

# As in production, and unlike the tests: each rank spins on a core of its own.
PLACEMENT = {"OMPI_MCA_hwloc_base_binding_policy": "core", "OMPI_MCA_mpi_yield_when_idle": "0",
             "HYDRA_BINDING": "core"}


@contextlib.contextmanager
def finished_job(command, parent):
    """Gives the output and the directory of a job of two ranks."""
    with new_launcher(parent) as launcher:
        yield launcher.run(command, 2, PLACEMENT, timeout=TIMEOUT).stdout, launcher.cwd


def shuffled_turns(names, rounds):
    order = random.Random(1)
    for _ in range(rounds):
        yield from order.sample(names, len(names))


def recorded_rows(directory):
    """(MPI rows written, rows dropped) of each rank."""
    texts = [path.read_bytes() for path in directory.glob("pak_trace/latest/trace_*.csv")]
    require(len(texts) == 2, f"{len(texts)} traces for 2 ranks")
    return [(text.count(b",MPI,MPI_"), int(re.findall(rb"^# dropped=(\d+)", text, re.M)[-1]))
            for text in texts]


def check_round_trips(tracer, directory, calls):
    if tracer == "eztrace":
        (anchor,) = directory.glob("*/*.otf2")
        listing = subprocess.run(["otf2-print", anchor], capture_output=True).stdout
        events = listing.count(b"\nMPI_SEND ") + listing.count(b"\nMPI_RECV ")
        require(events == 2 * calls, f"EZTrace recorded {events} of {2 * calls} calls")
    elif tracer != "untraced":
        for written, dropped in recorded_rows(directory):
            # Exactly: more would mean that the bare trips were traced too.
            is_complete = written + dropped == calls + len(("MPI_Init", "MPI_Finalize"))
            require(written and is_complete and not (tracer == "live" and dropped),
                    f"{tracer}: {written} rows and {dropped} dropped of {calls} calls")


def tracers():
    """{name: the words before the command}"""
    found = {"untraced": [], **{mode: [PAK, "run", "--mode", mode] for mode in SHARE_OF_EZTRACE}}
    if shutil.which("eztrace") and shutil.which("otf2-print"):
        is_open_mpi = b"libmpi.so" in ROUND_TRIP.read_bytes()
        found["eztrace"] = ["eztrace", "-t", "openmpi" if is_open_mpi else "mpich"]
    else:
        print("EZTrace is left out (Debian: eztrace otf2-tools)")
    return found


def print_line(label, value, unit, samples=(), limit=None, is_noisy=False):
    decimals = 1 if unit == "ns" else 3
    spread = verdict = ""
    if len(samples) > 1:
        low, _, high = statistics.quantiles(samples, method="inclusive")
        spread = f"{low:.{decimals}f} to {high:.{decimals}f}"
    if limit is not None:
        word = "too noisy to tell" if is_noisy else "met" if value <= limit else "MISSED"
        verdict = f"<= {limit:<6g} {word}"
    print(f"{label:<42}{value:9.{decimals}f} {unit:<3} {spread:<20} {verdict}".rstrip())


def print_median(label, samples, unit, limit=None, is_noisy=False):
    print_line(label, statistics.median(samples), unit, samples, limit, is_noisy)


def print_added(title, added):
    for tracer, samples in added.items():
        print_median(f"{title}: added, {tracer}", samples, "ns")
    if "eztrace" in added:
        # The untraced launches add nothing, so what they show is the error.
        error = statistics.median(map(abs, added["untraced"]))
        is_noisy = error > statistics.median(added["eztrace"]) / 10
        for mode, limit in SHARE_OF_EZTRACE.items():
            ratio = statistics.median(added[mode]) / statistics.median(added["eztrace"])
            print_line(f"{title}: {mode} / eztrace", ratio, "x", (), limit, is_noisy)


def round_trips(options):
    """time added to a round trip between two ranks, beside EZTrace"""
    prefixes = tracers()
    bare = []
    typical, sustained = ({tracer: [] for tracer in prefixes} for _ in range(2))
    for tracer in shuffled_turns(list(prefixes), options.rounds):
        with finished_job([*prefixes[tracer], ROUND_TRIP], options.dir) as (output, directory):
            check_round_trips(tracer, directory, 2 * int(re.search(r"trips (\d+)", output)[1]))
        for line in re.findall(r"^round (.*)$", output, re.M):
            bare_mean, bare_median, mean, median = map(float, line.split())
            bare.append(bare_median)
            typical[tracer].append(median - bare_median)
            sustained[tracer].append(mean - bare_mean)
    print_median("bare round trip", bare, "ns")
    print_added("typical", typical)
    print_added("sustained", sustained)


def melt_segments(name, script, parent):
    """The seconds that LAMMPS reports for each segment of one launch."""
    prefix = {"live": [PAK, "run"], "sampled": [PAK, "run", "--sample"]}.get(name, [])
    with finished_job([*prefix, "lmp", "-log", "none", "-in", script], parent) as (output, place):
        for written, dropped in recorded_rows(place) if prefix else ():
            require(written > SEGMENTS * SEGMENT_STEPS and not dropped,
                    f"LAMMPS: {written} rows and {dropped} dropped")
        for path in place.glob("pak_trace/latest/trace_*.csv") if name == "sampled" else ():
            require(b"\n# sample.10=" in path.read_bytes(), "LAMMPS was not sampled")
    segments = [float(time) for time in re.findall(r"^Loop time of (\S+)", output, re.M)]
    require(len(segments) == SEGMENTS, f"LAMMPS timed {len(segments)} of {SEGMENTS} segments")
    return segments


def whole_loops(launches, baseline):
    return [sum(ours) / sum(base) for ours, base in zip(launches, baseline)]


def best_segments(launches, baseline):
    """A segment does the same work in every launch, so its fastest was the least disturbed."""
    return [min(ours) / min(base) for ours, base in zip(zip(*launches), zip(*baseline))]


def lammps(options):
    """LAMMPS's melt on two ranks in live mode, against no tracing and against sampling"""
    if not (shutil.which("lmp") and MELT.exists()):
        print("LAMMPS is left out (Debian: lammps lammps-examples)")
        return
    launches = {"baseline": [], "live": [], "sampled": [], "untraced": []}
    with tempfile.NamedTemporaryFile("w", prefix="pak-bench-", dir=options.dir) as script:
        script.write(re.sub(r"^run\b.*", "", MELT.read_text(), flags=re.M)
                     + f"run {SEGMENT_STEPS} pre no post no\n" * SEGMENTS)
        script.flush()
        for name in shuffled_turns(list(launches), options.rounds):
            launches[name].append(melt_segments(name, script.name, options.dir))
    baseline = launches.pop("baseline")
    print_median("melt: baseline", [sum(launch) for launch in baseline], "s")
    for title, ratios_of in (("whole loop", whole_loops), ("best segments", best_segments)):
        control = ratios_of(launches["untraced"], baseline)
        is_noisy = abs(statistics.median(control) - 1) > SLOWDOWN
        print_median(f"melt, {title}: untraced / baseline", control, "x")
        print_median(f"melt, {title}: live / baseline", ratios_of(launches["live"], baseline), "x",
                     1 + SLOWDOWN, is_noisy)
        print_median(f"melt, {title}: sampled / live",
                     ratios_of(launches["sampled"], launches["live"]), "x", 1 + SLOWDOWN, is_noisy)


CASES = {"mpi-round-trip": round_trips, "mpi-lammps": lammps}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="CASE", default=["*"],
                        help="shell patterns (default: all)")
    parser.add_argument("--rounds", type=int, default=9, help="launches of each kind (default 9)")
    parser.add_argument("--dir", type=lambda text: Path(text).resolve(), default=".",
                        help="where files are written (default: the current directory)")
    parser.add_argument("--list", action="store_true", help="print the cases")
    options = parser.parse_args()
    require(options.rounds >= 1, "--rounds takes 1 or more")
    require(options.dir.is_dir(), f"{options.dir} is not a directory")
    if options.list:
        for name, case in CASES.items():
            print(f"{name:<16} {case.__doc__}")
        return
    for pattern in options.patterns:
        require(fnmatch.filter(CASES, pattern), f"no case matches '{pattern}': see --list")
    for name, case in CASES.items():
        if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns):
            print(f"\n{name:<42}{'median':>9}     {'quartiles':<20} limit", flush=True)
            case(options)


if __name__ == "__main__":
    main()
