"""`pak summary` beside pandas, and its advice followed on the demo. See doc/performance.md."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness
from bench.cases import goal, new_launcher, parser_for, require, run_cases
from pak_tool import PAK, pak

MAKE_RUN = harness.BUILD_DIR / "tests" / "bench" / "make_run"
DEMO = harness.BUILD_DIR / "tools" / "demo" / "pak-demo"
RANKS, TIMERS = 100, 7
ROWS_PER_STEP = TIMERS + 3

PANDAS = """
import glob, sys, pandas
rows = pandas.concat(pandas.read_csv(path, comment="#")
                     for path in glob.glob(glob.escape(sys.argv[1]) + "/trace_*.csv"))
print(rows.groupby(["component", "type", "name"])["duration"].agg(["count", "sum"])["count"].sum())
"""


def measure(command):
    """Its output, wall-clock seconds, processor seconds, peak megabytes, and the megabytes that
    came from the disk instead of the page cache."""
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    require(status == 0, f"{command[0]} failed")
    return (output, time.monotonic() - start, usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss / 1e3, usage.ru_inblock * 512 / 1e6)


def time_readers(options, rows, with_pandas):
    """{reader: the figures of measure()}, the medians of rounds taken in turns."""
    steps = max(rows // RANKS // ROWS_PER_STEP, 1)
    rows = RANKS * (steps * ROWS_PER_STEP + 1)
    figures = {"pak": [], "pandas": []}
    with tempfile.TemporaryDirectory(prefix="pak-bench-", dir=options.dir) as directory:
        subprocess.run([MAKE_RUN, f"--ranks={RANKS}", f"--steps={steps}", f"--timers={TIMERS}",
                        "--ending=finished", directory], check=True)
        run = Path(directory) / "latest"
        # Else the kernel writes the new files out while they are read.
        subprocess.run(["sync", *run.glob("*.csv")], check=True)
        for _ in range(options.rounds):
            output, *cost = measure([PAK, "summary", "--json", run])
            result = json.loads(output)
            require(result["coverage"]["rows"] == rows, "pak did not read every row")
            require([field["exchanges"]["matched"] for field in result["fields"]] == [steps] * 4,
                    "pak did not match every exchange")
            figures["pak"].append(cost)
            if with_pandas:
                output, *cost = measure([sys.executable, "-c", PANDAS, run])
                require(int(output) == rows, "pandas did not read every row")
                figures["pandas"].append(cost)
    medians = {name: list(map(statistics.median, zip(*costs)))
               for name, costs in figures.items() if costs}
    for name, (seconds, processor, megabytes, from_disk) in medians.items():
        print(f"  {name:7}{rows:>11} rows {seconds:7.2f} s ({processor:.2f} s of a processor)"
              f" {megabytes:7.0f} MB, {from_disk:.0f} MB read from disk")
    return medians


def speed(options):
    large = time_readers(options, options.rows, with_pandas=True)
    ratio = large["pandas"][0] / large["pak"][0]
    goal(f"{ratio:.1f} x as fast as pandas, goal 4", ratio >= 4)
    goal(f"{large['pak'][2]:.0f} MB, goal under 100", large["pak"][2] < 100)


def scaling(options):
    small, large = (time_readers(options, rows, with_pandas=False)["pak"]
                    for rows in (options.rows // 10, options.rows))
    goal(f"10 x the rows take {large[1] / small[1]:.1f} x the processor time, goal at most 12",
         large[1] / small[1] <= 12)


def demo_summary(options, atmosphere_ranks):
    with new_launcher(options.dir) as launcher:
        launcher.run([DEMO, "--steps", 4, "--sleep", 4000, "--atmosphere-work", 3,
                      "--ocean-work", 1, "--atmosphere-ranks", atmosphere_ranks], 8,
                     harness.tracing(), timeout=600)
        return json.loads(pak("summary", "--json", cwd=launcher.cwd).stdout)


def advice(options):
    before = demo_summary(options, 4)
    advised = before["split"]["components"][0]["advised_ranks"]
    after = demo_summary(options, advised)
    expected, found = before["split"]["expected_run_time"], after["run_time"]
    print(f"  4 + 4 ranks {before['run_time']:.2f} s; advised {advised} + {8 - advised}, "
          f"expected {expected:.2f} s, took {found:.2f} s")
    goal("the advice is 6 + 2, as the work is 3 to 1", advised == 6)
    goal("the run is within 10 % of the expected time", abs(found / expected - 1) <= 0.1)
    goal("the advice is then to keep the split", after["split"]["gain"] == 0)


CASES = {"summary-speed": speed, "summary-scaling": scaling, "summary-advice": advice}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--rows", type=int, default=10**7)
    run_cases(CASES, parser.parse_args())


if __name__ == "__main__":
    main()
