"""What the user reads, and the command line."""

import os
import re
import shutil
import socket
import subprocess

import pytest

from harness import BUILD_DIR, TIMEOUT
from pak_tool import hang, hang_text, pak

from . import models
from .runs import AFTER, Run, killed
from .script import Model, date

MAKE_RUN = BUILD_DIR / "tests" / "bench" / "make_run"
SCREEN_LINES, SCREEN_COLUMNS = 40, 100


def make_run(directory, *options):
    subprocess.run([MAKE_RUN, *map(str, options), directory], check=True, timeout=TIMEOUT)
    return directory


@pytest.fixture
def big_dir(tmp_path):
    """Removed at once, which takes far less time than after its files have reached the disk."""
    yield tmp_path / "big"
    shutil.rmtree(tmp_path / "big", ignore_errors=True)


def words_of(text):
    return " ".join(text.split())


def test_text_opens_with_the_verdict_and_the_reason(launcher):
    text = killed(launcher, models.deadlocked(steps=6)).text()
    assert "deadlock" in text.splitlines()[0].lower()
    opening = words_of(" ".join(text.splitlines()[:6]))
    for fact in "ocean", "2-3", "GET", "flux", date(6)[:16], "atmo", "05:00", "sst":
        assert fact in opening, text
    assert socket.gethostname().partition(".")[0] in text
    assert "time_loop" in text
    assert "PUT" in text, "the ocean's last finished event"
    assert "\x1b" not in text, "colour is for terminals"


@pytest.mark.parametrize("name", [
    'a,"b"\n# state=finished',
    "=1+1 100%s%n \\ %41 name:x;",
    "\x1b[2J\x1b]0;title\x07\r\x7f\u009b",
    "Wärme 海 🌊",
    os.fsdecode(b"bad\xff"),
    "x" * 4000,
], ids=["csv", "formats", "terminal", "unicode", "not_utf8", "long"])
def test_names_stay_text(launcher, name):
    model = Model(**{"c" + name: 1, "ocean": 1})
    producer, ocean = model.components
    producer.put(name, ocean, 0)
    producer.compute(name)
    for hour in 0, 1:
        ocean.get(name, producer, hour, hangs=hour == 1)
    run = killed(launcher, model)

    stored = os.fsencode(name).decode(errors="replace")
    diagnosis = run.diagnose()
    assert diagnosis.outcome == ("blocked", [0])
    assert diagnosis.stacks == {0: [("REGION", stored)], 1: [("GET", stored)]}

    text = run.text()
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", text)
    assert "\n# state" not in text
    if stored.isprintable():
        assert words_of(stored)[:12] in words_of(text)


@pytest.mark.slow
@pytest.mark.parametrize("ending, outcome", [("deadlock", ("deadlock", list(range(10000)))),
                                             ("straggler", ("blocked", [1234]))],
                         ids=["deadlock", "straggler"])
def test_ten_thousand_ranks_fit_one_screen(big_dir, ending, outcome):
    run = make_run(big_dir, "--ranks", 10000, "--steps", 3, "--ending", ending,
                   "--straggler", 1234)
    diagnosis = hang(run)
    assert diagnosis.outcome == outcome
    assert sorted(diagnosis.stacks) == list(range(10000))
    text = hang_text(run)
    assert sum(len(line) // SCREEN_COLUMNS + 1 for line in text.splitlines()) <= SCREEN_LINES, text
    assert "5000-9999" in text
    assert ending == "deadlock" or "1234" in " ".join(text.splitlines()[:6])


def test_scattered_ranks_in_many_places_fit_one_screen(big_dir):
    run = make_run(big_dir, "--ranks", 2000, "--steps", 3, "--places", 200)
    assert len(hang(run).groups) == 400
    text = hang_text(run)
    assert sum(len(line) // SCREEN_COLUMNS + 1 for line in text.splitlines()) <= SCREEN_LINES, text


@pytest.mark.parametrize("ending", ["deadlock", "straggler", "finished"])
def test_generated_runs_are_in_the_real_format(launcher, ending):
    make_run(launcher.cwd / "pak_trace", "--ranks", 4, "--steps", 3, "--ending", ending)
    run = launcher.run_dir()
    assert run.metadata()["size"] == 4
    assert [trace.names.count("physics") for trace in run.traces().values()] == [3] * 4
    if ending == "finished":
        assert hang(run.path).outcome == ("finished", [])
    else:
        assert run.open_file(3).names == ["time_loop", "flux"]


def test_path_is_a_run_or_a_directory_or_the_default(launcher):
    hung = killed(launcher, models.deadlocked(atmo=1, ocean=1), run="first")
    assert hang(after=AFTER, cwd=launcher.cwd).verdict == "deadlock"
    Run(launcher, models.finishing(atmo=1, ocean=1), run="second").finish()
    assert hang(hung.dir).verdict == "finished"
    assert hang(hung.dir / "first", after=AFTER).verdict == "deadlock"
    assert hang(cwd="/", env={"YAC_PAK_TRACE_DIR": str(hung.dir)}).verdict == "finished"


def test_help():
    assert "hang" in pak("--help").stdout
    result = pak("hang", "--help")
    assert result.stderr == ""
    for option in "--json", "--after", "--watch", "--timeout":
        assert option in result.stdout


@pytest.mark.parametrize("words, cause", [
    (["hnag"], "hnag"),
    (["hang", "--jsno"], "--jsno"),
    (["hang", "--after"], "--after"),
    *((["hang", "--after", value], "--after") for value in ["soon", "-1", "nan", "1x", ""]),
    (["hang", "--watch", "--timeout", "never"], "--timeout"),
    (["hang", "--watch", "--timeout", "-5"], "--timeout"),
    (["hang", "--timeout", "5"], "--watch"),
    (["hang", "pak_trace", "surplus"], "surplus"),
    (["hang", "--json", "nowhere"], "nowhere"),
    (["hang", "empty"], "empty"),
    (["hang", "notes.txt"], "notes.txt"),
], ids=str)
def test_bad_usage_names_its_cause(tmp_path, words, cause):
    make_run(tmp_path / "pak_trace", "--ranks", 2, "--ending", "finished")
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("no trace\n")
    result = pak(*words, status=2, cwd=tmp_path)
    assert result.stdout == ""
    assert cause in result.stderr
