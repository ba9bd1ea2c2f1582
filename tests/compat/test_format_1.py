"""Every command opens the runs of format 1, whole, and finds what they hold. See the README."""

import csv
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import harness
from pak_tool import PAK, hang, pak

from .programs import RUNS
from .shapes import lost, shape

NAMES = ["finished", "hung", "hung-preloaded"]
RANKS = {"finished": 3, "hung": 3, "hung-preloaded": 2}
JSON_COMMANDS = {"hang": [], "summary": ["--exchanges", "--pairs"], "steps": [],
                 "diff": [RUNS / "finished"]}
EXCHANGES = {"GET", "AGET", "PUT", "WAIT"}

every_run = pytest.mark.parametrize("name", NAMES)


def result(command, run, *options):
    done = pak(command, "--json", *JSON_COMMANDS[command], *options, run, status=None)
    assert done.returncode in (0, 1) and done.stderr == "", done
    return json.loads(done.stdout)


def rows(name, pattern="trace_*.csv"):
    """By Python's own reader."""
    return [row for path in sorted((RUNS / name).glob(pattern)) for row in csv.DictReader(
        line for line in path.read_text().splitlines() if line.strip() and line[0] != "#")]


def test_json_keys():
    promised = (Path(__file__).parent / "json_keys.txt").read_text().splitlines()
    present = {line for name in NAMES for command in JSON_COMMANDS
               for line in shape(result(command, RUNS / name), command)}
    assert len(promised) > 200 and lost(promised, present) == []


def test_hang_of_the_finished_run():
    diagnosis = hang(RUNS / "finished")
    assert diagnosis.outcome == ("finished", []) and diagnosis.absent == {}
    assert diagnosis.stacks == {0: [], 1: [], 2: []}


@pytest.mark.parametrize("name, below", [("hung", []), ("hung-preloaded", [("MPI", "MPI_Wait")])])
def test_hang_of_a_deadlock(name, below):
    diagnosis = hang(RUNS / name)
    *atmosphere, ocean = range(RANKS[name])
    assert diagnosis.outcome == ("deadlock", [*atmosphere, ocean]) and diagnosis.absent == {}
    fields = {**dict.fromkeys(atmosphere, "sea_surface_temperature"), ocean: "heat_flux"}
    assert diagnosis.stacks == {
        rank: [("REGION", "time_step"), ("REGION", "coupling"), ("GET", field), *below]
        for rank, field in fields.items()}
    (wait,) = (group["stack"][2] for group in diagnosis.groups if group["ranks"] == [ocean])
    assert (wait["datetime"], wait["wait"]["peer"]["datetime"]) == (
        "2000-01-01T01:30:00", "2000-01-01T00:30:00")


@every_run
def test_summary_counts_every_rank_row_and_exchange(name):
    summary = result("summary", RUNS / name)
    expected = {"measured": RANKS[name], "rows": len(rows(name)), "missing": 0, "damaged": 0,
                "dropped": 0, "unfinished": 0 if name == "finished" else RANKS[name]}
    assert expected.items() <= summary["coverage"].items()

    puts = [row for row in rows(name) if row["type"] == "PUT"]
    fields = [field for field in summary["fields"] if field["type"] == "PUT"]
    assert {field["name"]: field["calls"] for field in fields} == Counter(r["name"] for r in puts)
    assert sum(field["seconds"]["mean"] * field["ranks"] for field in fields) == pytest.approx(
        sum(float(row["duration"]) for row in puts), abs=1e-6)


def test_summary_of_the_finished_run():
    summary = result("summary", RUNS / "finished")
    assert (summary["traffic"]["messages"], summary["traffic"]["bytes"]) == (16, 9486336)
    atmosphere = summary["timers"]["components"][0]
    assert (atmosphere["name"], atmosphere["metadata"]["atmosphere_ranks"]) == ("atmosphere", "2")
    assert (atmosphere["steps"]["count"], atmosphere["steps"]["simulated_days"]) == (4, 0.0625)
    assert {"name": "time_step", "calls": 8, "min": 0.028164999, "max": 0.036539623,
            "slowest_rank": 1}.items() <= atmosphere["timers"][0].items()


@every_run
def test_steps(name):
    printed = {(component["name"], step["step"], timer): seconds
               for component in result("steps", RUNS / name)["components"]
               for step in component["steps"] for timer, seconds in step["timers"].items()}
    written = {(component, int(row["step"]), row["timer"]): float(row["inclusive"])
               for component in ("atmosphere", "ocean")
               for row in rows(name, f"timer_stats_{component}.csv") if row["timer"]}
    assert len(written) > 20 and written.items() <= printed.items()
    assert pak("steps", RUNS / name).stdout.startswith(
        "component,step,datetime,tstart,tend,duration,")


@pytest.mark.parametrize("other, calls, seconds", [
    ("finished/timer_report.json", 8, 0.032352311), ("hung", 6, 4.819531843)])
def test_diff(other, calls, seconds):
    step = next(path for path in result("diff", RUNS / other)["paths"]
                if path["name"] == "time_step")
    assert [(run["calls"], run["seconds"]) for run in step["runs"]] == [
        (8, pytest.approx(0.032352311)), (calls, pytest.approx(seconds))]


def exchanges_and_timers(name):
    """How often each rank has each, finished or not."""
    return Counter((int(row["rank"]), row["name"]) for row in rows(name) + rows(name, "open_*")
                   if row["type"] in {*EXCHANGES, "REGION", "UPDATE"})


@every_run
def test_perfetto_has_every_event(name):
    events = json.loads(pak("export", "--format", "perfetto", "-o", "-", RUNS / name).stdout)
    shown = Counter((event["pid"], event["name"].removesuffix(" (unfinished)").split()[-1])
                    for event in events["traceEvents"] if event["ph"] == "X")
    assert exchanges_and_timers(name).items() <= shown.items()


@every_run
def test_otf2_has_every_timer(name, tmp_path):
    done = pak("export", "--format", "otf2", "-o", tmp_path / "out", RUNS / name, status=None)
    if "built without OTF2" in done.stderr or not shutil.which("otf2-print"):
        pytest.skip("needs a build with OTF2, and otf2-print")
    assert done.returncode == 0, done
    printed = subprocess.run(["otf2-print", "-Werror", tmp_path / "out" / "traces.otf2"], text=True,
                             capture_output=True, check=True, timeout=harness.TIMEOUT).stdout
    entered = Counter(re.findall(r'^ENTER .* Region: "(\w+)"', printed, re.MULTILINE))
    timers = Counter(row["name"] for row in rows(name) + rows(name, "open_*")
                     if row["type"] == "REGION")
    assert timers.items() <= entered.items()


@every_run
def test_hatchet_has_every_timer(name):
    tree = json.loads(pak("export", "--format", "hatchet", "-o", "-", RUNS / name).stdout)
    assert {row["name"] for row in rows(name) if row["type"] == "REGION"} <= {
        node["label"] for node in tree["nodes"]}
    assert {row[tree["columns"].index("mpi.rank")] for row in tree["data"]} == set(
        range(RANKS[name]))


@every_run
def test_report(name):
    done = pak("report", "-o", "-", RUNS / name)
    assert done.stderr == "" and done.stdout.lower().startswith("<!doctype html")
    for text in "sea_surface_temperature", "halo_exchange", hang(RUNS / name).reason[:20]:
        assert text in done.stdout


@every_run
@pytest.mark.parametrize("circumstance", ["old files", "new files", "past", "future", "same host"])
def test_results_depend_on_the_files_alone(name, circumstance, tmp_path):
    prefix = {"past": ["faketime", "2001-01-01"], "future": ["faketime", "2090-01-01"],
              "same host": ["unshare", "--user", "--map-root-user", "--uts",
                            "sh", "-c", 'hostname node1 && exec "$@"', "sh"]}.get(circumstance, [])
    if prefix and not harness.succeeds(*prefix, "true"):
        pytest.skip("needs faketime" if "faketime" in prefix else "namespaces are not allowed here")
    copy = shutil.copytree(RUNS / name, tmp_path / name)
    (tmp_path / "latest").symlink_to(name)
    if not prefix:
        for path in copy.iterdir():
            os.utime(path, (1, 1) if circumstance == "old files" else (4e9, 4e9))

    def there(command):
        return json.loads(subprocess.run([*prefix, PAK, command, "--json", *JSON_COMMANDS[command],
                                          tmp_path], capture_output=True,
                                         timeout=harness.TIMEOUT).stdout)

    assert there("summary") == result("summary", RUNS / name)
    diagnosis, usual = there("hang"), result("hang", RUNS / name)
    assert [diagnosis[key] for key in ("verdict", "culprits", "reason")] == [
        usual[key] for key in ("verdict", "culprits", "reason")]
