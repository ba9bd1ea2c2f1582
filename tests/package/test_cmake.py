"""Models that find pak by CMake's find_package."""

import shutil
from pathlib import Path

import pytest

import harness

from .installation import Installation, attempt, other_wrapper, output_of
from .models import MODELS, check

PROJECT = Path(__file__).parent / "consumer"

pytestmark = pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")


def configure(installed, directory, languages, request="REQUIRED", **variables):
    """Returns whether that worked, and the output as one line."""
    if "Fortran" in languages and not shutil.which("gfortran"):
        pytest.skip("needs gfortran")
    if installed.libdir.name == "lib":
        variables["CMAKE_PREFIX_PATH"] = installed.libdir.parent
    else:  # CMake on Debian does not search lib64
        variables["pak_DIR"] = installed.libdir / "cmake" / "pak"
    for language in languages:
        if f"CMAKE_{language}_COMPILER" not in variables:
            name = f"MPI_{language}_COMPILER"
            variables[name] = variables.get(name) or shutil.which(installed.wrapper(language)[0])
    variables.update(LANGUAGES=";".join(languages), REQUEST=request.replace(" ", ";"))
    result = attempt("cmake", "-Werror=dev", "-S", PROJECT, "-B", directory,
                     *(f"-D{name}={value}" for name, value in variables.items()))
    return result.returncode == 0, " ".join((result.stdout + result.stderr).split()) + " "


def build_and_check(installed, launcher, model, linkage, languages, **variables):
    installed.library(f"lib{model.package}", linkage)
    component = model.package.partition("_")[2]
    works, output = configure(installed, launcher.cwd, languages, f"REQUIRED {component}".strip(),
                              SOURCE=model.source, TARGET_NAME=component or "pak",
                              pak_USE_STATIC_LIBS=linkage == "static", **variables)
    assert works, output
    (version,) = installed.pkg_config("--modversion")
    assert f"pak_VERSION={version} " in output
    assert f"\npak {version}\n" in output_of("cmake", "--build", launcher.cwd)
    check(launcher, model, launcher.cwd / "model", linkage)


def refusal(*arguments, **keywords):
    works, output = configure(*arguments, **keywords)
    assert not works, output
    return output


@pytest.mark.parametrize("name", ["c", "cxx", "fortran", "functions"])
def test_project_in_one_language(installed, launcher, name, linkage):
    build_and_check(installed, launcher, MODELS[name], linkage, [MODELS[name].language])


@pytest.mark.slow
def test_project_in_all_languages(installed, launcher):
    build_and_check(installed, launcher, MODELS["fortran"], "shared", ["Fortran", "C", "CXX"])


def test_compiler_that_is_the_wrapper(installed, launcher):
    build_and_check(installed, launcher, MODELS["c"], "shared", ["C"],
                    CMAKE_C_COMPILER=harness.MPICC[0])


@pytest.mark.slow
def test_versions(installed, tmp_path):
    (version,) = installed.pkg_config("--modversion")
    for request, is_met in [("0.0.1", True), (f"{version} EXACT", True), ("0.0.1 EXACT", False),
                            ("99", False), (f"0.0.1...{version}", True),
                            (f"0.0.1...<{version}", False)]:
        # CMake would go on to any other pak on the machine, which may have the version.
        only_ours = f"NO_DEFAULT_PATH PATHS {installed.libdir}/cmake"
        works, output = configure(installed, tmp_path, ["C"], f"{request} REQUIRED {only_ours}")
        assert works == is_met, output
        assert is_met or "requested version" in output


def test_components_that_are_missing(installed, tmp_path):
    assert "component fotran is missing. There is no such" in refusal(
        installed, tmp_path, ["C"], "REQUIRED fotran")
    why = "Enable the language Fortran" if installed.has("libpak_fortran.*") else "without Fortran"
    assert why in refusal(installed, tmp_path, ["C"], "REQUIRED fortran")
    works, output = configure(installed, tmp_path, ["C"], "REQUIRED OPTIONAL_COMPONENTS fortran")
    assert works and "pak_FOUND=1 -- pak_fortran_FOUND=0 -- pak_functions_FOUND=1 " in output


@pytest.mark.slow
@pytest.mark.parametrize("language, variable", [
    ("C", "MPI_C_COMPILER"), ("CXX", "CMAKE_CXX_COMPILER"), ("Fortran", "MPI_Fortran_COMPILER")])
def test_different_mpi(installed, tmp_path, language, variable):
    other = {variable: other_wrapper(installed, language)}
    output = refusal(installed, tmp_path, [language], **other)
    assert f"{language} code here links a different MPI: libmpi" in output
    assert "Load the MPI that pak was built for" in output
    assert configure(installed, tmp_path, [language], pak_SKIP_MPI_CHECK=True, **other)[0]


@pytest.mark.slow
def test_module_of_another_compiler(installed, tmp_path):
    installed.wrapper("Fortran")
    shutil.copytree(installed.root, tmp_path / "copy", symlinks=True)
    copy = Installation(tmp_path / "copy", installed.is_staged)
    copy.file("pak_mod.mod").write_text("V34 :0x24 pak_mod\n")
    output = refusal(copy, tmp_path / "build", ["Fortran"], "REQUIRED fortran")
    assert f"cannot read {copy.libdir}/pak/fortran/pak_mod.mod" in output
