"""The program behaves as it does without pak, and its end is on record."""

import pytest

import harness
from .support import LIBRARY, mpi_macros, pak_run, program, run_quietly, traced, wait_for_open_file


def test_exit_status_is_the_programs(launcher):
    launcher.run(traced("process", "exits_with_42"), status=42)
    assert launcher.run_dir().trace(0).comments["state"] == "finished"


def test_without_a_launcher(launcher):
    assert launcher.run(traced("process", "ring")).stderr == ""
    assert launcher.run_dir().trace(0).mpi_totals()["MPI_Sendrecv"] == 1


def test_first_lap_of_the_ring_takes_no_page_faults(launcher):
    if b"san.so" in LIBRARY.read_bytes():
        pytest.skip("a sanitizer's shadow memory has faults of its own")
    assert int(launcher.run(traced("process", "fills_the_ring")).stdout) < 30  # of 125 pages


def test_errors_reach_the_program_unchanged(launcher):
    plain = launcher.run([program("process"), "errors"], ranks=2)
    assert plain.stdout.count("handled") == 15 and "13 handled" in plain.stdout
    # Open MPI 5 may overlook the last error, as doc/limits.md says.
    lines = 14 if int(mpi_macros().get("OMPI_MAJOR_VERSION", 0)) >= 5 else None
    if int(mpi_macros()["MPI_VERSION"]) < 5:  # After a handler, MPICH 5 returns success.
        assert "class 0," not in "".join(plain.stdout.splitlines()[:lines])
    job, traces = run_quietly(launcher, traced("process", "errors"))
    assert job.stdout.splitlines()[:lines] == plain.stdout.splitlines()[:lines]
    assert [row.role for row in traces[0].rows
            if row.name in ("MPI_Send", "MPI_Isend", "MPI_Barrier", "MPI_Bcast")] == 7 * [None]


def test_abort_is_saved(launcher, mode):
    launcher.run(traced("process", "aborts", options=("--mode", mode)), ranks=2, status=17)
    run = launcher.run_dir()
    assert run.trace(1).names == ["MPI_Init", "MPI_Barrier"]
    last = run.open_file(1)
    assert last.names == ["MPI_Abort"]
    assert (last.comments["state"], last.comments["exit_status"]) == ("aborted", "17")


@pytest.mark.parametrize("options", [(), ("--mode", "instant"), ("--sync",)], ids=" ".join)
def test_hang_in_finalize_is_visible(launcher, options):
    job = launcher.start(traced("process", "late_for_finalize", options=options), ranks=2,
                         env=harness.settings(interval=0.02))
    job.wait_for_output("paused")
    waiting = wait_for_open_file(launcher, 1, lambda file: file.names == ["MPI_Finalize"])
    assert waiting.comments["state"] == "running"
    launcher.resume()
    assert job.wait().returncode == 0
    assert launcher.run_dir().trace(1).names == ["MPI_Init", "MPI_Finalize"]
    assert launcher.run_dir().files("open_*") == []


def test_forked_children_and_shells_leave_no_mark(launcher):
    job, traces = run_quietly(launcher, traced("process", "children"))
    assert (job.stdout, job.stderr) == ("child\nchild\n", "")
    assert traces[0].names == ["MPI_Init", "MPI_Barrier", "MPI_Barrier", "MPI_Finalize"]
    assert len(list(launcher.cwd.glob("pak_trace/**/trace_*.csv"))) == 2


def test_program_without_mpi_gets_no_library_thread_handler_or_file(launcher):
    def state(text):
        return [line for line in text.splitlines() if line.startswith(("Threads", "Sig", "Umask"))
                and not line.startswith("SigQ")]
    command = ["cat", "/proc/self/status", "/proc/self/maps"]
    plain, job = launcher.run(command), launcher.run(pak_run(*command))
    assert state(job.stdout) == state(plain.stdout) != []
    assert "libpak_mpi.so" in job.stdout
    assert not any(name in job.stdout for name in ("libpak.so", "libmpi"))
    assert (job.stderr, list(launcher.cwd.iterdir())) == ("", [])


def test_wrapper_script_is_passed_over(launcher):
    script = 'mkdir -p work && cd work && "$0" ring && echo done'
    job, traces = run_quietly(launcher, pak_run("sh", "-c", script, program("process"),
                                                options=("--dir", "pak_trace")))
    assert job.stdout == "done\ndone\n"
    assert {trace.header["component"] for trace in traces.values()} == {"process"}


def test_preloading_alone_traces_nothing(launcher):
    job = launcher.run([harness.App([program("process"), "ring"], 2, {"LD_PRELOAD": LIBRARY})])
    assert (job.stdout, job.stderr, list(launcher.cwd.iterdir())) == ("", "", [])


def test_unwritable_directory_does_not_stop_the_program(launcher):
    (launcher.cwd / "file").touch()
    job = launcher.run(traced("process", "ring", options=("--dir", "file/below")), ranks=2)
    assert 1 <= len(job.messages) <= 4
    assert "file/below" in job.messages[0]


def test_exit_without_finalize_leaves_the_pending_request(launcher, mode):
    launcher.run(traced("process", "exits_without_finalize", options=("--mode", mode)), status=4)
    last = launcher.run_dir().open_file(0)
    assert [(row.name, row.role, row.peer, row.tag) for row in last.rows] == [
        ("MPI_Irecv", "irecv", 0, 6)]
    assert (last.comments["state"], last.comments["exit_status"]) == ("exited", "4")


def test_crash_is_saved_and_ends_the_process_as_before(launcher):
    status = launcher.run([program("process"), "crashes"], status=None).returncode
    launcher.run(traced("process", "crashes", options=("--mode", "at_finalize")), status=status)
    trace = launcher.run_dir().trace(0)
    assert trace.mpi_totals() == {"MPI_Init": 1, "MPI_Barrier": 1}
    assert (trace.comments["state"], trace.comments["signal"]) == ("signal", "SIGSEGV")
