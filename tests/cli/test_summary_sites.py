"""Time in MPI by call site and by region, in generated runs."""

import json

import pytest

from pak_tool import pak
from synthetic import Run


def summary(run, *words):
    return json.loads(pak("summary", "--json", run.write(), *words).stdout)


def text(run, *words):
    return pak("summary", run.write(), *words).stdout


def late_rank(path, components=None):
    """Each rank has the binary elsewhere. Rank 1 computes for 4 s in a step and the rest for 1."""
    run = Run(path, components or {"air": 3}, preloaded=True)
    for rank in run.ranks:
        base = 0x100000 * (1 + rank.rank)
        rank.module.update(base=hex(base), begin=hex(base), end=hex(base + 0x1000))
        rank.mpi("MPI_Init", 1, site=base + 1)
        for _ in range(2):
            with rank.timer("step"):
                rank.timed("physics", 4 if rank.rank == 1 else 1)
                with rank.timer("solver"):
                    rank.mpi("MPI_Barrier", 0 if rank.rank == 1 else 3, site=base + 0x10)
                rank.mpi("MPI_Allreduce", 1, site=base + 0x20, bytes=8)
        rank.mpi("MPI_Finalize", 9, site=base + 0x30)
    return run


def timers(result, view="timers"):
    return {timer["name"]: (timer["mpi_mean"], timer["work_mean"])
            for timer in result["timers"]["components"][0][view]}


@pytest.mark.parametrize("keep", [slice(None), slice(-2, None)])
def test_a_site_is_one_row_on_all_ranks_whatever_rows_are_kept(tmp_path, keep):
    run = late_rank(tmp_path)
    for rank in run.ranks:
        rank.keep = keep
    (sites,) = summary(run)["sites"]
    assert (sites["component"], sites["exact"], sites["count"]) == ("air", True, 2)
    barrier, allreduce = sites["costliest"]
    assert (barrier["function"], barrier["place"], barrier["calls"]) == (
        "MPI_Barrier", "model+0x10", 6)
    assert barrier["seconds"] == dict(min=0, mean=4, max=6, max_rank=0)
    assert (barrier["share"], allreduce["share"], allreduce["bytes"]) == (0.4, 0.2, 48)


def test_the_text(tmp_path):
    lines = [" ".join(line.split()) for line in text(late_rank(tmp_path)).splitlines()]
    at = lines.index("MPI call sites: seconds per rank")
    assert lines[at + 1:at + 3] == [
        "share mean min max rank ranks calls bytes function called in",
        "40.0 % 4.000000 0.000000 6.000000 0 3 6 0 MPI_Barrier model+0x10"]
    assert sum("Sites lack their lines" in line for line in lines) == 1
    assert any(line.endswith("MPI mean work mean shortest longest") for line in lines)
    assert next(line for line in lines if line.startswith("solver")).endswith("4.000000 0.000000")


def test_each_component_has_its_table(tmp_path):
    run = late_rank(tmp_path, {"air": 2, "sea": 1})
    assert [(each["component"], each["costliest"][0]["seconds"]["mean"])
            for each in summary(run)["sites"]] == [("air", 3), ("sea", 6)]
    assert "MPI call sites of sea:" in text(run)


def test_copies_of_a_binary_are_one_only_with_one_build_id(tmp_path):
    run = late_rank(tmp_path)
    for rank, build_id in zip(run.ranks, ("aa", "aa", "bb")):
        rank.module.update(path=f"/nowhere/{rank.rank}/model", build_id=build_id)
    assert sorted(row["ranks"] for row in summary(run)["sites"][0]["costliest"]) == [1, 1, 2, 2]


def test_ten_are_shown_unless_all_are_asked_for(tmp_path):
    run = Run(tmp_path, {"air": 1}, preloaded=True)
    for number in range(1, 14):
        run.ranks[0].mpi("MPI_Barrier", number, site=number)
    assert [row["seconds"]["max"] for row in summary(run)["sites"][0]["costliest"]] == [
        *range(13, 3, -1)]
    assert len(summary(run, "--sites")["sites"][0]["costliest"]) == 13
    assert "and 3 more: see --sites" in text(run) and "--sites" not in text(run, "--sites")


@pytest.mark.parametrize("columns, seconds, calls", [({}, 12, 2), (dict(last_poll=9), 2, 1)])
def test_an_open_call_counts_but_a_loops_polls_only_once(tmp_path, columns, seconds, calls):
    run = Run(tmp_path, {"air": 1}, preloaded=True)
    (rank,) = run.ranks
    rank.mpi("MPI_Test", 2, site=0x10)
    rank.begin("MPI", "MPI_Test", site=0x10, **columns)
    rank.compute(10)
    (row,) = summary(run)["sites"][0]["costliest"]
    assert (row["seconds"]["max"], row["calls"], row["open"]) == (seconds, calls, calls - 1)


def test_older_sites_are_a_share_of_the_time_until_then(tmp_path):
    run = Run(tmp_path, {"air": 1}, preloaded=True, mode="flight")
    (rank,) = run.ranks
    rank.mpi("MPI_Barrier", 2, site=0x10)
    rank.until(10)
    rank.state, rank.counts = "running", dict(sites_updated=4.0)
    (sites,) = summary(run)["sites"]
    assert (sites["age"], sites["exact"], sites["costliest"][0]["share"]) == (6, False, 0.5)
    assert "up to 6.00 s older" in text(run)


def test_files_without_sites_give_no_figures_even_for_an_open_call(tmp_path):
    run = late_rank(tmp_path)
    run.ranks[0].begin("MPI", "MPI_Recv", site=0x100040)
    run.ranks[0].totals["site"] = []
    (sites,) = summary(run)["sites"]
    assert (sites["ranks"], sites["count"], sites["exact"]) == (2, 2, False)
    for rank in run.ranks:
        rank.totals["site"] = []
    assert summary(run)["sites"] == [] and "call sites" not in text(run)


def test_absurd_figures_and_names_stay_harmless(tmp_path):
    run = late_rank(tmp_path)
    for rank in run.ranks:
        rank.module["path"] = "/nowhere/\x1b[2J"
        rank.counts = dict(sites_updated=-1e9)
        rank.totals["site"] = 12 * [
            dict(name="\x1b[2J%s", address=rank.module["begin"], calls=2**63 - 1, seconds=1e9,
                 bytes=2**63 - 1),
            dict(name="MPI_Send", address="0x7fffffffffffffff", calls=1, seconds=-1.0),
            dict(calls=1)]
    assert "\x1b" not in text(run)
    huge, unplaced = summary(run)["sites"][0]["costliest"]
    assert (huge["calls"], huge["share"]) == (2**63 - 1, None)
    assert (unplaced["place"], unplaced["seconds"]["max"]) == ("other places", 0)


@pytest.mark.parametrize("view", ["timers", "flat"])
def test_a_regions_time_in_mpi_includes_the_regions_below_it(tmp_path, view):
    figures = timers(summary(late_rank(tmp_path)), view)
    assert [figures[name] for name in ("step", "physics", "solver", "MPI_Barrier")] == [
        (6, 4), (0, 4), (4, 0), (None, None)]


def test_a_recursion_counts_once_in_the_flat_view(tmp_path):
    run = Run(tmp_path, {"air": 1}, preloaded=True)
    (rank,) = run.ranks
    with rank.timer("cycle"), rank.timer("cycle"):
        rank.mpi("MPI_Barrier", 2)
        rank.compute(3)
    assert timers(summary(run), "flat")["cycle"] == (2, 3)


@pytest.mark.parametrize("traced_ranks", [0, 1])
def test_time_in_mpi_is_unknown_unless_all_ranks_give_it(tmp_path, traced_ranks):
    run = late_rank(tmp_path)
    for rank in run.ranks[traced_ranks:]:
        rank.totals["timer"] = [dict(name="step", thread=0, calls=2, inclusive=9.0, exclusive=9.0)]
    assert timers(summary(run))["step"] == (None, None)
    assert ("MPI mean" in text(run)) == (traced_ranks > 0)
