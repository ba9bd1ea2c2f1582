"""A model's first pak joins the preloaded one."""

import csv

import pytest

import harness
from tracefiles import Report, RunDir
from .support import in_order, named, program, run_quietly, traced

STEP = [("REGION", "step", 0), ("GET", "wind", 1), ("MPI", "MPI_Barrier", 2)]


def outline(trace):
    return [(row.type, row.name, row.depth) for row in in_order(trace)]


@pytest.mark.parametrize("options", [(), ("--sync",), ("--mode", "instant"),
                                     ("--mode", "at_finalize")], ids=" ".join)
def test_regions_and_mpi_calls_share_one_trace(launcher, options):
    job = launcher.run(traced("joining", "nested", options=options), ranks=2)
    run = launcher.run_dir()
    assert run.files() == ["timer_report.json", "trace_metadata.json", "trace_ocean_000000.csv",
                           "trace_ocean_000001.csv"]
    for trace in run.traces().values():
        assert outline(trace) == [("MPI", "MPI_Init_thread", 0), *STEP, ("MPI", "MPI_Finalize", 0)]
        step, get, barrier = in_order(trace)[1:4]
        assert step.tstart <= get.tstart <= barrier.tstart <= barrier.tend <= get.tend <= step.tend
        assert (barrier.component, barrier.seq) == ("ocean", 0)
        assert trace.comments["state"] == "finished"
    assert job.stdout.count("step") == 1
    assert run.report().components["ocean"].calls["step", ] == 2


def test_the_report_divides_a_timer_into_mpi_and_work(launcher):
    job = launcher.run(traced("joining", "nested"), ranks=2, env={"YAC_PAK_REPORT": "csv"})
    run = launcher.run_dir()
    step = run.report().components["ocean"].timers["step", ]
    barriers = [named(trace, "MPI_Barrier")[0].duration for trace in run.traces().values()]
    assert step.mpi_mean == pytest.approx(float(sum(barriers)) / 2, rel=0.01, abs=1e-6)
    assert step.mpi_mean + step.work_mean == pytest.approx(step.mean)
    rows = {row["name"]: row for row in csv.DictReader(job.stdout.splitlines())}
    assert float(rows["step"]["mpi_mean"]) == step.mpi_mean
    assert rows["MPI_Barrier"]["work_mean"] == ""


def test_without_pak_run_the_time_in_mpi_is_unknown(launcher):
    job = launcher.run([program("joining"), "nested"], ranks=2, env=harness.tracing("live"))
    step = launcher.run_dir().report().components["ocean"].timers["step", ]
    assert (step.mpi_mean, step.work_mean) == (None, None) and "MPI mean" not in job.stdout


def test_second_pak_has_its_own_files(launcher):
    _, traces = run_quietly(launcher, traced("joining", "two_paks"))
    assert traces[1].names == ["MPI_Init_thread", "first", "MPI_Finalize"]
    assert RunDir(launcher.run_dir().path / "pak-2").trace(1).names == ["second"]


def test_joining_compares_the_clocks(launcher):
    _, traces = run_quietly(launcher, traced("joining", "deleted_early"))
    assert [len(trace.entries("clock_check")) for trace in traces.values()] == [1, 1]


def test_tracing_goes_on_after_pak_delete(launcher):
    _, traces = run_quietly(launcher, traced("joining", "deleted_early"))
    assert traces[1].names == ["MPI_Init_thread", "early", "MPI_Barrier", "MPI_Finalize"]


def test_pak_stays_usable_after_finalize(launcher):
    _, traces = run_quietly(launcher, traced("joining", "deleted_late"))
    assert outline(traces[1]) == [("MPI", "MPI_Init_thread", 0), ("REGION", "shutdown", 0),
                                  ("MPI", "MPI_Finalize", 1)]


def test_components_with_their_own_communicators(launcher):
    _, traces = run_quietly(launcher, traced("joining", "components"), ranks=3)
    assert [traces[rank].header["component"] for rank in range(3)] == [
        "atmosphere", "ocean", "ocean"]
    assert all(outline(trace)[2:-1] == STEP for trace in traces.values())
    assert len({named(trace, "MPI_Barrier")[0].comm for trace in traces.values()}) == 2
    run = launcher.run_dir()
    reports = {name: Report(run.path / name) for name in run.files("timer_report*")}
    assert {name: (list(report.components), report.component.calls["step", ])
            for name, report in reports.items()} == {
        "timer_report_000000.json": (["atmosphere"], 1), "timer_report_000001.json": (["ocean"], 2)}


@pytest.mark.parametrize("options", [(), ("--sync",)], ids=" ".join)
def test_each_rank_reports_alone_on_a_pak_that_nobody_joined(launcher, options):
    job = launcher.run(traced("joining", "report_default", options=options), ranks=2)
    assert job.stdout.count("pak timer report: 1 rank;") == 2


def test_each_rank_reports_alone_after_pak_delete(launcher):
    job = launcher.run(traced("joining", "report_default_after_delete"), ranks=3)
    assert job.stdout.count("unjoined") == 3
    ocean = Report(launcher.run_dir().path / "timer_report_000001.json")
    assert ocean.component.calls["step", ] == 2


def test_model_cannot_delete_the_preloaded_pak(launcher):
    _, traces = run_quietly(launcher, traced("joining", "delete_default"))
    assert traces[1].names == ["MPI_Init_thread", "MPI_Barrier", "MPI_Finalize"]


@pytest.mark.parametrize("preloaded", [0, 1])
def test_nobody_joins_unless_all_can(launcher, preloaded):
    apps = [harness.App([program("joining"), "nested"])] * 2
    apps[preloaded] = harness.App(traced("joining", "nested"))
    job = launcher.run(apps, env=harness.tracing())
    assert job.stdout.count("step") == 1
    top = launcher.run_dir()
    assert top.files("pak-*") == ["pak-2"]
    contents = [{rank: trace.names for rank, trace in run.traces().items()}
                for run in (top, RunDir(top.path / "pak-2"))]
    assert sorted(contents, key=len) == [
        {preloaded: ["MPI_Init_thread", "MPI_Barrier", "MPI_Finalize"]},
        {0: ["wind", "step"], 1: ["wind", "step"]}]


def test_unsuccessful_poll_does_not_enclose_later_regions(launcher):
    _, traces = run_quietly(launcher, traced("joining", "occasional_polls"), ranks=1)
    assert outline(traces[0])[1:-1] == [("REGION", "step", 0), ("MPI", "MPI_Iprobe", 1),
                                        ("REGION", "physics", 0)]
