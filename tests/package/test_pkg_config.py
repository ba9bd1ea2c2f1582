"""Models that find pak by pkg-config."""

import pytest

import harness
from couplers import builds

from .installation import COMPILERS, other_wrapper, output_of
from .models import MODELS, check


@pytest.mark.parametrize("name", MODELS)
def test_model_builds_and_runs(installed, launcher, name, linkage):
    model = MODELS[name]
    language = ["-x", "c++"] if model.language == "CXX" else []
    hooks = ["-finstrument-functions", "-pthread"] if name == "functions" else []
    launcher.run([*installed.wrapper(model.language), *hooks, *language, model.source,
                  *installed.flags(model.package, linkage), "-o", "model"], timeout=300)
    check(launcher, model, launcher.cwd / "model", linkage)


@pytest.mark.parametrize("header", ["pak.h", "yac_pak.h"])
def test_header_is_c99_and_compiles_without_mpi(installed, tmp_path, header):
    source = tmp_path / "physics.c"
    source.write_text(f"#include <{header}>\n#ifdef MPI_VERSION\n#error got mpi.h\n#endif\n")
    output_of(*COMPILERS["C"], "-std=c99", "-DPAK_WITHOUT_MPI", *installed.pkg_config("--cflags"),
              "-c", source, "-o", tmp_path / "physics.o")


def test_shared_link_names_only_our_libraries(installed):
    assert installed.pkg_config("--libs-only-l", package="pak_functions") == [
        "-lpak_functions", "-lpak"]


def test_model_is_relinked_for_its_static_coupler(installed, launcher):
    flags = installed.pkg_config("--libs", package="pak_yac")
    launcher.run([*harness.MPICC, builds.SOURCES / "yac_model.c", *flags,
                  f"-Wl,-rpath,{installed.libdir}", *builds.stand_in_flags(launcher.cwd, False),
                  "-o", "model"], timeout=300)
    launcher.run([harness.App(["./model", name, "60", "1", "couple:sea:sst:air:sst:60:0:0:0", verb])
                  for name, verb in [("sea", "put:sst"), ("air", "get:sst")]],
                 env=harness.tracing())
    assert [row.type for row in launcher.run_dir().trace(0).rows if row.name == "sst"] == ["PUT"]


UNTIMED_MODELS = {
    "C": ("model.c", "pak", """
#include <pak.h>
int main(void) {
    MPI_Init(NULL, NULL);
    struct pak *pak = pak_new(MPI_COMM_WORLD, 0);
    pak_report(pak, NULL);
    pak_delete(pak);
    puts("done");
    return MPI_Finalize();
}"""),
    "Fortran": ("model.f90", "pak_fortran", """
use mpi
use pak_mod
type(pak_t) :: pak
call MPI_Init(ierror)
pak = pak_new(MPI_COMM_WORLD)
call pak_delete(pak)
print '(a)', 'done'
call MPI_Finalize(ierror)
end""")}


@pytest.mark.parametrize("language", UNTIMED_MODELS)
def test_model_on_a_different_mpi_runs_untimed(installed, launcher, language):
    source, package, text = UNTIMED_MODELS[language]
    (launcher.cwd / source).write_text(text + "\n")
    launcher.run([other_wrapper(installed, language), "-Wl,--no-as-needed", source,
                  *installed.flags(package, "shared"), "-o", "model"], timeout=300)
    job = launcher.run(["./model"], env={"YAC_PAK_TRACE": "1"})
    assert job.stdout == "done\n"
    (message,) = job.messages
    assert "but this pak was built for" in message


def test_model_on_the_standard_abi_runs_untimed(installed, launcher):
    """Debian has no such MPI, so the model itself answers as one would."""
    source, package, text = UNTIMED_MODELS["C"]
    (launcher.cwd / source).write_text(
        text + "\nint PMPI_Abi_get_version(int *major, int *minor) { *major = 1; return 0; }\n")
    launcher.run([*harness.MPICC, "-rdynamic", source, *installed.flags(package), "-o", "model"],
                 timeout=300)
    job = launcher.run(["./model"], env={"YAC_PAK_TRACE": "1"})
    (message,) = job.messages
    assert job.stdout == "done\n" and "uses the standard MPI ABI" in message
