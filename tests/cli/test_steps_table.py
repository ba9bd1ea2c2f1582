"""`pak steps`, on runs whose figures are known by construction."""

import csv
import io
import json

import pytest

from harness import scenario, tracing
from pak_tool import pak
from synthetic import Run

FIXED = ["component", "step", "datetime", "tstart", "tend", "duration"]


def rows_of(*words):
    return list(csv.reader(io.StringIO(pak("steps", *words).stdout, newline="")))


def column(name, *words):
    names, *rows = rows_of(*words)
    return [float(row[names.index(name)]) for row in rows]


@pytest.fixture
def run(tmp_path):
    """The ocean's step n has 1 s of solve itself and n halos of 0.25 s; step 2 has 5 s of io."""
    run = Run(tmp_path / "run", {"ocean": 2, "ice": 1})
    for rank in run.component("ocean"):
        for step in (1, 2, 3):
            with rank.timer("solve"):
                rank.compute(1)
                for _ in range(step):
                    rank.timed("halo", 0.25)
            if step == 2:
                rank.timed("io", 5)
            rank.step(f"2000-01-0{step}")
    run.ranks[2].timed("melt", 7)
    run.ranks[2].step()
    return run.write()


@pytest.fixture
def ocean(run):
    return run / "timer_stats_ocean.csv"


def edit(path, change):
    path.write_bytes(change(path.read_text()).encode())


def test_a_row_for_each_step_and_a_column_for_each_timer(run):
    names, *rows = rows_of(run)
    assert (names[:6], sorted(names[6:])) == (FIXED, ["halo", "io", "melt", "solve"])
    order = [names.index(name) for name in FIXED[3:] + ["melt", "solve", "halo", "io"]]
    assert [row[:3] + [float(row[i]) if row[i] else None for i in order] for row in rows] == [
        ["ice", "1", "", 0, 7, 7, 7, None, None, None],
        ["ocean", "1", "2000-01-01", 0, 1.25, 1.25, None, 1.25, 0.25, 0],
        ["ocean", "2", "2000-01-02", 1.25, 7.75, 6.5, None, 1.5, 0.5, 5],
        ["ocean", "3", "2000-01-03", 7.75, 9.5, 1.75, None, 1.75, 0.75, 0]]


def test_metric_and_component(run):
    assert column("solve", run, "--component", "ocean", "--metric", "exclusive") == [1, 1, 1]
    assert column("halo", run, "--component", "ocean", "--metric", "calls") == [1, 2, 3]
    assert rows_of(run, "--component", "ice")[0] == FIXED + ["melt"]


def test_json(run):
    result = json.loads(pak("steps", "--json", run).stdout)
    ice, ocean = result["components"]
    assert (result["run_id"], result["metric"], ice["world_rank"]) == ("run", "inclusive", 2)
    assert ocean["steps"][2] == dict(step=3, datetime="2000-01-03", tstart=7.75, tend=9.5,
                                     duration=1.75, timers=dict(solve=1.75, halo=0.75, io=0),
                                     step_count=1, first_step=3, longest_step=1.75)
    assert not ocean["merged"]


def test_names_stay_text_and_never_collide(tmp_path):
    timers = ["step", "step_2", "Solve", "solve", "Duration ", "=1+1", 'a,"b"\n#c=d', "'x", "é",
              ""]
    run = Run(tmp_path, {"=sea": 1})
    for seconds, name in enumerate(timers, 1):
        run.ranks[0].timed(name, seconds)
    run.ranks[0].step("@now")
    names, row = rows_of(run.write())
    assert names[6:] == ["step_3", "step_2", "Solve", "solve_2", "Duration _2", "'=1+1",
                         'a,"b"\n#c=d', "''x", "é", "_2"]
    assert row[:3] == ["'=sea", "1", "'@now"]
    assert list(map(float, row[6:])) == list(range(1, 11))
    step, = json.loads(pak("steps", "--json", tmp_path).stdout)["components"][0]["steps"]
    assert list(step["timers"]) == timers


def test_a_step_cut_at_any_byte_is_left_out(ocean):
    text = ocean.read_text()
    for length in range(text.index("\n3,") + 2, len(text) - 1):
        ocean.write_text(text[:length])
        result = pak("steps", "--json", ocean)
        component, = json.loads(result.stdout)["components"]
        assert ([step["step"] for step in component["steps"]], component["torn"]) == ([1, 2], True)
        assert "cut short" in result.stderr


def test_gaps_and_truncation_are_told(ocean):
    edit(ocean, lambda text: "".join(line for line in text.splitlines(True) if line[0] != "2")
         + "# truncated=max_bytes\n")
    result = pak("steps", "--json", ocean)
    component, = json.loads(result.stdout)["components"]
    assert (component["missing_steps"], component["truncated"]) == (1, True)
    assert "lacks 1 of 3 steps, first step 2" in result.stderr and "MAX_BYTES" in result.stderr


@pytest.mark.parametrize("old, new, cause", [
    ("io,1,5.0", "io,1,five", "inclusive is 'five"),
    ("io,1", "io,\0", "NUL bytes"),
    ("io,1", '"i"o,1', "quote"),
    ("io,1", "io,1,1", "9 cells"),
    (",,,6.5", ",,,9.5", "length"),
])
def test_a_damaged_line_costs_its_step_and_no_other(ocean, old, new, cause):
    edit(ocean, lambda text: text.replace(old, new))
    assert column("solve", ocean) == [1.25, 1.75]
    assert cause in pak("steps", ocean).stderr


@pytest.mark.parametrize("change", [
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace(",", ";").replace(".", ","),
    lambda text: text.replace(",", "\t"),
    lambda text: text.replace(",", ", "),
    lambda text: "My run,,\n\n" + text.replace("\n2,", "\n,,,\n2,"),
    lambda text: text.replace("\n2,", "\n , , , , , , , \n2,"),
    lambda text: text.replace("tend,timer", "TEND,Timer").rstrip("\n"),
    lambda text: "".join(",".join(line.split(",")[::-1]) + "\n" for line in text.splitlines()),
], ids="windows semicolons tabs padded title blank edited reversed".split())
def test_spreadsheet_forms(ocean, change):
    before = pak("steps", "--json", ocean).stdout
    edit(ocean, change)
    after = pak("steps", "--json", ocean)
    assert (after.stdout, after.stderr) == (before, "")


def test_further_paks_are_told_apart(run, ocean):
    (run / "pak-2").mkdir()
    (run / "pak-2" / ocean.name).write_text(ocean.read_text())
    assert [row[0] for row in rows_of(run, "--component", "ocean")[1:]] == (
        ["ocean"] * 3 + ["ocean (pak-2)"] * 3)


def test_output_file(run, ocean, tmp_path):
    assert pak("steps", run, "-o", tmp_path / "out.csv").stdout == ""
    assert (tmp_path / "out.csv").read_text() == pak("steps", run).stdout
    before = ocean.read_text()
    assert "is an input" in pak("steps", run, "-o", ocean, status=2).stderr
    assert ocean.read_text() == before
    assert "cannot write" in pak("steps", run, "-o", tmp_path / "no" / "out", status=2).stderr


def test_errors_name_their_cause(run, ocean, tmp_path):
    def error(*words):
        result = pak("steps", *words, status=2)
        assert result.stdout == ""
        return result.stderr

    assert "'ice', 'ocean'" in error(run, "--component", "air")
    assert "not 'mean'" in error(run, "--metric", "mean")
    assert "pak_step" in error(Run(tmp_path / "stepless", {"air": 1}).write())
    (tmp_path / "mac.csv").write_bytes(ocean.read_bytes().replace(b"\n", b"\r"))
    assert "CR alone" in error(tmp_path / "mac.csv")
    edit(ocean, lambda text: text.replace(",calls", ",count"))
    assert "no column is named 'calls'" in error(ocean)
    edit(ocean, lambda text: text.replace("format_version=1", "format_version=2"))
    assert "newer pak" in error(run)


def test_what_the_library_writes(launcher):
    launcher.run(scenario("model", "steps", "2000-01-01", "2000-01-02", "2000-01-03"),
                 env=tracing("live"))
    assert column('flux, "net"', launcher.run_dir().path, "--metric", "calls") == [1, 2, 3]
