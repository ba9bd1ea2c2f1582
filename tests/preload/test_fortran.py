"""Each of MPI's three Fortran interfaces gives the rows of C, once. calls.F90 checks results."""

import pytest

from .support import assert_every_send_is_received, calls, named, program, run_quietly, traced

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
