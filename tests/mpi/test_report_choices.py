"""pak_report_with and YAC_PAK_REPORT."""

import io
import json
import re

import pandas
import pytest

from harness import scenario, tracing

NORTH, SOUTH = "ocean_north_fluxes", "ocean_south_fluxes"


def report(options, result=0, *only_rank):
    return scenario("model", "report", options, result, *only_rank)


def text_rows(job):
    return [(name, int(calls))
            for name, calls in re.findall(r"^( *\S+) +(\d+) +\d+ +\d+\.", job.stdout, re.MULTILINE)]


def csv_table(job):
    return pandas.read_csv(io.StringIO(job.stdout), comment="#")


def test_tree_as_text(launcher):
    assert text_rows(launcher.run(report("tree,text"), 2)) == [
        (NORTH, 2), ("  halo", 2), ("    halo", 2), ("halo", 3), (SOUTH, 2)]


def test_flat_as_text(launcher):
    job = launcher.run(report("FLAT"))
    assert dict(text_rows(job)) == {NORTH: 1, "halo": 3, SOUTH: 1}


@pytest.mark.parametrize("view, rows", [("tree", 5), ("flat", 3)])
def test_csv_has_the_figures_of_the_json(launcher, view, rows):
    table = csv_table(launcher.run(report(f"csv {view}"), 2, tracing()))
    (component,) = launcher.run_dir().report().components.values()
    timers = component.flat if view == "flat" else list(map(vars, component.timers.values()))
    assert len(table) == len(timers) == rows
    for row, timer in zip(table.fillna(-1).to_dict("records"), timers):
        expected = {name: -1 if value is None else value for name, value in timer.items()}
        assert {name: row[name] for name in timer} == pytest.approx(expected, abs=1e-6)


def test_json_is_the_saved_report_and_flat_counts_a_recursion_once(launcher):
    printed = json.loads(launcher.run(report("json"), env=tracing()).stdout)
    run = launcher.run_dir()
    assert printed == json.loads((run.path / "timer_report.json").read_text())
    component = run.report().component
    exclusive = [timer["exclusive_mean"] for timer in component.flat]
    assert exclusive == sorted(exclusive, reverse=True)
    (halo,) = (timer for timer in component.flat if timer["name"] == "halo")
    assert halo["mean"] == pytest.approx(
        component.timers[NORTH, "halo"].mean + component.timers["halo", ].mean, abs=3e-9)


@pytest.mark.parametrize("options, env", [("local,csv", {}),
                                          ("", {"YAC_PAK_REPORT": "csv,local"})])
def test_local_needs_no_other_rank(launcher, options, env):
    table = csv_table(launcher.run(report(options, 0, 1), 2, {**tracing(), **env}))
    assert list(table.calls) == [1, 1, 1, 2, 1]
    assert set(table.ranks) == set(table.slowest_rank) == {1}


def test_width_comes_with_a_legend(launcher):
    job = launcher.run(report("width=12"))
    assert [name for name, _ in text_rows(job)] == [
        "ocean..luxes", "  halo", "    halo", "halo", "ocea..uxes~2"]
    assert job.stdout.endswith(f"\nocean..luxes = {NORTH}\nocea..uxes~2 = {SOUTH}\n")


def test_variable_overrides_only_what_it_names(launcher):
    job = launcher.run(report("flat,json"), env={"YAC_PAK_REPORT": "csv"})
    assert sorted(csv_table(job).name) == ["halo", NORTH, SOUTH]


@pytest.mark.parametrize("word", ["xml", "width=11", "width=x", "width=-1"])
def test_bad_word_is_named_and_the_report_is_still_made(launcher, word):
    job = launcher.run(report(f"{word},csv", -2))
    assert word in job.messages[0]
    assert len(csv_table(job)) == 5


def test_bad_variable_is_named(launcher):
    job = launcher.run(report("csv"), env={"YAC_PAK_REPORT": "xml"})
    (warning,) = job.messages
    assert "YAC_PAK_REPORT=xml" in warning
    assert len(csv_table(job)) == 5
