"""Every command opens the runs that have format 1's later keys, whole. See the README."""

import json
from pathlib import Path

import pytest

from pak_tool import hang, page_data, pak

from .shapes import lost, shape

RUNS = Path(__file__).parent / "format-1-extended"
NAMES = ["sampled", "oasis", "python", "crashed"]
JSON_COMMANDS = {"hang": [], "summary": ["--exchanges", "--pairs"], "diff": [RUNS / "sampled"]}

every_run = pytest.mark.parametrize("name", NAMES)


def result(command, name):
    done = pak(command, "--json", *JSON_COMMANDS.get(command, []), RUNS / name, status=None)
    assert done.returncode in (0, 1), done
    return json.loads(done.stdout)


def lines(name, pattern, start=""):
    return [line for path in (RUNS / name).glob(pattern) for line in path.read_text().splitlines()
            if line.startswith(start)]


def table(name, format):
    return pak("export", "--format", format, "-o", "-", RUNS / name).stdout.splitlines()[1:]


def present_keys():
    return shape(result("steps", "sampled"), "steps").union(
        *(shape(result(command, name), command) for name in NAMES for command in JSON_COMMANDS))


def test_json_keys():
    promised = (Path(__file__).parent / "json_keys_extended.txt").read_text().splitlines()
    assert len(promised) > 300 and lost(promised, present_keys()) == []


@every_run
def test_every_row_and_bin_is_read(name):
    rows = len(lines(name, "trace_*.csv", tuple("0123456789")))
    coverage = result("summary", name)["coverage"]
    assert (coverage["rows"], coverage["measured"], coverage["damaged"]) == (rows, 2, 0)
    assert len(table(name, "events")) == rows + len(lines(name, "open_*", tuple("0123456789")))
    files = "trace_*.csv" if name == "sampled" else "open_*"
    assert len(table(name, "history")) >= len(lines(name, files, "# history.")) > 0
    assert page_data(pak("report", "-o", "-", RUNS / name).stdout)


def test_totals_samples_and_merged_steps():
    summary = result("summary", "sampled")
    assert summary["coverage"]["dropped"] == sum(
        int(line.partition("=")[2]) for line in lines("sampled", "trace_*.csv", "# dropped="))
    assert {field["calls"] for field in summary["fields"] if field["type"] == "PUT"} == {400}
    assert [each["count"] > 10 for each in summary["samples"]["components"]] == [True, True]
    assert [each["count"] > 3 for each in summary["sites"]] == [True, True]
    assert [(each["merged"], sum(step["step_count"] for step in each["steps"]))
            for each in result("steps", "sampled")["components"]] == 2 * [(True, 400)]


def test_couplings_explain_the_deadlock():
    diagnosis = hang(RUNS / "oasis")
    assert diagnosis.outcome == ("deadlock", [0, 1])
    assert "lag -900 s" in diagnosis.reason and "`AFLUX`" in diagnosis.reason


@pytest.mark.parametrize("name, verdict, state", [("python", "blocked", "asleep"),
                                                  ("crashed", "crashed", "ending")])
def test_stacks(name, verdict, state):
    diagnosis = hang(RUNS / name)
    assert diagnosis.outcome == (verdict, [1])
    (group,) = (group for group in diagnosis.groups if group["culprit"])
    assert group["threads"][0]["state"] == state
    assert [(frame["function"], frame["line"]) for frame in group["frames"]
            if frame["file"] == "/srv/sea.py"] == [("read_input", 4), ("<module>", 7)]
