"""One-sided transfers, and what MPI 4 has added."""

import signal

import pytest

from exports import Otf2, Perfetto
from harness import MPICC, App
from preload_hang.jobs import Job
from .support import (assert_totals_match_rows, build, calls, has_mpi_4_calls, in_order,
                      is_open_mpi, message, named, pak_run, run_quietly, traced, traffic)

needs_mpi_4 = pytest.mark.skipif(not has_mpi_4_calls(), reason="needs MPI 4")


def run(launcher, scenario, **keywords):
    return run_quietly(launcher, traced("newer_calls", scenario), **keywords)[1]


def test_one_sided_transfers_have_their_target_and_bytes(launcher):
    trace = run(launcher, "transfers")[0]
    (window,) = {row.comm for row in named(trace, "MPI_Win_lock_all")}
    rows = [row for row in in_order(trace)[3:-1]
            if not row.name.startswith(("MPI_Win", "MPI_Wait"))]
    assert [(row.name.removeprefix("MPI_"), row.peer, row.bytes) for row in rows] == [
        ("Put", 1, 4), ("Get", 1, 8), ("Accumulate", 1, 12), ("Get_accumulate", 1, 16),
        ("Rput", 1, 20), ("Rget", 1, 24), ("Raccumulate", 1, 28), ("Rget_accumulate", 1, 32),
        ("Fetch_and_op", 1, 4), ("Compare_and_swap", 1, 4), ("Put", None, None)]
    assert {(row.comm, row.role) for row in rows} == {(window, None)}
    assert_totals_match_rows(trace)


def test_program_that_looks_for_them_finds_only_those_of_its_mpi(launcher):
    names = ["MPI_Isendrecv", "MPI_Isendrecv_replace", "MPI_Bcast_init", "MPI_Comm_idup_with_info",
             "MPI_Send_c", "MPI_Bcast_init_c"]
    (launcher.cwd / "look.c").write_text(
        "#include <dlfcn.h>\n#include <mpi.h>\n#include <stdio.h>\n"
        "int main(int count, char **names) { MPI_Get_version(&count, &count);\n"
        'while (*++names) puts(dlsym(dlopen(NULL, RTLD_NOW), *names) ? *names : "-"); }\n')
    build(*MPICC, launcher.cwd / "look.c", "-ldl", "-o", launcher.cwd / "look")
    found = launcher.run(["./look", *names]).stdout
    assert ("MPI_Isendrecv" in found) == has_mpi_4_calls()
    assert launcher.run(pak_run("./look", *names)).stdout == found


@needs_mpi_4
def test_both_halves_of_a_nonblocking_exchange(launcher):
    traces = run(launcher, "exchanges")
    halves = [message("MPI_Isendrecv", "isend", 0, 2), message("MPI_Isendrecv", "irecv", 0, 1),
              message("MPI_Isendrecv_replace", "isend", 0, 3),
              message("MPI_Isendrecv_replace", "irecv", 0, 3),
              message("MPI_Isendrecv", "irecv", 0, 4)]
    # MPICH does not say how much has come.
    assert [call for call in calls(traces[1]) if call.role in ("isend", "irecv")] == [
        half if half.role == "isend" or is_open_mpi() else half._replace(bytes=None)
        for half in halves]
    assert traffic(traces[0]) == {1: (3, 32, 2, 20 if is_open_mpi() else 0)}
    assert len(Perfetto(launcher.cwd / "pak_trace").between("message")) == 5


@needs_mpi_4
def test_persistent_collectives_may_start_in_any_order(launcher):
    traces = run(launcher, "persistent_collectives")
    first, second = (sorted((row.name, row.seq, row.comm, row.peer, row.bytes)
                            for row in trace.rows if row.role == "icollective" and row.completed)
                     for trace in traces.values())
    assert first == second and len({comm for _, _, comm, _, _ in first} - {0, None}) == 2
    assert [(name, seq, root, size) for name, seq, _, root, size in first] == [
        *(("MPI_Allreduce_init", seq, None, 8) for seq in range(3)),
        *(("MPI_Bcast_init", seq, 1, 12) for seq in range(3))]
    assert [row.seq for row in named(traces[0], "MPI_Barrier")] == [2]
    operations = [call[0] for ranks in Otf2(launcher.cwd / "pak_trace").collectives.values()
                  for call in ranks[0]]
    assert operations.count("ALLREDUCE") == operations.count("BCAST") == 3


@needs_mpi_4
def test_duplicate_with_info(launcher):
    first, second = (named(trace, "MPI_Barrier")[0].comm
                     for trace in run(launcher, "duplicate_with_info").values())
    assert first == second and first not in (0, None)


@needs_mpi_4
@pytest.mark.parametrize("scenario, waits, outcome, words", [
    ("exchange_the_wrong_way", "Wait Wait Wait", ("deadlock", [0, 1, 2]), "MPI_Isendrecv"),
    ("each_starts_another", "Wait Wait", ("deadlock", [0, 1]), "MPI_Bcast_init"),
    ("one_start_short", "Wait Finalize", ("blocked", [1]), "MPI_Allreduce_init")])
def test_hang(launcher, scenario, waits, outcome, words):
    job = Job(launcher, App(traced("newer_calls", scenario), len(waits.split())))
    job.hang_in(waits).kill(signal.SIGKILL)
    assert job.diagnose().outcome == outcome and words in job.text()
