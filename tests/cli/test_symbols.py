"""Call sites of real preloaded runs, as places in the source."""

import json
import os
import random
import re
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import harness
import synthetic
from harness import MPICC
from pak_tool import PAK, hang
from preload.support import require_mpi4py
from sampled import build_id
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
# In DWARF 4, gcc loses a call that is inlined at the very start of a file's code.
INLINED = """#include <mpi.h>
void first(void) {} static inline __attribute__((always_inline)) void synchronize(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}
static inline __attribute__((always_inline)) void step(void) { synchronize(); }
void solve(int times)
{
    step();
    MPI_Finalize();
}
"""
CONTAINED = """program model
  call MPI_Init(ierror)
  call finish()
contains
  subroutine finish()
    call MPI_Finalize(ierror)
  end subroutine
end program
"""
BOTH_RECEIVE = "from mpi4py import MPI\nMPI.COMM_WORLD.recv(source=1 - MPI.COMM_WORLD.rank)\n"
AT_THE_CALL = "solve (solver.c:5)"


class Model:
    def __init__(self, launcher):
        self.launcher = launcher
        self.dir = launcher.cwd / "my model; $(v2) 100%"
        self.dir.mkdir()
        self.binary = self.dir / "ocean"
        for name, text in ("solver.c", SOLVER), ("main.c", MAIN), ("ocean.f90", FORTRAN):
            (self.dir / name).write_text(text)

    def do(self, *command, env=None):
        subprocess.run(command, cwd=self.dir, check=True, timeout=harness.TIMEOUT,
                       env={**os.environ, **(env or {})})
        return self

    def build(self, *command, output="ocean", env=None):
        return self.do(*command, "-o", output, env=env)

    def build_c(self, *flags, env=None):
        return self.build(*MPICC, *flags, "solver.c", "main.c", env=env)

    def split_off_debug_file(self):
        self.do("objcopy", "--only-keep-debug", "ocean", "ocean.debug")
        return self.do("objcopy", "--strip-all", "--add-gnu-debuglink=ocean.debug", "ocean")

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
    assert "with -g" not in site["why"]


def start_of(function, binary, *options):
    table = subprocess.run(["nm", *options, binary], capture_output=True, text=True).stdout
    return int(re.search(rf"^(\w+) [TtW] {function}\b", table, re.MULTILINE)[1], 16)


def ring_of_receives(path, places):
    """A deadlock with a rank for each (binary, build id, address of a byte in the call)."""
    run = synthetic.Run(path, {"model": len(places)}, preloaded=True)
    for rank, (binary, its_id, address) in zip(run.ranks, places):
        rank.totals["module"] = [dict(path=str(binary), base="0x0", begin="0x1", end="0x9000000",
                                      build_id=its_id)]
        rank.begin("MPI", "MPI_Recv", role="recv", peer=(rank.rank + 1) % len(places), tag=1,
                   comm=0, site=hex(address + 1))
        rank.state = "running"
        rank.until(100)
    return run.write()


def calls_in(groups):
    return [group["stack"][-1]["mpi"] for group in groups]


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


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-gdwarf-4 -O2", "-gdwarf-5 -O2 -fno-PIE -no-pie", "-g -gz",
                                   "-g -O2 -gsplit-dwarf"])
def test_inlined_call_leads_to_its_callers(model, compiler, flags):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    (model.dir / "solver.c").write_text(INLINED)
    model.build_c(*flags.split(), env={"OMPI_CC": compiler, "MPICH_CC": compiler})
    assert model.run().barrier() == {
        "text": "synchronize (solver.c:4)", "file": str(model.dir / "solver.c"), "why": "",
        "inlined_into": ["step (solver.c:6)", "solve (solver.c:9)"]}


@pytest.mark.skipif(not MPIFC, reason="needs mpifort")
def test_fortran_procedures_that_are_contained_or_inlined(model):
    site = model.build(MPIFC, "-g", "-O2", "ocean.f90").run().barrier()
    assert site["text"] == "ocean::solve (ocean.f90:5)"
    assert site["inlined_into"][0] == "main program (ocean.f90:14)"
    (model.dir / "ocean.f90").write_text(CONTAINED)
    sites = model.build(MPIFC, "-g", "ocean.f90").run().sites()
    assert sites["MPI_Finalize"]["text"] == "finish (ocean.f90:6)"


def test_intel_fortran_symbol_and_a_c_function_that_looks_like_one(model):
    site = model.build_c("-Dsolve=ocean_mp_solve_").run().barrier()
    assert site["text"].startswith("ocean::solve (ocean+0x")
    site = model.build_c("-Dsolve=fast_mp_add_", "-g").run().barrier()
    assert site["text"] == "fast_mp_add_ (solver.c:5)"


def test_one_file_without_debug_information(model):
    model.build(*MPICC, "-c", "solver.c", output="solver.o")
    sites = model.build(*MPICC, "-g", "main.c", "solver.o").run().sites()
    assert sites["MPI_Init"]["text"] == "main (main.c:3)"
    assert sites["MPI_Barrier"]["text"].startswith("solve (ocean+0x")
    assert sites["MPI_Barrier"]["why"].endswith("build all of it with -g")


def test_code_that_the_linker_discarded(model):
    (model.dir / "unused.c").write_text('void unused(void) { __asm__(".skip 100000"); }\n')
    model.build_c("-g", "-fPIE", "-pie", "-Wl,--gc-sections", "unused.c")
    assert model.run().barrier()["text"] == AT_THE_CALL


@pytest.mark.parametrize("kind", ["sha1", "none"])
def test_debug_file_beside_the_binary(model, kind):
    model.build_c("-g", f"-Wl,--build-id={kind}").split_off_debug_file().run()
    assert model.barrier()["text"] == AT_THE_CALL
    (model.dir / ".debug").mkdir()
    debug_file = (model.dir / "ocean.debug").rename(model.dir / ".debug" / "ocean.debug")
    assert model.barrier()["text"] == AT_THE_CALL
    model.build(*MPICC, "-g", "-O1", "solver.c", "main.c", output=debug_file)
    assert_offset_only(model.barrier(), "no matching ocean.debug was found")


def test_debug_file_in_the_build_id_directory(tmp_path):
    libc = re.search(r"/\S*/libc\.so\S*", Path("/proc/self/maps").read_text())[0]
    its_id = build_id(libc)
    if not Path(f"/usr/lib/debug/.build-id/{its_id[:2]}/{its_id[2:]}.debug").exists():
        pytest.skip("needs libc6-dbg")
    run = ring_of_receives(tmp_path, [(libc, its_id, start_of("getenv", libc, "-D"))] * 2)
    (call,) = calls_in(hang(run).groups)
    assert re.fullmatch(r"\w*getenv \(getenv\.c:\d+\)", call["site"])


def test_no_server_is_asked_for_a_debug_file(model):
    model.build_c("-g", "-Wl,--build-id").split_off_debug_file().run()
    (model.dir / "ocean.debug").unlink()
    with socket.create_server(("127.0.0.1", 0)) as server:
        site = model.barrier(env={
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}", "no_proxy": "*",
            "DEBUGINFOD_TIMEOUT": "1", "DEBUGINFOD_CACHE_PATH": str(model.dir / "cache")})
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert_offset_only(site, "no matching ocean.debug was found")


def test_stripped_code_does_not_take_the_name_of_the_symbol_before_it(model):
    (model.dir / "solver.c").write_text(
        '__asm__(".text; .globl label; label: nop");\nvoid exported(void) {}\n' + SOLVER.replace(
            "void solve", '__attribute__((visibility("hidden"))) void solve'))
    sites = model.build_c("-s", "-rdynamic").run().sites()
    assert_offset_only(sites["MPI_Barrier"], "is stripped")
    assert sites["MPI_Init"]["text"].startswith("main (ocean+0x")


def test_mpi4py_without_stacks(launcher):
    require_mpi4py(launcher)
    launcher.start([PAK, "run", sys.executable, "-c", BOTH_RECEIVE], ranks=2,
                   env=harness.settings(stacks=0))
    answer = hang("--watch", "--timeout", 20, launcher.cwd / "pak_trace", after=0.2)
    assert answer.outcome == ("deadlock", [0, 1])
    (call,) = calls_in(answer.groups)
    assert re.fullmatch(r"MPI\.\S+\.so\+0x[0-9a-f]+", call["site"]) and call["function"] is None
    assert "No source lines: the call was made from Python, through mpi4py." in answer.notes


def test_unreadable_debug_information(model):
    model.build_c("-g").run()
    (model.dir / "junk").write_bytes(b"\xfe" * 64)
    site = model.do("objcopy", "--update-section", ".debug_info=junk", "ocean").barrier()
    assert site["text"].startswith("solve (ocean+0x") and site["why"].endswith("cannot be read")


def test_damaged_binaries(model):
    (model.dir / "solver.c").write_text(INLINED)
    whole = model.build_c("-g", "-O2", "-Wl,--build-id").binary.read_bytes()
    its_id, address = build_id(model.binary), start_of("solve", model.binary) + 12  # in the call
    chance, places = random.Random(1), []
    for number in range(300):
        # Each has a build id of its own, so that none is taken for a copy.
        own_id = f"{number:040x}"
        data = bytearray(whole.replace(bytes.fromhex(its_id), bytes.fromhex(own_id)))
        for _ in range(number):
            data[chance.randrange(len(data))] = chance.randrange(256)
        path = model.dir / f"damaged{number}"
        path.write_bytes(data[:chance.randrange(len(data))] if number % 10 == 9 else data)
        places.append((path, own_id, address))
    run = ring_of_receives(model.dir / "run", places)
    sites = {call["site"] for call in calls_in(hang(run).groups)}
    assert "synchronize (solver.c:4)" in sites and any("damaged" in site for site in sites)


def test_an_ensemble_of_different_binaries_needs_few_descriptors(model):
    model.build_c("-g", "-Wl,--build-id=none").split_off_debug_file()
    address = start_of("solve", model.dir / "ocean.debug")
    members = [shutil.copy(model.binary, model.dir / f"member{number}") for number in range(40)]
    # Each is needed again after it has been closed.
    run = ring_of_receives(model.dir / "run", [(member, "", address + step)
                                               for step in (0, 1) for member in members])
    result = subprocess.run(["sh", "-c", 'ulimit -n 32 && exec "$@"', "sh", PAK, "hang", "--json",
                             run], capture_output=True, text=True, timeout=harness.TIMEOUT)
    assert {call["site"] for call in calls_in(json.loads(result.stdout)["groups"])} == {
        "solve (solver.c:3)"}


def test_no_other_program_is_needed(model):
    assert model.build_c("-g").run().barrier(env={"PATH": str(model.dir)})["text"] == AT_THE_CALL
