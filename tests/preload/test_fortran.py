"""Each of MPI's three Fortran interfaces gives the rows of C, once. calls.F90 checks results."""

import os
import shlex

import pytest

from .support import (assert_every_send_is_received, calls, mpi_macros, named, pak_run, program,
                      run_quietly, traced)

SHARED = {"MPI_Init": 1, "MPI_Comm_split": 1, "MPI_Allreduce": 1, "MPI_Allgather": 1,
          "MPI_File_open": 1, "MPI_File_close": 1, "MPI_Ssend": 1, "MPI_Barrier": 1,
          "MPI_Finalize": 1}


@pytest.mark.parametrize("interface", ["mpif_h", "use_mpi", "use_mpi_f08"])
def test_calls_are_counted_once(launcher, interface):
    if not program(interface).exists():
        pytest.skip("configured without this Fortran interface")
    job, traces = run_quietly(launcher, traced(interface))
    polls, index = map(int, job.stdout.split())
    # Not a constant: MPICH 4.0's mpi_f08 counts from 0.
    assert index == int(launcher.run([program(interface)], ranks=2).stdout.split()[1])
    assert traces[0].mpi_totals() == {**SHARED, "MPI_Send": 5}
    assert traces[1].mpi_totals() == {**SHARED, "MPI_Recv": 2, "MPI_Irecv": 3, "MPI_Waitany": 1,
                                      "MPI_Waitall": 1, "MPI_Test": polls}
    assert [call for call in calls(traces[1]) if call.role in ("recv", "irecv")] == [
        *(("MPI_Recv", "recv", 0, tag, 4) for tag in (1, 2)),
        *(("MPI_Irecv", "irecv", 0, tag, 4) for tag in (3, 4, 5))]
    assert_every_send_is_received(traces)
    assert [row.bytes for row in named(traces[0], "MPI_Allgather")] == [4]
    assert (launcher.cwd / "restart.dat").exists()

    # Not in MPI's Fortran layer, which is what calls the C function.
    (module,) = [module for module in traces[1].entries("module").values()
                 if module["path"] == str(program(interface))]
    assert [row.name for row in traces[1].rows
            if not int(module["begin"], 0) <= row.site < int(module["end"], 0)] == []


LARGE_COUNTS = """use mpi_f08
integer :: rank, values(3) = 0
call MPI_Init()
call MPI_Comm_rank(MPI_COMM_WORLD, rank)
call MPI_Bcast(values, 3_MPI_COUNT_KIND, MPI_INTEGER, 0, MPI_COMM_WORLD)
if (rank == 0) call MPI_Send(values, 2_MPI_COUNT_KIND, MPI_INTEGER, 1, 2, MPI_COMM_WORLD)
if (rank == 1) call MPI_Recv(values, 3_MPI_COUNT_KIND, MPI_INTEGER, 0, 2, MPI_COMM_WORLD, &
                             MPI_STATUS_IGNORE)
call MPI_Finalize()
end
"""


def test_large_counts_of_mpi_f08(launcher):
    if int(mpi_macros()["MPI_VERSION"]) < 4 or not os.environ.get("MPIFC"):
        pytest.skip("needs MPI 4, with Fortran")
    (launcher.cwd / "large.f90").write_text(LARGE_COUNTS)
    launcher.run([*shlex.split(os.environ["MPIFC"]), "large.f90", "-o", "large"], timeout=300)
    trace = run_quietly(launcher, pak_run("./large"))[1][1]
    assert calls(trace) == [("MPI_Bcast", "collective", 0, None, 12), ("MPI_Recv", "recv", 0, 2, 8)]
    assert [module["path"] for module in trace.entries("module").values()] == [
        str(launcher.cwd / "large")]
