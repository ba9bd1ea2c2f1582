"""Every command of the tool on a generated run, under limits, with each result checked.

    run = LargeRun(directory, ranks=2000, is_hung=True)
    run.generate()
    for case in CASES:
        run.check(case, run.execute(case, Limits(descriptors=256, megabytes=1024)))

For large.py and opens.py in tests/bench, and tests/cli/test_large.py.
"""

import csv
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import time
from collections import namedtuple

from harness import BUILD_DIR
from pak_tool import PAK, Diagnosis, page_data

MAKE_RUN = BUILD_DIR / "tests" / "bench" / "make_run"
HAS_OTF2 = "#define HAVE_OTF2 1" in (BUILD_DIR / "config.h").read_text()

NEIGHBOURS = 4
SCREEN_LINES, LONGEST_LINE, LARGEST_PAGE = 40, 200, 20e6

Limits = namedtuple("Limits", "descriptors megabytes")
Outcome = namedtuple("Outcome", "status messages seconds usage")

# In the words, RUN stands for the run and OUT for a path to write.
Case = namedtuple("Case", "name words check")


def expect(what, found, expected):
    assert found == expected, f"{what}: {str(found)[:200]}, not {str(expected)[:200]}"


class LargeRun:
    """At least 1004 ranks, so that each has four different neighbours."""

    def __init__(self, directory, ranks, is_hung, steps=2, timers=20):
        self.ranks, self.is_hung, self.steps, self.timers = ranks, is_hung, steps, timers
        self.path = directory / ("hung" if is_hung else "finished")
        self.stdout, self.out = directory / "stdout", directory / "out"
        self.straggler = ranks // 8
        self.verdict = ("blocked", [self.straggler]) if is_hung else ("finished", [])

        # All but the straggler begin one more halo exchange, which its neighbours cannot end.
        last_halo = (ranks - 1) * (2 * NEIGHBOURS + 1) - 2 * NEIGHBOURS
        self.rows = ranks * (1 + steps * (timers + 2 * NEIGHBOURS + 6))
        self.rows += last_halo if is_hung else 2 * ranks
        self.open_events = 2 * ranks if is_hung else 0
        self.messages = NEIGHBOURS * (ranks * steps + (ranks - 1 if is_hung else 0))

    def generate(self):
        subprocess.run([MAKE_RUN, "--mpi", f"--ranks={self.ranks}", f"--steps={self.steps}",
                        f"--timers={self.timers}", f"--straggler={self.straggler}",
                        f"--ending={'straggler' if self.is_hung else 'finished'}", self.path],
                       check=True)
        # --watch takes a run that has ended only if it is named itself.
        self.path = (self.path / "latest").resolve()

    def remove_output(self):
        self.stdout.unlink(missing_ok=True)
        if self.out.is_dir():
            shutil.rmtree(self.out)
        self.out.unlink(missing_ok=True)

    def execute(self, case, limits, timeout=3600, env=None):
        def restrict():
            for kind, limit in ((resource.RLIMIT_NOFILE, limits.descriptors),
                                (resource.RLIMIT_AS, int(limits.megabytes * 2**20))):
                resource.setrlimit(kind, (limit, limit))
            signal.alarm(timeout)

        self.remove_output()
        words = [{"RUN": self.path, "OUT": self.out}.get(word, word) for word in case.words.split()]
        start = time.monotonic()
        with self.stdout.open("wb") as stdout, subprocess.Popen(
                [PAK, *words], stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE,
                env={**os.environ, "TMPDIR": str(self.out.parent), **(env or {})},
                preexec_fn=restrict) as process:
            messages = process.stderr.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
        return Outcome(os.waitstatus_to_exitcode(status), messages, time.monotonic() - start, usage)

    def check(self, case, outcome):
        is_finding = self.is_hung and case.name.startswith("hang")
        assert outcome.status == is_finding, f"status {outcome.status}: {outcome.messages}"
        if not case.name.startswith("export"):
            expect("messages", outcome.messages, "")
        case.check(self)

    def text(self, most_lines):
        text = self.stdout.read_text()
        lines = text.splitlines()
        assert len(lines) <= most_lines, f"{len(lines)} lines"
        assert max(map(len, lines)) <= LONGEST_LINE, max(lines, key=len)
        return text

    def json(self):
        return json.loads(self.stdout.read_bytes())


def check_verdict(run, text):
    opening = (f"blocked: atmo rank {run.straggler} holds up {run.ranks - 1} others" if run.is_hung
               else f"finished: all {run.ranks} ranks")
    assert opening in text, text


def hang_text(run):
    check_verdict(run, run.text(SCREEN_LINES))


def hang_json(run):
    diagnosis = Diagnosis(run.stdout.read_text(), int(run.is_hung))
    expect("verdict", diagnosis.outcome, run.verdict)
    expect("ranks", sorted(diagnosis.stacks), list(range(run.ranks)))


def hang_dot(run):
    text = run.text(SCREEN_LINES)
    check_verdict(run, text)
    assert text.startswith("digraph") and text.endswith("}\n") and ("->" in text) == run.is_hung


def summary_text(run):
    text = run.text(2 * run.timers + 100)
    assert f": {run.ranks} ranks" in text.splitlines()[0], text
    assert f"and {NEIGHBOURS * run.ranks - 10} lighter pairs" in text, text
    assert text.count("MPI call sites of") == 2, text


def check_summary(run, summary):
    coverage = summary["coverage"]
    expect("coverage", [coverage[key] for key in ("measured", "rows", "unfinished", "damaged")],
           [run.ranks, run.rows, run.ranks * run.is_hung, 0])
    expect("matched exchanges", [field["exchanges"]["matched"] for field in summary["fields"]],
           [run.steps] * 4)
    expect("messages", summary["traffic"]["messages"], run.messages)
    expect("timer calls", sum(timer["calls"] for component in summary["timers"]["components"]
                              for timer in component["timers"] if "kernel" in timer["name"]),
           run.ranks * run.steps * run.timers)


def summary_json(run):
    check_summary(run, run.json())


def summary_pairs(run):
    summary = run.json()
    check_summary(run, summary)
    expect("pairs", len(summary["traffic"]["pairs"]), NEIGHBOURS * run.ranks)


def steps_csv(run):
    with run.stdout.open() as file:
        expect("steps", [(row["component"], int(row["step"]), len(row) - 6)
                         for row in csv.DictReader(file)],
               [(name, step + 1, run.timers) for name in ("atmo", "ocean")
                for step in range(run.steps)])


def steps_json(run):
    expect("steps", [len(each["steps"]) for each in run.json()["components"]], [run.steps] * 2)


def diff_text(run):
    text = run.text(2 * run.timers + 40)
    expect("timers", len(re.findall(r" 1\.000 +kernel_", text)), 2 * run.timers)
    expect("caveats", text.count(f"{run.ranks} ranks did not finish"), 2 * run.is_hung)


def diff_json(run):
    timers = [path["runs"] for path in run.json()["paths"] if "kernel" in path["name"]]
    expect("calls", [sum(timer[i]["calls"] for timer in timers) for i in (0, 1)],
           [run.ranks * run.steps * run.timers] * 2)


def report(run):
    assert run.out.stat().st_size < LARGEST_PAGE, f"{run.out.stat().st_size} bytes"
    page = page_data(run.out.read_text())
    check_summary(run, page["summary"])
    expect("verdict", page["diagnosis"]["verdict"], run.verdict[0])
    if run.is_hung:
        assert run.straggler in [lane["rank"] for lane in page["timeline"]["lanes"]]
    marks = run.ranks * run.steps
    expect("events", page["timeline"]["event_count"], run.rows + run.open_events - marks)
    expect("messages", sum(page["traffic"]["messages"]), run.messages)
    expect("step charts", len(page["steps"]), 2)


def perfetto(run):
    """Too large to parse as a whole, but each event has a line."""
    ranks, events, arrows = set(), 0, 0
    with run.out.open() as file:
        for line in file:
            if line.startswith('{"ph"'):
                event = json.loads(line.rstrip(",\n"))
                ranks.add(event["pid"])
                is_own = event.get("cat") not in ("REQUEST", "CLOCKS", "ARRIVAL")
                events += event["ph"] in "XiI" and is_own
                arrows += event["ph"] == "f" and event["cat"] == "message"
    expect("end", line, "]}\n")
    expect("ranks", len(ranks), run.ranks)
    pending = NEIGHBOURS * run.is_hung
    expect("events", events, run.rows + run.open_events + pending)
    expect("arrows", arrows, run.messages - pending)


def hatchet(run):
    rows = json.loads(run.out.read_bytes())["data"]
    expect("ranks", len({row[1] for row in rows}), run.ranks)
    assert sum(row[4] for row in rows) > run.ranks * run.steps * run.timers, "too few calls"


def otf2(run):
    expect("event files", len(list(run.out.glob("traces/*.evt"))), run.ranks)
    # otf2-print takes longer than the export to list 100,000 locations.
    if shutil.which("otf2-print") and run.ranks <= 10_000:
        text = subprocess.run(["otf2-print", "-G", run.out / "traces.otf2"], check=True,
                              capture_output=True, text=True).stdout
        counts = [int(count) for count in re.findall(r"^LOCATION .*# Events: (\d+)", text, re.M)]
        expect("locations", len(counts), run.ranks)
        assert sum(counts) >= 2 * run.rows, f"{sum(counts)} records for {run.rows} rows"


CASES = [
    Case("hang", "hang RUN", hang_text),
    Case("hang-json", "hang --json RUN", hang_json),
    Case("hang-dot", "hang --dot RUN", hang_dot),
    Case("hang-watch", "hang --watch --timeout 60 RUN", hang_text),
    Case("summary", "summary RUN", summary_text),
    Case("summary-json", "summary --json RUN", summary_json),
    Case("summary-pairs", "summary --json --pairs --exchanges RUN", summary_pairs),
    Case("steps", "steps RUN", steps_csv),
    Case("steps-json", "steps --json RUN", steps_json),
    Case("diff", "diff RUN RUN", diff_text),
    Case("diff-json", "diff --json RUN RUN", diff_json),
    Case("report", "report -o OUT RUN", report),
    Case("export-hatchet", "export --format hatchet -o OUT RUN", hatchet),
    Case("export-perfetto", "export --format perfetto -o OUT RUN", perfetto),
    *([Case("export-otf2", "export --format otf2 -o OUT RUN", otf2)] if HAS_OTF2 else []),
]
