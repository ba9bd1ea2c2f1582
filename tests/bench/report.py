"""The size of `pak report`'s page for a big run, and how fast it opens. See doc/performance.md."""

import argparse
import fnmatch
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from browser import Browser, find_chromium
from harness import BUILD_DIR
from pak_tool import PAK

CASE = "report-page"
RANKS, STEPS, EVENTS = 1000, 435, 10**7
ROUNDS = 5


def print_line(label, value, unit, limit=None):
    verdict = "" if limit is None else f"<= {limit:<6g} {'met' if value <= limit else 'MISSED'}"
    print(f"{CASE + ': ' + label:<42}{value:9.3f} {unit:<24} {verdict}".rstrip())


def seconds_of(action):
    start = time.monotonic()
    action()
    return time.monotonic() - start


def seconds_to_open(page, profile):
    """Elapsed, and of the page's process. In a new browser, so that nothing is cached."""
    with Browser(profile) as browser:
        browser.call("Performance.enable")
        seconds = seconds_of(lambda: browser.open(page))
        metrics = browser.call("Performance.getMetrics")["metrics"]
        events, lanes = browser.each("#data", """(({event_count, lanes}) =>
            [event_count, lanes.length])(JSON.parse(node.textContent).timeline)""")[0]
        is_drawn = browser.texts("#timeline output")[0].endswith(f"ranks 0 to {RANKS - 1}")
    if events < EVENTS or lanes != RANKS or not is_drawn:
        sys.exit(f"bench: the page shows {events} events on {lanes} ranks")
    return seconds, next(each["value"] for each in metrics if each["name"] == "ProcessTime")


def measure(directory):
    run, page = directory / "run", directory / "report.html"
    subprocess.run([BUILD_DIR / "tests/bench/make_run", f"--ranks={RANKS}", f"--steps={STEPS}",
                    "--ending=finished", run], check=True)
    command = [PAK, "report", "-o", page, run]
    print_line("writing", seconds_of(lambda: subprocess.run(command, check=True)), "s")
    print_line("size", page.stat().st_size / 1e6, "MB", 20)
    times = [seconds_to_open(page, directory / f"profile-{i}") for i in range(ROUNDS)]
    elapsed, processor = map(statistics.median, zip(*times))
    print_line("opening", elapsed, "s", 3)
    print_line("opening, processor time", processor, "s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dir", help="where to write 1 GB of traces")
    parser.add_argument("--list", action="store_true", help="print the case's name")
    parser.add_argument("--rounds", help="ignored; for the other benchmarks")
    parser.add_argument("patterns", nargs="*", default=["*"])
    options, _ = parser.parse_known_args()
    if not any(fnmatch.fnmatch(CASE, pattern) for pattern in options.patterns):
        return
    if options.list:
        print(CASE)
    elif not find_chromium():
        print(f"{CASE} is left out (Debian: chromium)")
    else:
        with tempfile.TemporaryDirectory(prefix="pak-bench-", dir=options.dir) as directory:
            measure(Path(directory))


if __name__ == "__main__":
    main()
