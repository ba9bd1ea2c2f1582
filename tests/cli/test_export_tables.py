"""The CSV tables of `pak export`: events, timers and steps."""

import csv
import io

import pytest

import synthetic
from exports import Perfetto, nanoseconds
from pak_tool import pak


def table(name, run, *options):
    done = pak("export", "--format", name, "-o", "-", run, *options)
    return list(csv.DictReader(io.StringIO(done.stdout, newline=""))), done.stderr


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


@pytest.fixture
def run(tmp_path):
    run = synthetic.Run(tmp_path / "run", {"air": 1, "sea": 1}, preloaded=True)
    for rank in run.ranks:
        for day in 1, 2:
            with rank.timer("step"):
                rank.timed("solve", 8 + rank.rank)
                with rank.timer("couple"):
                    rank.put("=sst", 2 - rank.rank, grid="a,b", put_idx=0, datetime="-0001-01-01")
            rank.step(f"2000-01-0{day}")
    return run


def test_events_have_the_columns_of_the_rows(run):
    run.ranks[1].send(0, 16, 1, tag=7)
    run.ranks[1].begin("MPI", "MPI_Recv", role="recv", peer="any", tag="any", comm=0)
    run.ranks[1].compute(5)
    rows, messages = table("events", run.write())
    assert messages == "" and len(rows) == 22
    assert cells(rows[1:2], "component", "type", "name", "grid", "put_idx", "datetime", "depth",
                 "tstart", "duration", "peer") == [
        ("air", "PUT", "'=sst", "a,b", "0", "-0001-01-01", "2", "8.000000000",
         "2.000000000", "")]
    assert cells(rows[-2:], "rank", "pak", "role", "peer", "tag", "bytes", "unfinished",
                 "tend") == [
        ("1", "1", "send", "0", "7", "16", "0", "21.000000000"),
        ("1", "1", "recv", "-1", "-1", "", "1", "26.000000000")]


def test_times_are_those_of_the_other_exports_when_a_clock_drifts(run):
    run.ranks[1].clock_checks = [(0, 0, 1e-6), (20, 0.002, 1e-6)]
    timeline = Perfetto(run.write())
    events, _ = table("events", run.path)
    assert sorted((int(row["rank"]), nanoseconds(row["tstart"]), nanoseconds(row["tend"]))
                  for row in events) == sorted((each.rank, each.start, each.end)
                                               for each in timeline.slices + timeline.marks)
    steps, _ = table("steps", run.path)
    assert cells(steps, "component", "tend") == [
        (row["component"], row["tend"]) for row in events if row["type"] == "STEP"]
    assert float(steps[-1]["tend"]) == pytest.approx(19.998)


def test_timers_are_exact_whatever_rows_were_dropped(run):
    run.ranks[1].keep = slice(-1, None)
    rows, messages = table("timers", run.write(), "--ranks", 1)
    assert messages == "" and set(cells(rows, "rank", "component")) == {("1", "sea")}
    assert [(row["path"], int(row["depth"]), int(row["calls"]), float(row["inclusive"]),
             float(row["exclusive"])) for row in rows] == [
        ("step", 0, 2, 20, 0), ("step/solve", 1, 2, 18, 18), ("step/couple", 1, 2, 2, 2),
        ("[exchanges]", 0, 0, 2, 0), ("[exchanges]/PUT =sst", 1, 2, 2, 2)]
    assert "the export lacks: 9" in table("events", run.path)[1]


def test_selection(run):
    options = ("--ranks", 0, "--from", 11, "--to", 12)
    assert cells(table("events", run.write(), *options)[0], "rank", "name", "tstart") == [
        ("0", "solve", "10.000000000"), ("0", "step", "10.000000000")]
    assert cells(table("steps", run.path, *options)[0], "component", "step") == [("air", "2")]
    assert cells(table("timers", run.path, *options)[0], "path", "inclusive") == [
        ("step", "1.000000000"), ("step/solve", "1.000000000")]


@pytest.mark.parametrize("name", ["events", "timers", "steps"])
def test_empty_table_has_its_column_names(name, tmp_path):
    run = synthetic.Run(tmp_path / "run", {"air": 1}).write()
    (line,) = pak("export", "--format", name, "-o", "-", run).stdout.splitlines()
    assert "component" in line.split(",")
