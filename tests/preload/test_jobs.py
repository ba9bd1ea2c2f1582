"""Whole launches: MPMD, --sync, and several jobs in one directory."""

import time

import pytest

from harness import MPICC, App, is_sanitized, scenario, tracing
from tracefiles import RunDir
from .support import assert_every_send_is_received, build, named, program, run_quietly, traced

RING = traced("process", "ring")


def runs_in(launcher):
    return [RunDir(path) for path in sorted((launcher.cwd / "pak_trace").iterdir())
            if path.name != "latest" and not path.name.startswith(".")]


def test_unaligned_by_default(launcher):
    before = time.time()
    job, traces = run_quietly(launcher, RING)
    run = launcher.run_dir()
    metadata = run.metadata()
    assert (metadata["preloaded"], metadata["clock_aligned"], metadata["size"]) == (True, False, 2)
    assert metadata["complete"]
    assert (job.stdout, job.stderr, run.files("timer_report*")) == ("", "", [])
    for trace in traces.values():
        assert (trace.header["preloaded"], trace.header["clock_uncertainty"]) == ("1", "")
        assert (trace.header["mode"], trace.header["run_id"]) == ("live", run.path.name)
        assert before < float(trace.header["origin"]) + float(trace.rows[-1].tend) < time.time()
    assert len({trace.header["origin"] for trace in traces.values()}) == 1


def test_sync_aligns_clocks_and_reports(launcher):
    job = launcher.run(traced("process", "ring", options=["--sync"]), ranks=2)
    assert job.stdout == ""
    assert job.stderr.count("MPI_Allreduce") == 1
    run = launcher.run_dir()
    assert run.metadata()["clock_aligned"]
    report = run.report()
    assert (report.scope, report.ranks, list(report.components)) == ("all_ranks", 2, ["process"])
    for name in ("MPI_Comm_split", "MPI_Sendrecv", "MPI_Allreduce"):
        assert report.component.calls["[MPI]", name] == 2
    for trace in run.traces().values():
        assert float(trace.header["clock_uncertainty"]) >= 0
        assert {row.name for row in trace.rows} == set(trace.mpi_totals()) == {
            "MPI_Init", "MPI_Comm_split", "MPI_Sendrecv", "MPI_Allreduce", "MPI_Finalize"}
        assert named(trace, "MPI_Comm_split")[0].seq == 0


def test_each_executable_is_a_component(launcher):
    (launcher.cwd / "ocean.x").write_bytes(program("process").read_bytes())
    (launcher.cwd / "ocean.x").chmod(0o755)
    launcher.run([App(RING), App([*RING[:2], "./ocean.x", "ring"]),
                  App(traced("process", "ring", options=("--component", "sea ice, v2")))])
    run = launcher.run_dir()
    assert run.files("trace_*.csv") == ["trace_ocean.x_000001.csv", "trace_process_000000.csv",
                                        "trace_sea_ice__v2_000002.csv"]
    assert {row.component for row in run.trace(2).rows} == {"sea ice, v2"}
    assert_every_send_is_received(run.traces())


@pytest.mark.parametrize("under_pak", [[0], [1, 2], [0, 2]], ids=str)
def test_job_completes_with_only_some_executables_under_it(launcher, under_pak):
    job = launcher.run([App(RING if rank in under_pak else RING[2:]) for rank in range(3)])
    assert job.messages == []
    (run,) = runs_in(launcher)
    assert run.path == launcher.run_dir().path
    assert run.metadata()["world_size"] == 3
    traces = run.traces()
    assert sorted(traces) == under_pak
    assert {trace.comments["state"] for trace in traces.values()} == {"finished"}
    (comm,) = {named(trace, "MPI_Allreduce")[0].comm for trace in traces.values()}
    assert comm not in (0, None)


@pytest.mark.parametrize("env", [{}, {"YAC_PAK_TRACE_RUN": "same"}], ids=["default", "named"])
def test_rerun_keeps_the_earlier_run(launcher, env):
    run_quietly(launcher, RING, env=env)
    first = launcher.run_dir().path
    contents = {path: path.read_bytes() for path in first.iterdir() if path.is_file()}
    run_quietly(launcher, RING, env=env)
    assert launcher.run_dir().path != first
    assert {path: path.read_bytes() for path in first.iterdir() if path.is_file()} == contents
    assert len(runs_in(launcher)) == 2


def test_two_programs_in_turn_within_one_launch_do_not_mix(launcher):
    # Without a launcher, as Open MPI's does not let a rank initialise MPI twice.
    launcher.run([*RING[:2], "sh", "-c", '"$0" ring && "$0" ring', program("process")])
    assert [list(run.traces()) for run in runs_in(launcher)] == [[0], [0]]


HIDES_LAUNCHER = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

char *getenv(char const *name)
{
    char *(*const next)(char const *) = dlsym(RTLD_NEXT, "getenv");
    Dl_info caller;
    int const is_hidden = (!strcmp(name, "PMIX_NAMESPACE") || !strcmp(name, "MPI_LOCALNRANKS") ||
                           !strcmp(name, "OMPI_MCA_ess_base_jobid")) &&
                          dladdr(__builtin_return_address(0), &caller) &&
                          strstr(caller.dli_fname, "/libpak.");
    return is_hidden ? NULL : next(name);
}
"""


@pytest.fixture
def run_in_step(launcher):
    """Launches 4 ranks, which pak takes for one and the same Slurm step each time."""
    if is_sanitized():
        pytest.skip("the sanitizer must be the first library")
    source, library = launcher.cwd / "hide.c", launcher.cwd / "hide.so"
    source.write_text(HIDES_LAUNCHER)
    build(*MPICC, "-shared", "-fPIC", source, "-o", library, "-ldl")
    step = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "4"}

    def run(command, task="${PMIX_RANK:-$PMI_RANK}", **settings):
        script = f'LD_PRELOAD=$0 SLURM_PROCID={task} exec "$@"'
        job = launcher.run(["sh", "-c", script, library, *command], 4,
                           {**step, **tracing(**settings)})
        assert job.messages == []
    return run


@pytest.mark.parametrize("strides", [(1, 1), (4, 1), (1, 4), (2, 3)], ids=str)
@pytest.mark.parametrize("how", [{}, {"task": 0}], ids=["script", "unknown_launcher"])
def test_programs_in_turn_in_one_step_get_a_run_each(launcher, run_in_step, how, strides):
    for name, stride in zip("ab", strides):
        run_in_step(RING, component=name, stride=stride, **how)
    assert {run.path.name: run.files("trace_*.csv") for run in runs_in(launcher)} == {
        run: [f"trace_{name}_{rank:06d}.csv" for rank in range(0, 4, stride)]
        for run, name, stride in zip(["slurm-7.0", "slurm-7.0-2"], "ab", strides)}


@pytest.mark.parametrize("order", [1, -1], ids=["linked_first", "preloaded_first"])
def test_linked_and_preloaded_programs_in_turn_do_not_mix(launcher, run_in_step, order):
    for command in [scenario("timers", "nested"), RING][::order]:
        run_in_step(command)
    assert [(sorted(run.traces()), list(run.path.glob("pak-*"))) for run in runs_in(launcher)] == [
        ([0, 1, 2, 3], [])] * 2


def test_ranks_that_are_left_out_share_one_signature_file(launcher, run_in_step):
    run_in_step(RING, stride=4)
    run = launcher.run_dir().path
    assert [path.name for path in run.glob(".rank-*")] == [".rank-0"]
    assert len(list(run.glob(".host-*"))) == 1


@pytest.mark.parametrize("env", [{}, {"YAC_PAK_TRACE_RUN": "same"}], ids=["default", "named"])
def test_simultaneous_jobs_do_not_mix(launcher, env):
    jobs = [launcher.start(traced("process", "paused_ring", options=("--component", name)),
                           ranks=2, env=env) for name in "ab"]
    for job in jobs:
        job.wait_for_output("paused", count=2)
    launcher.resume()
    assert [(job.wait().returncode, job.messages) for job in jobs] == 2 * [(0, [])]
    assert sorted(run.files("trace_*.csv") for run in runs_in(launcher)) == [
        [f"trace_{name}_{rank:06d}.csv" for rank in (0, 1)] for name in "ab"]


def test_stride_leaves_out_ranks_but_not_from_the_report(launcher):
    launcher.run(traced("process", "ring", options=["--sync"]), ranks=3,
                 env={"YAC_PAK_TRACE_STRIDE": "2"})
    run = launcher.run_dir()
    assert sorted(run.traces()) == [0, 2]
    assert run.report().component.calls["[MPI]", "MPI_Allreduce"] == 3
