"""Programs, job scripts and analysis scripts of release 0.1 keep working. See the README."""

import json
import re

import pytest

import harness
from pak_tool import PAK, pak
from tracefiles import RunDir

from .programs import RUNS, run_and_check
from .shapes import lost, shape

PROGRAMS = {"interface": "interface.c", "interface_yac": "interface_yac.c",
            "interface_fortran": "interface.f90"}

# The suffix of YAC_PAK_: a value, its key in the metadata's settings, and how it shows there.
SETTINGS = {"TRACE": ("yes", "trace", True),
            "TRACE_LEVEL": ("2", "level", "medium"),
            "TRACE_SETUP": ("off", "setup", False),
            "TRACE_CAPACITY": ("100", "capacity", 100),
            "TRACE_STRIDE": ("2", "stride", 2),
            "TRACE_FLUSH_TIME": ("on", "flush_time", True),
            "TRACE_CONFIG": ("true", "config", True),
            "TRACE_WRITE_MODE": ("INSTANT", "write_mode", "instant"),
            "TRACE_VERBOSE": ("1", "verbose", True),
            "TRACE_RUN": ("restart", "run", "restart"),
            "TRACE_MAX_BYTES": ("2M", "max_bytes", 2 << 20),
            "TRACE_INTERVAL": ("0.5", "interval", 0.5),
            "TRACE_SIGNALS": ("no", "signals", False),
            "TRACE_FILTER": ("/dev/null", "filter", "/dev/null"),
            "TRACE_COMPONENT": ("land", "component", "land"),
            "TRACE_SYNC": ("1", "sync", True),
            "TRACE_CLOCK": ("monotonic", "clock", "monotonic"),
            "REPORT": ("flat,json,width=40", "report", "flat,json,width=40")}

# Each with its exit status, in a directory that has the runs.
COMMAND_LINES = [
    ("--help", 0), ("--version", 0), ("nonsense", 2), ("hang absent", 2),
    ("hang --after 2 --all hung", 1), ("hang --json hung", 1), ("hang --dot hung", 1),
    ("hang --watch --timeout 1 --help", 0),
    ("summary --json --exchanges --pairs --write-filter short.filter finished", 0),
    ("steps --metric inclusive --component ocean --output a.csv finished", 0),
    ("steps --metric exclusive -o - finished/timer_stats_ocean.csv", 0),
    ("steps --metric calls --json finished", 0),
    ("diff --metric mean --fail-over 5 --noise 0.1 finished finished/timer_report.json", 0),
    ("diff --metric max --json finished hung hung-preloaded", 0),
    ("diff --metric exclusive --fail-over 5 finished hung", 2),
    ("export --format perfetto --ranks 0-1,2 --from 0.1 --to 9 --output a.json finished", 0),
    ("export --format hatchet -o - finished", 0),
    ("report --from 0.1 --to 9 --after 2 --output a.html hung", 0), ("report -o - hung", 0),
    ("run --dir out --mode live --component ice --sync -- true", 0),
    ("run --mode instant false", 1), ("run --mode at_finalize ./absent", 127)]

DEMO = [harness.BUILD_DIR / "tools" / "demo" / "pak-demo", "--steps", 4, "--atmosphere-work", 1,
        "--ocean-work", 1]


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(launcher, name):
    program = harness.BUILD_DIR / "tests" / "compat" / name
    if name == "interface_fortran" and not program.exists():
        pytest.skip("configured without Fortran")
    run_and_check(launcher, program, PROGRAMS[name])


def test_variables(launcher):
    env = {f"YAC_PAK_{name}": value for name, (value, _, _) in SETTINGS.items()}
    launcher.run(DEMO, ranks=2, env={**env, "YAC_PAK_TRACE_DIR": "out"})
    settings = launcher.run_dir("out/restart").metadata()["settings"]
    promised = {key: shown for _, key, shown in SETTINGS.values()}
    assert {key: settings[key] for key in promised} == promised


@pytest.mark.parametrize("line, status", COMMAND_LINES)
def test_command_line(tmp_path, line, status):
    for run in RUNS.iterdir():
        (tmp_path / run.name).symlink_to(run)
    pak(*line.split(), cwd=tmp_path, status=status)


def test_new_files_have_all_that_the_old_had(launcher):
    launcher.run([PAK, "run", "--sync", *DEMO, "--atmosphere-ranks", 2], ranks=3,
                 env=harness.settings(run="today"))
    old, new = RunDir(RUNS / "finished"), launcher.run_dir()
    assert set(old.files()) <= set(new.files())

    def words(path):
        """Of a CSV file: the columns, the comments' keys and their parts."""
        text = path.read_text()
        found = set(re.search(r"^[^#].*", text, re.MULTILINE)[0].split(","))
        for key, value in re.findall(r"^# (\w+)(?:\.\d+)?=(.*)", text, re.MULTILINE):
            found |= {key, *(f"{key}:{part}" for part in re.findall(r"(?:^| )([a-z_]+):", value))}
        return found

    for path in (RUNS / "finished").glob("t*"):
        today = launcher.cwd / "pak_trace" / "latest" / path.name
        if path.suffix == ".json":
            assert lost(*(shape(json.loads(file.read_text())) for file in (path, today))) == []
        else:
            assert words(path) - words(today) == set(), path.name
