"""The many ways in which a binary can reach MPI."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

import harness
from harness import MPICC
from .support import (LIBRARY, SOURCES, assert_every_send_is_received, build, is_open_mpi,
                      mpi_macros, named, pak_run, run_quietly)

MPICXX = shlex.split(os.environ.get("MPICXX") or "mpicxx")
SOLVER, MAIN, TOOL = (SOURCES / name for name in ("solver.c", "solver_main.c", "other_tool.c"))
SHARED = ("-shared", "-fPIC")


@pytest.fixture
def make(tmp_path):
    def make(name, *command):
        build(*command, "-o", tmp_path / name)
        return tmp_path / name
    return make


def assert_traced(launcher, command, output="sum 41\n", **keywords):
    job, traces = run_quietly(launcher, command, **keywords)
    assert sorted(job.stdout.splitlines()) == output.splitlines()
    assert [traces[rank].names for rank in (0, 1)] == [
        ["MPI_Init", "MPI_Allreduce", name, "MPI_Finalize"] for name in ("MPI_Send", "MPI_Recv")]
    assert_every_send_is_received(traces)
    return traces


def test_cplusplus(launcher, make):
    model = make("model", *MPICXX, "-x", "c++", SOLVER, MAIN)
    assert_traced(launcher, pak_run(model))


def test_cplusplus_bindings_and_an_exception_from_an_error_handler(launcher, make):
    model = launcher.cwd / "model"
    if not harness.succeeds(*MPICXX, SOURCES / "bindings.cpp", "-o", model):
        pytest.skip("this MPI has no C++ bindings")
    launcher.run([model], ranks=2)
    launcher.run(pak_run(model), ranks=2)
    trace = launcher.run_dir().trace(1)
    assert [row.bytes for row in named(trace, "MPI_Allreduce")] == [4]
    assert [row.depth for row in named(trace, "MPI_Barrier")] == [0]
    assert trace.comments["state"] == "finished"


def test_mpi_behind_another_library(launcher, make):
    solver = make("libsolver.so", *MPICC, *SHARED, SOLVER)
    traces = assert_traced(launcher, pak_run(make("model", "cc", MAIN, solver)))
    assert [module["path"] for module in traces[0].entries("module").values()] == [str(solver)]


def test_mpi_behind_a_local_dlopen(launcher, make):
    solver = make("libsolver.so", *MPICC, *SHARED, SOLVER)
    loader = make("loader", "cc", SOURCES / "solver_loader.c", "-ldl")
    assert_traced(launcher, pak_run(loader, solver))


def test_linked_in_place_of_preloaded(launcher, make):
    model = make("model", *MPICC, SOLVER, MAIN, f"-L{LIBRARY.parent}", "-lpak_mpi",
                 f"-Wl,-rpath,{LIBRARY.parent}")
    assert launcher.run([model], ranks=2).stdout == "sum 41\n"
    assert not (launcher.cwd / "pak_trace").exists()
    assert_traced(launcher, [model], env=harness.tracing())
    assert_traced(launcher, pak_run(model))


@pytest.mark.parametrize("place", ["in_the_program", "before_pak", "after_pak"])
def test_another_pmpi_tool_sees_each_call_too(launcher, make, place):
    if place == "in_the_program":
        command = pak_run(make("model", *MPICC, SOLVER, MAIN, TOOL))
    else:
        tool = make("libtool.so", *MPICC, *SHARED, TOOL)
        order = f"{tool}" if place == "before_pak" else f"{LIBRARY}:{tool}"
        command = ["env", f"LD_PRELOAD={order}", *pak_run(make("model", *MPICC, SOLVER, MAIN))]
    assert_traced(launcher, command, "sum 41\nthe other tool saw 1\n")


def test_address_sanitizer(launcher, make):
    model = make("model", *MPICC, "-fsanitize=address", SOLVER, MAIN)
    assert_traced(launcher, pak_run(model))


@pytest.mark.parametrize("language", ["c", "dlopen", "mpif_h", "use_mpi_f08"])
def test_binary_of_the_other_mpi_runs_untraced_with_a_message(launcher, make, language):
    other = "mpich" if is_open_mpi() else "openmpi"
    compiler = f"{'mpicc' if language in ('c', 'dlopen') else 'mpifort'}.{other}"
    if not (shutil.which(f"mpiexec.{other}") and harness.succeeds(compiler, "--version")):
        pytest.skip(f"needs {compiler}")
    if language == "c":
        command = [make("model", compiler, SOLVER, MAIN)]
    elif language == "dlopen":
        command = [make("loader", "cc", SOURCES / "solver_loader.c", "-ldl"),
                   make("libsolver.so", compiler, *SHARED, SOLVER)]
    else:
        command = [make("model", compiler, f"-D{language.upper()}", SOURCES / "calls.F90")]
    job = launcher.run([f"mpiexec.{other}", "-n", 2, *pak_run(*command)])
    assert len(job.stdout.split()) == 2
    (complaint,) = job.messages
    assert all(part in complaint for part in ("libmpi.so", "another ABI", "untraced", "MPICC="))
    # Only Debian renames MPICH's library.
    assert "libmpich.so" in complaint or "built for libmpi.so.12" in complaint
    assert not (launcher.cwd / "pak_trace").exists()


def test_mpi_of_the_same_abi_is_traced_whatever_its_soname(launcher, make):
    """A copy with another soname stands for Intel MPI."""
    if "MPICH_NUMVERSION" not in mpi_macros():
        pytest.skip("this MPI has no ABI that others share")
    model = make("model", *MPICC, SOLVER, MAIN)
    name, path = re.search(r"(libmpi\S*) => (\S+)", launcher.run(["ldd", model]).stdout).groups()
    other = name.replace("mpi", "abc")
    for source, target in (Path(path), launcher.cwd / other), (model, model):
        target.write_bytes(source.read_bytes().replace(name.encode(), other.encode()))
    search = f"{launcher.cwd}:{os.environ.get('LD_LIBRARY_PATH', '/nowhere')}"
    assert_traced(launcher, pak_run(model), env={"LD_LIBRARY_PATH": search, "LD_DEBUG": "libs",
                                                 "LD_DEBUG_OUTPUT": "loaded"})
    loaded = "".join(path.read_text() for path in launcher.cwd.glob("loaded.*"))
    assert f"calling init: {launcher.cwd / other}" in loaded
    assert f"calling init: {path}" not in loaded


def test_lack_of_static_tls_is_told_with_remedies_that_work(launcher, make):
    (launcher.cwd / "tls.c").write_text(
        '__attribute__((tls_model("initial-exec"))) static __thread char room[64];\n'
        "char *own_room(void) { return room; }\n")
    greedy = make("libgreedy.so", "cc", *SHARED, launcher.cwd / "tls.c")
    for number in range(60):
        shutil.copy(greedy, launcher.cwd / f"{number}.so")
    (launcher.cwd / "load.c").write_text(
        "#include <dlfcn.h>\n#include <stdio.h>\n"
        "__attribute__((constructor)) static void load(void) { char name[16];\n"
        'for (int i = 0; i < 60; i++) sprintf(name, "./%d.so", i), dlopen(name, RTLD_NOW); }\n')
    model = make("model", *MPICC, SOLVER, MAIN, launcher.cwd / "load.c", "-ldl")
    job = launcher.run(pak_run(model), ranks=2)
    assert job.stdout == "sum 41\n" and "static TLS" in job.messages[0]
    variable, value = re.search(r"(GLIBC_TUNABLES)=(\S+)", job.messages[0]).groups()
    assert_traced(launcher, pak_run(model), env={variable: value})
    assert "LD_PRELOAD" in job.messages[0]
    assert_traced(launcher, ["env", f"LD_PRELOAD={LIBRARY.parent}/libpak.so.0", *pak_run(model)])
