"""Communicators that span a model's world and one that it has spawned."""

import json

import pytest

import harness
from pak_tool import hang, pak
from tracefiles import RunDir
from .support import is_open_mpi, named, program, traced

# Shared memory does not reach into another world.
LOOPBACK = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo",
            "OMPI_MCA_oob_tcp_if_include": "lo"}


@pytest.fixture(autouse=True)
def can_spawn():
    if not is_open_mpi():
        pytest.skip("not every build of MPICH can spawn")


def plain(_, scenario):
    return [program("spawning"), scenario]


def run(launcher, scenario, parents, children, parent=plain, child=plain):
    """Gives the job and the parents' run, whose command line includes the children's."""
    job = launcher.run([*parent("spawning", scenario), children, *child("spawning", scenario)],
                       ranks=parents, env={**LOOPBACK, **harness.tracing()}, timeout=30)
    assert job.messages == []
    (path,) = [file.parent for file in launcher.cwd.glob("pak_trace/*/trace_metadata.json")
               if not file.parent.is_symlink()
               and json.loads(file.read_text())["command_line"].count(scenario) == 2]
    return job, path


def places(path):
    return [tuple(trace.header[key] for key in ("component", "world_rank", "world_size"))
            for _, trace in sorted(RunDir(path).traces().items())]


def test_spawned_ranks_are_numbered_after_the_world(launcher):
    job, path = run(launcher, "all", 2, 2)
    assert places(path) == [("parent", "0", "4"), ("parent", "1", "4"),
                            ("child", "2", "4"), ("child", "3", "4")]
    assert "all 4 ranks" in hang(path).reason
    assert "4 ranks" in job.stdout and "4 ranks" in pak("summary", path).stdout


@pytest.mark.parametrize("children", [1, 2])
def test_pak_of_two_worlds_joins_no_preloaded_one(launcher, children):
    _, path = run(launcher, "first_ranks", 2, children, traced, traced)
    assert places(path / "pak-2") == [("parent", "0", "3"), ("child", "2", "3")]
    assert hang(path).verdict == "finished"


def test_communicators_led_by_spawned_ranks_are_told_apart(launcher):
    _, path = run(launcher, "pairs", 2, 2, traced)
    traces = RunDir(path).traces()
    (barrier,), (broadcast,) = named(traces[0], "MPI_Barrier"), named(traces[1], "MPI_Bcast")
    assert None not in (barrier.comm, broadcast.comm) and barrier.comm != broadcast.comm


def test_communicator_in_use_is_not_taken_for_one_of_the_other_world(launcher):
    run(launcher, "first_paks", 2, 1)


def test_paks_do_not_keep_the_worlds_connected(launcher):
    job, _ = run(launcher, "left_over", 2, 2)
    assert job.stdout.count("this rank only") == 4
