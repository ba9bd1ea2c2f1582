"""The installed files, and the tool where it is installed."""

import json
import os
import shutil
from pathlib import Path

import pytest

import harness
from compat.programs import RUNS

from .installation import Installation, attempt, output_of


def test_files(installed):
    files = {path.name for path in installed.root.rglob("*") if path.is_file()}
    assert {name for name in files if name.endswith((".h", ".la"))} == {"pak.h", "yac_pak.h"}
    assert {"README", "LICENSE", "report.png", "pak.bash"} <= files
    for pattern in "doc/*.md", "doc/man/*":
        assert {page.name.removesuffix(".in") for page in harness.SOURCE_DIR.glob(pattern)} <= files


@pytest.mark.skipif("PAK_PREFIX" in os.environ, reason="the build tree is gone")
def test_uninstall_leaves_only_directories_that_others_share(staged, tmp_path):
    shutil.copytree(staged, tmp_path, symlinks=True, dirs_exist_ok=True)
    assert any(tmp_path.rglob("libpak.*"))
    harness.make("uninstall", f"DESTDIR={tmp_path}")
    left = [path.relative_to(tmp_path) for path in tmp_path.rglob("*")]
    assert [path for path in left if not (tmp_path / path).is_dir() or path.name == "pak"] == []


def test_parts_are_those_that_configure_was_asked_for(installed, tmp_path):
    """Or else their tests would be skipped."""
    export = attempt(installed.tool, "export", "--format", "otf2", "-o", tmp_path / "otf2",
                     RUNS / "finished")
    assert export.returncode == 0 or "built without OTF2" in export.stderr
    is_there = {"otf2": export.returncode == 0, "fortran": installed.has("libpak_fortran.*"),
                "shared": installed.has("libpak.so"), "static": installed.has("libpak.a")}
    for option in os.environ.get("PAK_CONFIGURED", "").split():
        verb, _, part = option.removeprefix("--").partition("-")
        assert part not in is_there or is_there[part] == (verb in ("enable", "with")), option


def test_compressed_run_gives_the_same_results(installed, tmp_path):
    plain, packed = (shutil.copytree(RUNS / "hung", tmp_path / name / "hung") for name in "ab")
    packed.chmod(0o755)
    output_of("gzip", "-r", packed)
    assert {path.suffix for path in packed.iterdir()} == {".gz"}
    for words in ["summary"], ["hang"], ["steps"], ["export", "--format", "events", "-o", "-"]:
        first, second = (attempt(installed.tool, *words, run) for run in (plain, packed))
        assert first.stdout and first.returncode == second.returncode
        assert (first.stdout.replace(str(plain), str(packed)), "") == (second.stdout, second.stderr)


def preloaded_by(installed):
    return Path(output_of(installed.tool, "run", "printenv", "LD_PRELOAD", LD_PRELOAD="").strip())


def test_run_finds_its_library(installed, launcher):
    if not installed.has("libpak.so"):
        (complaint,) = launcher.run([installed.tool, "run", "true"], status=2).messages
        assert "install pak with shared libraries" in complaint
        return
    (launcher.cwd / "plain.c").write_text(
        "#include <mpi.h>\n"
        "int main(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }\n")
    launcher.run([*harness.MPICC, "plain.c", "-o", "plain"])
    assert launcher.run([installed.tool, "run", "./plain"], ranks=2).messages == []
    run = launcher.run_dir()
    assert run.trace(1).names == ["MPI_Init", "MPI_Barrier", "MPI_Finalize"]
    assert [run.metadata()["library_version"]] == installed.pkg_config("--modversion")
    assert json.loads(launcher.run([installed.tool, "hang", "--json"]).stdout)["verdict"] == (
        "finished")
    assert preloaded_by(installed) == installed.libdir.resolve() / "libpak_mpi.so"


def test_run_takes_no_library_from_outside_its_prefix(installed, tmp_path):
    installed.library("libpak_mpi", "shared")
    copy = Installation(shutil.copytree(installed.root, tmp_path / "prefix", symlinks=True), True)
    as_if_built = copy.tool.parents[2] / "src" / ".libs"
    as_if_built.mkdir(parents=True)
    shutil.copy(copy.libdir / "libpak_mpi.so", as_if_built)
    assert preloaded_by(copy) == copy.libdir / "libpak_mpi.so"


def test_module_file_of_the_manual(installed, launcher):
    if installed.is_staged or installed.is_moved or not installed.has("libpak.so"):
        pytest.skip("is for shared libraries under their own prefix")
    if not shutil.which("modulecmd"):
        pytest.skip("needs environment-modules")
    manual = (harness.SOURCE_DIR / "doc" / "installing.md").read_text()
    text = manual.partition("```tcl\n")[2].partition("```")[0]
    (launcher.cwd / "pak").write_text(
        text.replace("/opt/pak/0.1.0-openmpi", str(installed.root))
        .replace("$root/lib", str(installed.libdir)))
    (launcher.cwd / "openmpi").write_text("#%Module\n")
    script = f"""set -e; eval "$(modulecmd bash load openmpi pak)"
        {harness.MPICC[0]} {installed.file("ocean.c")} $(pkg-config --cflags --libs pak) -o ocean
        YAC_PAK_TRACE=1 ./ocean; pak hang"""
    job = launcher.run(["bash", "-c", script], env={"MODULEPATH": str(launcher.cwd)})
    assert "finished: " in job.stdout
