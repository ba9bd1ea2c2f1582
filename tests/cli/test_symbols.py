"""Call sites of real preloaded runs, as places in the source."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

import harness
from harness import MPICC
from pak_tool import PAK
from test_reader import dump

MPICXX = shlex.split(os.environ.get("MPICXX") or "mpicxx")
MPIFC = shutil.which("mpifort")

SOLVER = """#include <mpi.h>
void solve(int times)
{
    for (int i = 0; i < times; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
"""
MAIN = "#include <mpi.h>\nvoid solve(int);\nint main(void) { MPI_Init(0, 0); solve(1); }\n"
FORTRAN = """module ocean
  use mpi
contains
  subroutine solve()
    call MPI_Barrier(MPI_COMM_WORLD, ierror)
  end subroutine
end module
subroutine finish()
  call MPI_Finalize(ierror)
end subroutine
program model
  use ocean
  call MPI_Init(ierror)
  call solve()
  call finish()
end program
"""
AT_THE_CALL = "solve (solver.c:5)"


class Model:
    def __init__(self, launcher):
        self.launcher = launcher
        self.dir = launcher.cwd / "my model; $(v2) 100%"
        self.dir.mkdir()
        self.binary = self.dir / "ocean"
        for name, text in ("solver.c", SOLVER), ("main.c", MAIN), ("ocean.f90", FORTRAN):
            (self.dir / name).write_text(text)

    def build(self, *command, output="ocean"):
        subprocess.run([*command, "-o", output], cwd=self.dir, check=True, timeout=harness.TIMEOUT)
        return self

    def build_c(self, *flags):
        return self.build(*MPICC, *flags, "solver.c", "main.c")

    def run(self):
        self.launcher.run([PAK, "run", self.binary], ranks=2,
                          env={"LD_LIBRARY_PATH": str(self.launcher.cwd)})
        return self

    def sites(self, **options):
        first, second = dump(self.launcher.cwd / "pak_trace", **options)[0]["ranks"]
        assert first["sites"] == second["sites"]
        return first["sites"]

    def barrier(self, **options):
        return self.sites(**options)["MPI_Barrier"]


@pytest.fixture
def model(launcher):
    return Model(launcher)


def assert_offset_only(site, why):
    assert re.fullmatch(r"ocean\+0x[0-9a-f]+", site["text"]) and why in site["why"], site


@pytest.mark.parametrize("flags", [("-fPIE", "-pie"), ("-fno-PIE", "-no-pie"), ("-O2",),
                                   ("-Wl,--build-id=none",), ("-Wl,--build-id=0x" + "ab" * 32,)])
def test_executable(model, flags):
    assert model.build_c("-g", *flags).run().barrier() == {
        "text": AT_THE_CALL, "file": str(model.dir / "solver.c"), "why": ""}


def test_shared_library(model):
    model.build(*MPICC, "-g", "-shared", "-fPIC", "solver.c", output="../libsolver.so")
    sites = model.build(*MPICC, "-g", "main.c", "-L..", "-lsolver").run().sites()
    assert sites["MPI_Barrier"]["text"] == AT_THE_CALL
    assert sites["MPI_Init"]["text"] == "main (main.c:3)"


def test_cplusplus(model):
    model.build(*MPICXX, "-g", "-x", "c++", "solver.c", "main.c")
    assert model.run().barrier()["text"] == "solve(int) (solver.c:5)"


@pytest.mark.skipif(not MPIFC, reason="needs mpifort")
def test_fortran(model):
    sites = model.build(MPIFC, "-g", "ocean.f90").run().sites()
    # gfortran's own line table may give a call into a module the line of its program unit.
    assert re.fullmatch(r"main program \(ocean.f90:1[13]\)", sites.pop("MPI_Init")["text"])
    assert {name: site["text"] for name, site in sites.items()} == {
        "MPI_Barrier": "ocean::solve (ocean.f90:5)", "MPI_Finalize": "finish (ocean.f90:9)"}


def test_without_debug_information(model):
    site = model.build_c().run().barrier()
    assert re.fullmatch(r"solve \(ocean\+0x[0-9a-f]+\)", site["text"]) and "-g" in site["why"]


def test_stripped(model):
    assert_offset_only(model.build_c("-s").run().barrier(), "no debug information")


def test_binary_that_is_not_the_one_that_ran(model):
    model.build_c("-g", "-Wl,--build-id").run()
    assert_offset_only(model.build_c("-g", "-O1", "-Wl,--build-id").barrier(), "rebuilt")
    model.binary.write_text("#!/bin/sh\n")
    assert_offset_only(model.barrier(), "not a binary")
    model.binary.unlink()
    assert_offset_only(model.barrier(), "No such file")
    os.mkfifo(model.binary)
    assert_offset_only(model.barrier(), "not a binary")


def test_addr2line_that_is_absent_or_fails(model):
    model.build_c("-g").run()
    path = {"PATH": str(model.dir)}
    assert_offset_only(model.barrier(env=path), "install binutils")
    (model.dir / "addr2line").symlink_to(shutil.which("false"))
    assert_offset_only(model.barrier(env=path), "addr2line fails")


def test_one_addr2line_serves_all_ranks_and_sites(model):
    model.build_c("-g").run()
    log, wrapper = model.launcher.cwd / "starts", model.dir / "addr2line"
    wrapper.write_text(f"#!/bin/sh\necho >> {shlex.quote(str(log))}\n"
                       f'exec {shutil.which("addr2line")} "$@"\n')
    wrapper.chmod(0o755)
    assert model.barrier(env={"PATH": str(model.dir)})["text"] == AT_THE_CALL
    assert log.read_text() == "\n"
