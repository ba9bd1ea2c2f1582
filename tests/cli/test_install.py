"""What `make install` gives a model's build, used the way that build would use it."""

import os
import re
import shlex
import subprocess

import pytest

import harness

MPICXX = shlex.split(os.environ.get("MPICXX") or "mpicxx")
STRICT = ["-Wall", "-Wextra", "-Werror"]
# MPI's deprecated C++ bindings do not compile cleanly.
COMPILERS = {"c": [*harness.MPICC, "-std=c99", "-pedantic", *STRICT],
             "cpp": [*MPICXX, "-std=c++11", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", *STRICT]}

# Calls the 16 functions that yac_pak.h has too.
MODEL = """
#include <pak.h>

int main(int argc, char **argv)
{
    int rank, errors = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    struct pak *p = pak_new(MPI_COMM_WORLD, 0);
    pak_set_component(p, "ice", rank, 2);
    errors += !pak_trace_is_enabled(p) + !pak_setup_trace_is_enabled(p);
    errors += pak_region_trace_is_enabled(p, PAK_TRACE_LEVEL_FINE);
    errors += pak_get_config_output_path(p) != NULL;

    pak_event_type_t type = PAK_EVENT_TYPE_INIT;
    errors += pak_trace_stop(p, pak_trace_start_setup(p, "init", type)) != 0;
    int timer = pak_register(p, "step");
    errors += pak_start(p, timer) != 0;
    int put = pak_trace_start_ex(p, "albedo", NULL, "grid", PAK_EVENT_TYPE_PUT, 0,
                                 "2000-01-01T00:00:00", PAK_ACTION_COUPLING,
                                 PAK_TRACE_LEVEL_COARSE);
    errors += pak_trace_stop(p, put) != 0;
    errors += pak_stop(p, timer) != 0;
    double start = MPI_Wtime();
    errors += pak_trace_record(p, "wind", NULL, NULL, PAK_EVENT_TYPE_GET, start, MPI_Wtime()) != 0;

    errors += pak_flush_trace(p) != 0;
    errors += pak_report(p, NULL) != 0;
    pak_delete(p);
    MPI_Finalize();
    return errors;
}
"""


def output_of(*command, **env):
    # An enclosing make's job server is not passed on, so its flags must not be either.
    result = subprocess.run(command, env={**os.environ, "MAKEFLAGS": "", **env}, text=True,
                            capture_output=True, timeout=300)
    assert result.returncode == 0, f"{command}\n{result.stdout}\n{result.stderr}"
    return result.stdout


class Installation:
    """Staged with DESTDIR, which holds whatever directories configure was given."""

    def __init__(self, root):
        self.root = root
        self.make("install")
        (self.pc_file,) = root.rglob("pak.pc")
        self.libdir = self.pc_file.parent.parent

    def make(self, target):
        output_of("make", "-C", harness.BUILD_DIR, target, f"DESTDIR={self.root}")

    def files(self):
        return {path.name for path in self.root.rglob("*") if not path.is_dir()}

    def pkg_config(self, *options, package="pak"):
        return shlex.split(output_of(
            "pkg-config", *options, package, PKG_CONFIG_PATH=str(self.pc_file.parent),
            PKG_CONFIG_SYSROOT_DIR=str(self.root), PKG_CONFIG_ALLOW_SYSTEM_CFLAGS="1",
            PKG_CONFIG_ALLOW_SYSTEM_LIBS="1"))

    def library(self, name):
        if not (self.libdir / name).exists():
            pytest.skip(f"configured without {name}")
        return self.libdir / name

    def link_flags(self, linkage):
        if linkage == "shared":
            self.library("libpak.so")
            return [*self.pkg_config("--libs"), f"-Wl,-rpath,{self.libdir}"]
        archive = self.library("libpak.a")
        return [archive if flag == "-lpak" else flag
                for flag in self.pkg_config("--libs", "--static")]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("stage"))


def defined_symbols(*arguments):
    lines = output_of("nm", "--defined-only", "--extern-only", *arguments).splitlines()
    return {words[2] for words in map(str.split, lines) if len(words) == 3}


def test_installs_headers_libraries_and_manual_and_uninstalls_them(tmp_path):
    installation = Installation(tmp_path)
    files = installation.files()
    assert {name for name in files if name.endswith(".h")} == {"pak.h", "yac_pak.h"}
    assert files & {"libpak.so", "libpak.a"}
    assert {"README", "LICENSE", "report.png"} <= files
    assert {page.name for page in harness.SOURCE_DIR.glob("doc/*.md")} <= files
    installation.make("uninstall")
    assert installation.files() == set()


@pytest.mark.parametrize("linkage", ["shared", "static"])
@pytest.mark.parametrize("names", ["pak", "yac_pak"])
@pytest.mark.parametrize("language", COMPILERS)
def test_model_builds_with_pkg_config_and_runs(installed, launcher, language, names, linkage):
    source, model = launcher.cwd / f"model.{language}", launcher.cwd / "model"
    source.write_text(re.sub(r"\bPAK", names.upper(), re.sub(r"\bpak", names, MODEL)))
    output_of(*COMPILERS[language], *installed.pkg_config("--cflags"), source, "-o", model,
              *installed.link_flags(linkage))
    assert ("[libpak.so" in output_of("readelf", "-d", model)) == (linkage == "shared")

    job = launcher.run([model], ranks=2, env=harness.tracing())
    assert job.messages == []
    assert "step" in job.stdout
    run = launcher.run_dir()
    assert run.trace(1).names == ["init", "albedo", "step", "wind"]
    assert [run.metadata()["library_version"]] == installed.pkg_config("--modversion")


@pytest.mark.parametrize("header", ["pak.h", "yac_pak.h"])
def test_header_compiles_without_mpi(installed, tmp_path, header):
    source = tmp_path / "physics.c"
    source.write_text(f"#include <{header}>\n#ifdef MPI_VERSION\n#error got mpi.h\n#endif\n")
    output_of(*COMPILERS["c"], "-DPAK_WITHOUT_MPI", *installed.pkg_config("--cflags"), "-c", source,
              "-o", tmp_path / "physics.o")


def test_shared_library_exports_exactly_the_header(installed):
    header = (harness.SOURCE_DIR / "include" / "pak.h").read_text()
    declared = set(re.findall(r"^PAK_API [^(]*\b(pak_\w+)\(", header, re.MULTILINE))
    assert len(declared) >= 16
    for_preload = {"pak_private_mpi_handler"}
    assert defined_symbols("--dynamic", installed.library("libpak.so")) == declared | for_preload


def test_function_timing_builds_with_pkg_config_and_exports_only_the_hooks(installed, launcher):
    assert defined_symbols("--dynamic", installed.library("libpak_functions.so")) == {
        "__cyg_profile_func_enter", "__cyg_profile_func_exit"}
    model = launcher.cwd / "model"
    output_of(*harness.MPICC, "-finstrument-functions", "-pthread", "-o", model,
              harness.SOURCE_DIR / "tests" / "mpi" / "instrumented.c",
              *installed.pkg_config("--cflags", "--libs", package="pak_functions"),
              f"-Wl,-rpath,{installed.libdir}")
    assert '"run_threads"' in launcher.run([model]).stdout


def test_static_library_cannot_clash_with_a_models_symbols(installed):
    symbols = defined_symbols(installed.library("libpak.a"))
    assert "pak_new" in symbols
    # The other two are the compiler's own, and no name that a model can have.
    assert {name for name in symbols if not name.startswith(("pak_", "__", "DW.ref."))} == set()
