"""The size of `pak report`'s page for big runs, and when it is usable. See doc/performance.md."""

import statistics
import subprocess
import time

from bench.cases import goal, new_launcher, parser_for, require, run_cases
from bench.preload import PLACEMENT
from browser import Chromium, Firefox
from flight.support import ping_pong
from harness import settings
from large_run import MAKE_RUN
from pak_tool import PAK, page_data
from random_mpi.programs import apps
from report.runs import LongRun
from report.support import view_of


def seconds_until_usable(kind, page, profile):
    """Until it is drawn and has zoomed at a click. In a new browser, so that nothing is cached."""
    with kind(profile) as browser:
        start = time.monotonic()
        browser.open(page)
        before = view_of(browser)
        browser.click("[title='Zoom in']")
        browser.settle()
        require(view_of(browser) != before, "the page does not zoom")
        return time.monotonic() - start


def measure(run, directory, options):
    page = directory / "report.html"
    start = time.monotonic()
    subprocess.run([PAK, "report", "-o", page, run], check=True)
    seconds, data = time.monotonic() - start, page_data(page.read_text())
    coverage, size = data["summary"]["coverage"], page.stat().st_size
    print(f"  {coverage['ranks']} ranks, {data['summary']['run_time']:.0f} s, "
          f"{coverage['rows']} rows kept and {coverage['dropped']} dropped: "
          f"written in {seconds:.1f} s")
    goal(f"{size / 1e6:.1f} MB, under 20", size < 20e6)
    for kind in Chromium, Firefox:
        if not kind.find():
            print(f"  {kind.__name__} is left out (Debian: {kind.NAMES[0]})")
            continue
        usable = statistics.median(
            seconds_until_usable(kind, page, directory / f"{kind.__name__}-{number}")
            for number in range(options.rounds))
        goal(f"usable in {usable:.2f} s in {kind.__name__}, within 3", usable < 3)


def generated(*words):
    def make(launcher, _):
        subprocess.run([MAKE_RUN, *words, launcher.cwd / "run"], check=True)
        return launcher.cwd / "run"
    return make


def twelve_hours(launcher, _):
    return LongRun(launcher.cwd, 10_000, steps=432, kept_rows=400).path


def real_flight(launcher, options):
    job = launcher.start(apps(ping_pong(options.calls // 4)),
                         env={**PLACEMENT, **settings(write_mode="flight")}).wait(timeout=3600)
    require(job.returncode == 0, job)
    return launcher.cwd / "pak_trace"


def case_of(make):
    def case(options):
        with new_launcher(options.dir) as launcher:
            measure(make(launcher, options), launcher.cwd, options)
    return case


RUNS = {
    "report-events": generated("--ranks=1000", "--steps=435", "--ending=finished"),
    "report-hang": generated("--ranks=10000", "--steps=10", "--mpi", "--ending=straggler"),
    "report-history": twelve_hours,
    "report-flight": real_flight,
}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--calls", type=int, default=10**8, help="of the real flight run")
    run_cases({name: case_of(make) for name, make in RUNS.items()}, parser.parse_known_args()[0])


if __name__ == "__main__":
    main()
