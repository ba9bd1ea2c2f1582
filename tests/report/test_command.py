"""`pak report` as a command."""

import subprocess

import pytest

from harness import BUILD_DIR
from pak_tool import page_data, pak, report_data
from synthetic import Run

from .runs import coupled


def test_a_window_brings_back_the_events_and_their_links(tmp_path):
    subprocess.run([BUILD_DIR / "tests/bench/make_run", "--ranks", "40", "--steps", "130",
                    "--ending", "deadlock", tmp_path], check=True)
    whole = report_data(tmp_path)["timeline"]
    assert not whole["has_events"] and not any(lane["events"] for lane in whole["lanes"])
    part = report_data(tmp_path, "--from", 6.5, "--to", 13)["timeline"]
    assert all(lane["events"] for lane in part["lanes"]) and part["links"]
    assert (part["begin"], part["end"]) == (6.5e9, 13e9) and 1000 < part["event_count"] < 10_000


@pytest.mark.parametrize("window, message", [
    (("--from", 50), "between --from and --to; the run's events are from 5.000 s to 45.000 s"),
    (("--to", 1), "no event lies between"), (("--from", 6, "--to", 7), None),
    (("--from", 20, "--to", 30), "were dropped: the mode flight keeps only")])
def test_a_window_without_rows_is_told_on_stderr_and_on_the_page(tmp_path, window, message):
    run = Run(tmp_path / "run", {"model": 1}, mode="flight")
    run.ranks[0].until(5)
    with run.ranks[0].timer("loop"):
        for _ in range(40):
            run.ranks[0].timed("work", 1)
    run.ranks[0].keep = [slice(5), slice(-5, None)]
    result = pak("report", "-o", "-", *window, run.write())
    lack = page_data(result.stdout)["timeline"]["lack"]
    assert result.stderr == (f"pak: {lack}\n" if message else "")
    assert message in lack if message else lack is None


@pytest.mark.parametrize("other_runs_for, is_told", [(40, False), (10, True)])
def test_one_rank_without_rows_does_not_hide_those_of_another(tmp_path, other_runs_for, is_told):
    run = Run(tmp_path / "run", {"model": 2}, mode="flight")
    for rank, seconds in zip(run.ranks, (40, other_runs_for)):
        for _ in range(seconds):
            rank.timed("work", 1)
    run.ranks[0].keep = [slice(5), slice(-5, None)]
    result = pak("report", "-o", "-", "--from", 20, "--to", 30, run.write())
    assert ("were dropped" in result.stderr) == is_told
    assert bool(page_data(result.stdout)["timeline"]["lack"]) == is_told


@pytest.mark.slow
def test_a_small_component_keeps_its_lane_where_ranks_are_left_out(tmp_path):
    run = Run(tmp_path / "run", {"air": 4097, "io": 1, "sea": 2})
    for rank in run.ranks:
        rank.timed("work", 1)
    timeline = report_data(run.write())["timeline"]
    assert [lane["rank"] for lane in timeline["lanes"]] == [*range(0, 4097, 2), 4097, 4098]


def test_the_longest_timers_of_a_step_are_shown_however_many_came_before(tmp_path):
    run = Run(tmp_path / "run", {"air": 1})
    for number in range(300):
        run.ranks[0].timed(f"timer_{number}", number)
    run.ranks[0].step("2000-01-01T00:00:00")
    (chart,) = report_data(run.write())["steps"]
    assert chart["timers"] == [f"timer_{299 - i}" for i in range(7)]
    assert chart["bars"][0]["exclusive"] == [299 - i for i in range(7)]


def test_names_and_steps_past_their_limits_are_thinned(tmp_path):
    run = Run(tmp_path / "run", {"air": 1})
    for number in range(9000):
        run.ranks[0].event("REGION", f"region_{number}", 1, component=f"part_{number % 50}")
        run.ranks[0].step()
    data = report_data(run.write())
    assert 4000 < len(data["timeline"]["kinds"]) <= 4096
    assert [mark["first"] for mark in data["steps"][0]["marks"]] == list(range(1, 9001, 2))


def test_writes_report_html_by_default_and_names_damage_once(tmp_path):
    path = coupled(tmp_path).write()
    trace = path / "trace_air_000000.csv"
    trace.write_text(trace.read_text().replace(",REGION,physics,", ",REGION,phy,sics,", 1))
    result = pak("report", path, cwd=tmp_path)
    assert (result.stdout, result.stderr.count(trace.name)) == ("", 1)
    assert (tmp_path / "report.html").read_text().endswith("</html>\n")


def test_errors_name_their_cause_and_spare_an_earlier_page(tmp_path):
    path, page = coupled(tmp_path).write(), tmp_path / "page.html"
    page.write_text("earlier")
    assert "absent" in pak("report", "-o", page, tmp_path / "absent", status=2).stderr
    assert "--to" in pak("report", "-o", page, "--from", 2, "--to", 1, path, status=2).stderr
    assert "No such file" in pak("report", "-o", tmp_path / "no/page", path, status=2).stderr
    assert "No space" in pak("report", "-o", "/dev/full", path, status=2).stderr
    for trace in path.glob("trace_*.csv"):
        trace.unlink()
    assert "no rank" in pak("report", "-o", page, path, status=2).stderr
    assert page.read_text() == "earlier"
