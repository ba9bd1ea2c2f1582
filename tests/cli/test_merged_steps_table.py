"""`pak steps` on a file with merged steps, whose figures are known by construction."""

import json

import pytest

from pak_tool import pak
from synthetic import Run


@pytest.fixture
def ocean(tmp_path):
    """Step n has n halos of 1 s. The rows are steps 1 to 4, 5 to 6, and 7."""
    run = Run(tmp_path, {"ocean": 1, "ice": 1})
    for step in range(1, 8):
        for _ in range(step):
            run.ranks[0].timed("halo", 1)
        run.ranks[0].step(f"2000-01-0{step}")
    run.ranks[0].merged_steps = [4, 2]
    run.ranks[1].timed("step_count", 3)
    run.ranks[1].step()
    return run.write() / "timer_stats_ocean.csv"


def read(path, *words):
    result = pak("steps", "--json", path, *words)
    component, = json.loads(result.stdout)["components"]
    return component, result.stderr


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_csv_has_means_per_step_and_further_columns_at_the_end(ocean):
    result = pak("steps", ocean.parent)
    assert result.stdout.replace("00000000", "").splitlines() == [
        "component,step,datetime,tstart,tend,duration,step_count_2,halo,step_count,first_step,"
        "longest_step",
        "ice,1,,0.0,3.0,3.0,3.0,,1,1,3.0",
        "ocean,4,2000-01-04,0.0,10.0,2.5,,2.5,4,1,4.0",
        "ocean,6,2000-01-06,10.0,21.0,5.5,,5.5,2,5,6.0",
        "ocean,7,2000-01-07,21.0,28.0,7.0,,7.0,1,7,7.0"]
    assert "up to 4 steps were merged" in result.stderr and "lacks" not in result.stderr
    assert [line.split(",")[6] for line in pak("steps", ocean, "--metric", "calls").stdout.split()
            ] == ["halo", "2.5", "5.5", "7"]


@pytest.mark.parametrize("metric", ["inclusive", "exclusive", "calls"])
def test_json(ocean, metric):
    component, _ = read(ocean, "--metric", metric)
    assert [component[key] for key in ("merged", "missing_steps", "truncated")] == [True, 0, False]
    assert component["steps"][1] == dict(
        step=6, datetime="2000-01-06", tstart=10, tend=21, duration=5.5, step_count=2,
        first_step=5, longest_step=6, timers=dict(halo=5.5))


def test_steps_that_a_stall_has_cost_count_as_missing_and_not_in_the_mean(ocean):
    edit(ocean, "halo,10,10.000000000,10.000000000,4,", "halo,7,7,7,3,")
    edit(ocean, ",,,10.000000000,,4,", ",,,7,,3,")
    component, messages = read(ocean)
    step = component["steps"][0]
    assert (component["missing_steps"], step["duration"], step["timers"]["halo"]) == (
        1, 2.333333333, 2.333333333)
    assert "lacks 1 of 7 steps, first a step after 1" in messages


def test_a_row_cut_at_any_byte_is_left_out(ocean):
    text = ocean.read_text()
    for length in range(text.index("\n6,") + 2, text.index("\n7,") + 1):
        ocean.write_text(text[:length])
        component, _ = read(ocean)
        assert ([step["step"] for step in component["steps"]], component["torn"]) == ([4], True)


@pytest.mark.parametrize("cells, cause", [
    ("11,,0,5,6", "step_count does not fit"), ("11,,3,5,6", "step_count does not fit"),
    ("11,,2,,6", "step_count does not fit"), ("11,,,5,6", "step_count is ''"),
    ("11,,2,5,12", "longest_step does not fit"), ("11,,2,5,", "longest_step does not fit"),
    ("9,,2,5,6", "length"), ("11,,3,4,6", "out of order")])
def test_a_damaged_row_costs_its_steps_and_no_others(ocean, cells, cause):
    edit(ocean, "11.000000000,,2,5,6.000000000", cells)
    component, messages = read(ocean)
    assert ([step["step"] for step in component["steps"]], component["missing_steps"]) == (
        [4, 7], 2)
    assert cause in messages and "first step 5" in messages
