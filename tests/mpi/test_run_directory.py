"""Where a run's files go, and what the metadata says."""

import os
import socket
import time
from datetime import datetime

import pandas
import pytest

from harness import scenario, tracing

NESTED = scenario("timers", "nested")
WITHOUT_MPI = scenario("lifecycle", "without_mpi")


def contents(run):
    return {path: path.read_bytes() for path in run.path.rglob("*") if path.is_file()}


def entries(launcher):
    return sorted(os.listdir(launcher.cwd / "pak_trace"))


def test_metadata_and_headers(launcher, mode):
    before = time.time()
    launcher.run(NESTED, 2, tracing(mode))
    run = launcher.run_dir()
    metadata = run.metadata()
    assert (metadata["format_version"], metadata["size"], metadata["world_size"]) == (1, 2, 2)
    assert metadata["run_id"] == run.path.name
    assert metadata["command_line"][1:] == ["nested"]
    assert metadata["settings"]["write_mode"] == mode
    assert metadata["library_version"] and metadata["mpi_version"]
    assert metadata["job_id"] is None
    start = datetime.fromisoformat(metadata["start_time"].replace("Z", "+00:00"))
    assert start.utcoffset().total_seconds() == 0
    assert before - 1 <= start.timestamp() <= time.time()

    assert list(run.traces()) == [0, 1]
    for rank, trace in run.traces().items():
        expected = {"run_id": run.path.name, "rank": str(rank), "world_rank": str(rank),
                    "size": "2", "mode": mode, "host": socket.gethostname()}
        assert {key: trace.header[key] for key in expected} == expected
        assert float(trace.header["origin"]) == pytest.approx(start.timestamp(), abs=1)
        frame = pandas.read_csv(trace.path, comment="#")
        assert list(frame.columns) == metadata["columns"]
        assert list(frame.name) == ["inner"] * 3 + ["outer"]


@pytest.mark.parametrize("name", ["", "spinup"], ids=["launch_id", "given_name"])
def test_rerun_with_fewer_ranks(launcher, mode, name):
    launcher.run(NESTED, 3, tracing(mode, run=name))
    first = launcher.run_dir()
    before = contents(first)
    launcher.run(NESTED, 2, tracing(mode, run=name))
    second = launcher.run_dir()
    assert contents(first) == before
    assert (list(first.traces()), list(second.traces())) == ([0, 1, 2], [0, 1])
    assert entries(launcher) == sorted(["latest", first.path.name, second.path.name])


def test_taken_names_get_a_suffix_and_latest_follows(launcher):
    for name in ("spinup", "spinup-2", "spinup-3"):
        launcher.run(WITHOUT_MPI, env=tracing(run="spinup"))
        # Relative, so that the directory can be moved.
        assert os.readlink(launcher.cwd / "pak_trace/latest") == name
        assert launcher.run_dir().trace().header["run_id"] == name


def test_a_directory_of_the_user_is_not_taken_over(launcher):
    notes = launcher.cwd / "pak_trace/spinup/notes"
    notes.parent.mkdir(parents=True)
    notes.touch()
    launcher.run(WITHOUT_MPI, env=tracing(run="spinup"))
    assert list(notes.parent.iterdir()) == [notes]
    assert launcher.run_dir().path.name == "spinup-2"


@pytest.mark.parametrize("name", ["../escaped", "..", "latest"])
def test_run_name_cannot_leave_or_break_the_directory(launcher, name):
    launcher.run(WITHOUT_MPI, env=tracing(run=name))
    assert os.listdir(launcher.cwd) == ["pak_trace"]
    assert (launcher.cwd / "pak_trace/latest").is_symlink()
    assert launcher.run_dir().path.parent == (launcher.cwd / "pak_trace").resolve()
    assert len(launcher.run_dir().trace().rows) == 4


@pytest.mark.parametrize("name", ["", "ensemble"], ids=["launch_id", "given_name"])
def test_jobs_at_once_in_one_directory(launcher, mode, name):
    jobs = [launcher.start(scenario("lifecycle", "paused_in_get", steps), 2,
                           tracing(mode, run=name)) for steps in (1, 2, 3)]
    for job in jobs:
        job.wait_for_output("paused", count=2)
    launcher.resume()
    assert [job.wait().returncode for job in jobs] == [0] * 3
    runs = [launcher.run_dir(f"pak_trace/{each}") for each in entries(launcher) if each != "latest"]
    assert sorted([trace.names.count("step") for trace in run.traces().values()]
                  for run in runs) == [[1, 1], [2, 2], [3, 3]]
    assert launcher.run_dir().path in [run.path for run in runs]


def test_slurm_step_names_the_run(launcher):
    slurm = {"SLURM_JOB_ID": "4711", "SLURM_STEP_ID": "2"}
    launcher.run(WITHOUT_MPI, env={**tracing(), **slurm})
    metadata = launcher.run_dir().metadata()
    assert (metadata["run_id"], metadata["job_id"]) == ("slurm-4711.2", "4711")


def test_requeued_slurm_job_counts_its_steps_anew_but_gets_a_new_run(launcher):
    step = {"SLURM_JOB_ID": "169", "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "2",
            "PMIX_NAMESPACE": "slurm.pmix.169.0"}
    launcher.run(WITHOUT_MPI, env={**tracing(), **step, "SLURM_PROCID": "0"})
    launcher.run(WITHOUT_MPI,
                 env={**tracing(), **step, "SLURM_PROCID": "1", "SLURM_RESTART_COUNT": "1"})
    assert entries(launcher) == ["latest", "slurm-169.0", "slurm-169.0-2"]


UUID = "604c0000-a13b-3896-c863-0600c0f94a2c"
STEP = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_PROCID": "1", "SLURM_STEP_NUM_TASKS": "2"}
PMI = {"PMI_RANK": "2", "PMI_SIZE": "3"}
INTEL = {"I_MPI_HYDRA_UUID": UUID, "MPI_LOCALNRANKS": "3", **PMI}
FLUX = {"FLUX_JOB_ID": "\u0192D2e73NP", "FLUX_TASK_RANK": "2", "FLUX_JOB_SIZE": "3"}
PALS = {"PALS_APID": UUID, "PALS_RANKID": "2"}
OPEN_MPI = {"PMIX_NAMESPACE": "5", "OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "4"}


def name_and_place(launcher):
    run = launcher.run_dir()
    return run.path.name, int(run.trace().header["world_rank"]), run.metadata()["world_size"]


@pytest.mark.parametrize("env, expected", [
    pytest.param(INTEL, (f"impi-{UUID}", 2, 3), id="intel"),
    pytest.param({**STEP, **INTEL}, (f"slurm-7.impi-{UUID}", 2, 3), id="intel_in_step"),
    pytest.param({**STEP, **FLUX}, ("flux-fD2e73NP", 2, 3), id="flux_in_step"),
    pytest.param({**FLUX, "PALS_APID": "99", "PALS_RANKID": "2"}, ("flux-fD2e73NP", 2, 3),
                 id="flux_on_cray"),
    pytest.param({**STEP, "PALS_APID": "7.0", "PALS_RANKID": "1"}, ("slurm-7.0", 1, 2),
                 id="srun_on_cray"),
    pytest.param({**STEP, **PALS, **PMI}, (f"pals-{UUID}", 2, 3), id="pals_in_step"),
    pytest.param({**PALS, "PMIX_RANK": "2"}, (f"pals-{UUID}", 0, 1), id="pals_without_size"),
    pytest.param({**STEP, **PMI}, ("slurm-7.0", 0, 1), id="unknown_in_step"),
    pytest.param({**FLUX, "FLUX_TASK_RANK": "x"}, ("flux-fD2e73NP", 0, 1), id="bad_rank")])
def test_launcher_gives_name_and_place(launcher, env, expected):
    launcher.run(WITHOUT_MPI, env={**tracing(), **env})
    assert name_and_place(launcher) == expected


@pytest.mark.parametrize("outer, inner, expected", [
    (OPEN_MPI, FLUX, ("flux-fD2e73NP", 2, 3)), (FLUX, OPEN_MPI, ("ompi-5", 0, 4))],
    ids=["flux_in_mpirun", "mpirun_in_flux"])
def test_innermost_launcher_counts(launcher, outer, inner, expected):
    daemon = ["sh", "-c", 'env "$@"; exit', "sh", *(f"{name}={inner[name]}" for name in inner)]
    launcher.run(WITHOUT_MPI, env={**tracing(), **outer}, prefix=daemon)
    assert name_and_place(launcher) == expected


def test_equal_ids_of_two_flux_instances_get_two_runs(launcher):
    for rank, instance in enumerate("ab"):
        launcher.run(WITHOUT_MPI, env={**tracing(), **FLUX, "FLUX_TASK_RANK": str(rank),
                                       "FLUX_JOB_ID_PATH": f"/f{instance}/fD2e73NP"})
    assert entries(launcher) == ["flux-fD2e73NP", "flux-fD2e73NP-2", "latest"]


@pytest.mark.parametrize("absolute", [False, True])
def test_parents_are_created(launcher, absolute):
    directory = f"{launcher.cwd if absolute else '.'}/a/b c//d/"
    launcher.run(NESTED, 2, tracing(dir=directory))
    assert list(launcher.run_dir("a/b c/d/latest").traces()) == [0, 1]


def test_chdir_is_harmless(launcher, mode):
    (launcher.cwd / "elsewhere").mkdir()
    launcher.run(scenario("lifecycle", "changes_directory"), 2, tracing(mode, config=1))
    run = launcher.run_dir()
    assert run.files() == ["coupling_config.json", "timer_report.json", "trace_atm_000000.csv",
                           "trace_atm_000001.csv", "trace_metadata.json"]
    assert run.trace(1).names == ["before", "after"]
    assert os.listdir(launcher.cwd / "elsewhere") == []
