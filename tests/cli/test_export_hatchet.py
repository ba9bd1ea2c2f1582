"""`pak export --format hatchet`: the json-split layout, and figures known by construction."""

import json

import pytest

from pak_tool import pak
from synthetic import ORIGIN, Run


def export(run, *words, status=0):
    return pak("export", "--format", "hatchet", "-o", "-", run, *words, status=status)


def figures(run, *words):
    """{(path, rank): (exclusive, inclusive, calls)}, from a document checked for its layout."""
    document = json.loads(export(run, *words).stdout)
    assert document["columns"] == ["path", "mpi.rank", "sum#time.duration",
                                   "inclusive#sum#time.duration", "count"]
    assert [column["is_value"] for column in document["column_metadata"]] == [False] + [True] * 4
    paths = []
    for node in document["nodes"]:
        assert node["column"] == "path"
        paths.append((paths[node["parent"]] + "/" if "parent" in node else "") + node["label"])
    table = {(paths[node], rank): tuple(values) for node, rank, *values in document["data"]}
    assert len(table) == len(document["data"]) and len(set(paths)) == len(paths)
    return table


@pytest.fixture
def run(tmp_path):
    """The ocean, twice: 1 s of step itself, 2 s of solve, a GET of 1 s that is all MPI."""
    run = Run(tmp_path / "run", {"ocean": 1, "ice": 1}, preloaded=True)
    ocean, ice = run.ranks
    for _ in range(2):
        with ocean.timer("step"):
            ocean.compute(1)
            ocean.timed("solve", 2)
            row = ocean.begin("GET", "sst")
            ocean.recv(1, 8, 1)
            ocean.end(row)
    ice.timed('"melt"\n', 3)
    ice.until(1)
    ice.timed('"melt"\n', 2, thread=1)
    return run


ICE = {("ice", 1): (0, 5, 0), ('ice/"melt"\n', 1): (5, 5, 2)}
WHOLE = {("ocean", 0): (0, 8, 0), ("ocean/step", 0): (4, 8, 2), ("ocean/step/solve", 0): (4, 4, 2),
         ("[exchanges]", 0): (0, 2, 0), ("[exchanges]/GET sst", 0): (2, 2, 2),
         ("[MPI]", 0): (0, 2, 0), ("[MPI]/MPI_Recv", 0): (2, 2, 2), **ICE}


def test_totals_are_exact_whatever_rows_were_dropped(run):
    run.ranks[0].keep = slice(0)
    assert figures(run.write()) == WHOLE
    assert figures(run.path, "--ranks", 1) == ICE
    assert "lacks" not in export(run.path).stderr
    assert "lacks" in export(run.path, "--from", 0).stderr


def test_rows_give_what_the_totals_give(run):
    assert figures(run.write(), "--from", 0) == WHOLE


def test_a_window_cuts_events_and_counts_their_starts(run):
    assert figures(run.write(), "--from", 3.5, "--to", 6) == {
        ("ocean", 0): (0, 2.5, 0), ("ocean/step", 0): (1.5, 2.5, 1),
        ("ocean/step/solve", 0): (1, 1, 1),
        ("[exchanges]", 0): (0, 0.5, 0), ("[exchanges]/GET sst", 0): (0.5, 0.5, 0),
        ("[MPI]", 0): (0, 0.5, 0), ("[MPI]/MPI_Recv", 0): (0.5, 0.5, 0)}


def test_crossed_and_unfinished_regions(tmp_path):
    run = Run(tmp_path, {"air": 1})
    rank, = run.ranks
    first = rank.begin("REGION", "a")
    rank.until(1)
    rank.begin("REGION", "b")
    rank.until(3)
    rank.end(first)
    rank.timed("c", 4)
    rank.until(15)
    assert figures(run.write(), "--to", 99) == {
        ("air", 0): (0, 3, 0), ("air/a", 0): (1, 3, 1), ("air/a/b", 0): (10, 14, 1),
        ("air/a/b/c", 0): (4, 4, 1)}
    assert "1 of 1 ranks did not finish" in export(run.path).stderr


def test_the_paks_of_a_process_share_its_rows(run):
    second = Run(run.write() / "pak-2", {"ocean": 1})
    second.ranks[0].timed("step", 10)
    second.write()
    assert figures(run.path)["ocean/step", 0] == (14, 18, 3)


def test_an_empty_tree_is_refused(run):
    result = export(run.write(), "--from", 100, status=2)
    assert result.stdout == "" and "no timers, exchanges or MPI calls in that time" in result.stderr


def test_a_window_is_in_the_first_paks_times(tmp_path):
    first = Run(tmp_path / "run", {"ocean": 1})
    second = Run(first.path / "pak-2", {"coupler": 1})
    second.ranks[0].header = {"origin": ORIGIN + 10.0, "run_id": "run"}
    for each in (first, second):
        each.ranks[0].timed("work", 4)
        each.write()
    assert figures(first.path, "--from", 11) == {("coupler", 0): (0, 3, 0),
                                                 ("coupler/work", 0): (3, 3, 0)}
