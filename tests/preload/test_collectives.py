"""Collectives, one-sided synchronisation and file I/O."""

from .support import (LIFE_CYCLE, Call, assert_totals_match_rows, calls, in_order, named,
                      run_quietly, traced)

BLOCK = 12
ROOTED = ["Bcast", "Reduce", "Gather", "Gatherv", "Scatter", "Scatterv"]
ROOTLESS = ["Allgather", "Allgatherv", "Alltoall", "Alltoallv", "Alltoallw", "Reduce_scatter",
            "Reduce_scatter_block", "Scan", "Exscan", "Allreduce"]
NEIGHBOURS = ["allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw"]
# What they send has no one size.
UNEVEN = ("alltoallv", "alltoallw")


def run(launcher, scenario):
    return run_quietly(launcher, traced("collectives", scenario))[1]


def sequence(rows):
    """Checks that these are all the collectives of one communicator, and returns its id."""
    assert [row.seq for row in rows] == list(range(len(rows)))
    (comm,) = {row.comm for row in rows}
    assert comm not in (0, None)
    return comm


def test_blocking_and_nonblocking_collectives(launcher):
    names = ["Barrier", *ROOTED, *ROOTLESS]
    roots = [1 if name in ROOTED else None for name in names]
    ids = set()
    for trace in run(launcher, "all").values():
        split, *rows = [row for row in in_order(trace)
                        if row.name not in (*LIFE_CYCLE, "MPI_Wait")]
        assert (split.name, split.role, split.comm, split.seq) == (
            "MPI_Comm_split", "collective", 0, 0)
        assert [(row.name, row.role, row.peer) for row in rows] == [
            *((f"MPI_{name}", "collective", root) for name, root in zip(names, roots)),
            *((f"MPI_I{name.lower()}", "icollective", root) for name, root in zip(names, roots))]
        assert {row.name: row.bytes for row in rows if row.bytes != BLOCK
                and not row.name.lower().endswith((*UNEVEN, "barrier"))} == {}
        assert all((row.completed is not None) == (row.role == "icollective") for row in rows)
        ids.add(sequence(rows))
        assert_totals_match_rows(trace)

        (entry,) = [entry for entry in trace.entries("comm").values() if int(entry["id"]) in ids]
        assert (entry["kind"], entry["size"], entry["collectives"]) == ("intra", "2", "34")
        assert int(entry["rank"]) == 1 - int(trace.header["rank"])
        assert entry["recent"].split("+") == [row.name for row in rows[-8:]]
    assert len(ids) == 1


def test_neighbourhood_collectives(launcher):
    for trace in run(launcher, "neighbours").values():
        rows = [row for row in in_order(trace) if "neighbor" in row.name.lower()]
        assert [(row.name, row.role) for row in rows] == [
            *((f"MPI_Neighbor_{name}", "collective") for name in NEIGHBOURS),
            *((f"MPI_Ineighbor_{name}", "icollective") for name in NEIGHBOURS)]
        sequence(rows)


def test_arguments_that_mpi_ignores_are_left_alone(launcher):
    for trace in run(launcher, "ignored_arguments").values():
        assert calls(trace, ["MPI_Alltoallv"]) == [
            *(Call(f"MPI_{name}", "collective", None, None, BLOCK) for name in ROOTLESS[:3]),
            *(Call(f"MPI_{name}", "collective", 0, None, BLOCK) for name in ROOTED[2:])]
        assert len(named(trace, "MPI_Alltoallv")) == 1


def test_one_sided_synchronisation(launcher):
    ids = set()
    for rank, trace in run(launcher, "one_sided").items():
        _, *rows = [row for row in in_order(trace) if row.name.startswith("MPI_Win_")]
        assert [row.name[len("MPI_Win_"):] for row in rows] == (
            "fence fence post start complete wait post start complete test lock flush flush_local "
            "unlock lock_all flush_all flush_local_all unlock_all free").split()
        assert [(row.role, row.peer) for row in rows[10:18]] == (
            4 * [("sync", 1 - rank)] + 4 * [("sync", None)])
        assert {row.role for row in rows[2:9]} == {"sync"}
        collective = [row for row in rows if row.role == "collective"]
        assert collective == [rows[0], rows[1], rows[-1]]
        ids |= {sequence(collective), *(row.comm for row in rows[2:9] + rows[10:])}
        assert [entry["kind"] for entry in trace.entries("comm").values()
                if int(entry["id"]) in ids] == ["window"]
        assert named(trace, "MPI_Win_allocate")[0].comm not in ids
    assert len(ids) == 1


def test_collective_file_io_without_the_calls_that_mpi_makes_for_it(launcher):
    ids = set()
    for trace in run(launcher, "files").values():
        opening, *rows = in_order(trace)[1:-1]
        assert (opening.name, opening.comm, opening.seq) == ("MPI_File_open", 0, 0)
        assert [(row.name[len("MPI_File_"):], row.role, row.bytes or 0) for row in rows] == [
            (name, "collective", BLOCK * name.startswith(("read", "write"))) for name in
            "set_size set_view write_all write_ordered write_at_all sync read_at_all read_all "
            "close".split()]
        ids.add(sequence(rows))
        assert_totals_match_rows(trace)
    assert len(ids) == 1
    assert (launcher.cwd / "data").stat().st_size == 2 * BLOCK
