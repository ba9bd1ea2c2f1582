"""The tool's reading of histories whose right answers are known by construction."""

import csv
import io
import json

import pytest

from pak_tool import pak
from synthetic import Run

from .support import export, history, summary_waits


def give(rank, *waits, length=10.0):
    """One bin for each list of waits."""
    rank.totals["history"] = [
        dict(end=length * (number + 1), mpi=2.0, cpu=3.0, memory=1000 * (number + 1), waits=each)
        for number, each in enumerate(waits)]
    rank.until(length * len(waits))


def coupled(tmp_path, **options):
    """air has the ranks 0-1, sea 2-3 and ice 4."""
    run = Run(tmp_path / "run", {"air": 2, "sea": 2, "ice": 1}, preloaded=True, **options)
    for rank in run.ranks:
        give(rank, "")
    return run


def waits(run, rank):
    """{column: a list with the seconds of each bin}, without the sum and the empty columns."""
    bins = history(run.write(), "--ranks", rank).loc[:, "within_component":]
    return {name.removeprefix("waiting_for_"): pytest.approx(list(bins[name]))
            for name in bins if bins[name].any()}


def test_columns_and_rows(tmp_path):
    run = Run(tmp_path / "run", {"air": 1, "sea": 1}, preloaded=True)
    give(run.ranks[0], "")
    give(run.ranks[1], "1.5/ranks/0+0.25/ranks/1+0.125/other", "")
    assert export(run.write()).stdout.replace("000000", "").splitlines() == [
        "rank,pak,component,tstart,tend,mpi,cpu,memory,waiting,within_component,unattributed,"
        "unknown_component,waiting_for_air,waiting_for_sea",
        "0,1,air,0.000,10.000,2.000,3.000,1000,0.000,0.000,0.000,0.000,0.000,0.000",
        "1,1,sea,0.000,10.000,2.000,3.000,1000,1.500,0.250,0.125,0.000,1.500,0.000",
        "1,1,sea,10.000,20.000,2.000,3.000,2000,0.000,0.000,0.000,0.000,0.000,0.000"]


@pytest.mark.parametrize("peers, expected", [
    ("0", {"air": [4]}), ("2-3", {"within_component": [4]}), ("1-3", {"air": [4]}),
    ("3-4", {"ice": [4]}), ("1-4", {"air": [4], "ice": [4]})])
def test_peers_are_named_by_their_component(tmp_path, peers, expected):
    run = coupled(tmp_path)
    give(run.ranks[2], f"4/ranks/{peers}")
    assert waits(run, 2) == expected
    assert history(run.path, "--ranks", 2).waiting.sum() == (0 if peers == "2-3" else 4)


def test_peer_without_files(tmp_path):
    run = coupled(tmp_path)
    run.ranks[4].missing = True
    give(run.ranks[2], "4/ranks/4")
    assert waits(run, 2) == {"unknown_component": [4]}


def test_peer_that_the_stride_left_out_may_be_of_the_own_component(tmp_path):
    run = coupled(tmp_path, stride=2)
    give(run.ranks[2], "4/ranks/3")
    assert waits(run, 2) == {"unattributed": [4]}


def test_fields_are_named_by_their_other_end(tmp_path):
    run = coupled(tmp_path)
    air, sea, ice = run.ranks[0], run.ranks[2], run.ranks[4]
    air.put("a/b")
    sea.get("a/b")
    sea.get("orphan")
    for index, target in enumerate((air, ice)):
        sea.declare("sea", "sst", target.component, "sst", index)
        sea.put("sst", put_idx=index)
        target.get("sst")
    give(sea, "1/GET/a/b+2/PUT.1/sst+4/GET/orphan")
    assert waits(run, 2) == {"air": [1], "ice": [2], "unknown_component": [4]}


def test_collective_waits_only_until_the_other_component_has_come(tmp_path):
    run = coupled(tmp_path)
    for rank, arrival in zip(run.ranks, (0, 9, 2, 4, 6)):
        give(rank, f"{9 - arrival}/comm/0")
    assert waits(run, 0) == {"sea": [4], "ice": [2], "within_component": [3]}
    assert waits(run, 1) == {}
    assert waits(run, 2) == {"ice": [4], "air": [3]}


def test_components_that_take_turns_wait_for_each_other(tmp_path):
    run = Run(tmp_path / "run", {"air": 1, "sea": 1}, preloaded=True)
    give(run.ranks[0], "3/comm/0")
    give(run.ranks[1], "7/comm/0")
    assert (waits(run, 0), waits(run, 1)) == ({"sea": [3]}, {"air": [7]})


def test_collective_of_one_component(tmp_path):
    run = coupled(tmp_path)
    give(run.ranks[2], "3/comm/77")
    give(run.ranks[3], "2/comm/77")
    assert waits(run, 2) == {"within_component": [3]}


def test_wildcard_goes_to_the_rank_that_answered_it_later(tmp_path):
    run = coupled(tmp_path)
    give(run.ranks[2], "4/any_in/0", "10/any_in/0", "14/answerer/0+1/ranks/0+2/any/3-4",
         "2/answerer/4+5/any_in/0")
    run.ranks[2].state = "running"
    assert waits(run, 2) == {"air": [4, 10, 1, 0], "ice": [0, 0, 2, 0],
                             "unattributed": [0, 0, 0, 5]}


@pytest.mark.parametrize("senders, column", [
    ("any/2-3", "within_component"), ("any/0-1", "air"), ("any/1-3", "unattributed"),
    ("any_in/0", "unattributed"), ("any_in/5", "within_component"), ("any_in/6", "ice"),
    ("any_in/7", "unattributed")])
def test_wildcard_without_an_answerer_is_named_only_if_there_is_no_doubt(tmp_path, senders, column):
    run = coupled(tmp_path)
    world, own, inter = (dict(id=id, kind=kind) for id, kind in
                         ((0, "intra"), (5, "intra"), (6, "inter")))
    run.ranks[2].totals["comm"] = [world, own, inter]
    run.ranks[4].totals["comm"] = [world, inter]
    give(run.ranks[2], f"4/{senders}")
    assert waits(run, 2) == {column: [4]}


def test_wait_of_an_unknown_kind_or_without_room_is_still_counted(tmp_path):
    run = coupled(tmp_path)
    give(run.ranks[2], "2/disk/sda", "+".join(10 * ["1/ranks/0"]))
    assert waits(run, 2) == {"unattributed": [2, 2], "air": [0, 8]}


@pytest.mark.parametrize("text", ["1", "x/other", "-1/other", "1/ranks", "1/ranks/3-2",
                                  "1/comm/x", "1/GET", "1/PUT.x/sst", "1/other+",
                                  "1/ranks/99999999999"])
def test_damaged_bin_is_named_and_skipped(tmp_path, text):
    run = coupled(tmp_path)
    give(run.ranks[2], "1/ranks/0", text)
    result = export(run.write(), "--ranks", 2)
    assert "trace_sea_000002.csv:" in result.stderr
    assert len(result.stdout.splitlines()) == 2


def test_window_keeps_the_bins_that_reach_into_it(tmp_path):
    run = coupled(tmp_path)
    give(run.ranks[2], *5 * [""])
    bins = history(run.write(), "--ranks", "1-2", "--from", 10, "--to", 25)
    assert list(zip(bins["rank"], bins.tstart, bins.tend)) == [(2, 10, 20), (2, 20, 30)]
    assert "no history reaches" in export(run.path, "--from", 50, status=2).stderr


def test_names_are_safe_for_a_spreadsheet(tmp_path):
    run = Run(tmp_path / "run", {'=a,"b"': 1})
    give(run.ranks[0], "")
    names, row = csv.reader(io.StringIO(export(run.write()).stdout))
    assert (names[-1], row[2], len(row)) == ('waiting_for_=a,"b"', '\'=a,"b"', len(names))


def test_ranks_without_a_history_are_counted(tmp_path):
    run = coupled(tmp_path)
    del run.ranks[0].totals["history"]
    assert "1 of 5 ranks left no history" in export(run.write()).stderr
    assert export(run.path, "--ranks", 0, status=2).stdout == ""


def late_waiter(tmp_path, keep, has_history=True):
    """sea waits for air at first, and then for its own rank, in the same function."""
    run = coupled(tmp_path)
    for sea, neighbour in zip(run.component("sea"), (3, 2)):
        sea.until(0)
        for peer in 10 * [0] + 10 * [neighbour] + [4]:
            sea.recv(peer, 8, 1)
        sea.keep = keep
        give(sea, "10/ranks/0", f"10/ranks/{neighbour}", "1.5/ranks/4+0.5/other")
    for rank in run.ranks:
        rank.until(30)
        if not has_history:
            del rank.totals["history"]
    return run


def test_summary_uses_the_history_where_rows_were_dropped(tmp_path):
    assert summary_waits(late_waiter(tmp_path, slice(-3, None)).write(), "sea") == pytest.approx(
        {"air": 10, "ice": 1.5})


def test_summary_keeps_to_the_rows_where_it_has_them_all(tmp_path):
    run = late_waiter(tmp_path, slice(None))
    run.ranks[0].send(2, 8)
    run.ranks[0].keep = slice(0)
    assert summary_waits(run.write(), "sea") == pytest.approx({"air": 10, "ice": 1})


def test_summary_without_a_history_scales_the_rows(tmp_path):
    run = late_waiter(tmp_path, slice(-3, None), has_history=False)
    assert summary_waits(run.write(), "sea") == pytest.approx({"ice": 7})


@pytest.mark.parametrize("listed", ["4/GET/flux", "4/other"])
def test_summary_counts_a_field_once(tmp_path, listed):
    run = late_waiter(tmp_path, slice(-1, None))
    run.ranks[0].put("flux")
    for sea in run.component("sea"):
        sea.get("flux", 4)
        sea.totals["history"][2]["waits"] = listed
    assert summary_waits(run.write(), "sea") == pytest.approx({"air": 14})
    summary = json.loads(pak("summary", "--json", run.path).stdout)
    assert summary["components"][1]["unattributed"] == pytest.approx(0)


@pytest.mark.parametrize("seconds, kinds", [(0.5, ["waiting", "split"]), (9, 2 * ["waiting"])])
def test_summary_gives_no_advice_if_much_is_unattributed(tmp_path, seconds, kinds):
    run = late_waiter(tmp_path, slice(-1, None))
    run.ranks[0].until(0)
    run.ranks[0].recv(2, 8, 0.1)
    run.ranks[0].until(30)
    for sea in run.component("sea"):
        give(sea, "9/ranks/0", "9/ranks/0", f"{seconds}/any_in/0")
    summary = json.loads(pak("summary", "--json", run.write()).stdout)
    assert [each["unattributed"] for each in summary["components"]] == [0, seconds, 0]
    assert [each["kind"] for each in summary["findings"] if each["kind"] in kinds] == kinds
    assert (summary["split"] is None) == (seconds == 9)
