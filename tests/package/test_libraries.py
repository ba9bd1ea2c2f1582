"""What the installed binaries export, need and search."""

import os
import re
from pathlib import Path

import pytest

from .installation import dynamic_entries, output_of

LISTED = (Path(__file__).parent / "symbols.txt").read_text().split()
C_RUNTIME = r"lib(c|m|dl|rt|pthread|gcc_s)\.so.*|ld.*\.so.*"
# Beside the C runtime.
MAY_NEED = {"libpak": r"libcjson\..*|libmpi.*",
            "libpak_fortran": r"libpak\.so\.0|libmpi.*|libgfortran\..*|libquadmath\..*",
            "libpak_functions": r"libpak\.so\.0",
            "libpak_mpi": r""}


def defined(*arguments):
    lines = output_of("nm", "--defined-only", "--extern-only", *arguments).splitlines()
    return {words[2] for words in map(str.split, lines) if len(words) == 3}


def exported(installed, stem):
    return defined("--dynamic", installed.library(stem, "shared"))


def unlike(pattern, names):
    assert names
    return {name for name in names if not re.fullmatch(pattern, name)}


def test_libpak_exports_exactly_the_list(installed):
    assert sorted(exported(installed, "libpak")) == LISTED
    assert unlike(r"pak_\w+", LISTED) == set()


def test_list_is_the_header_and_the_preload_librarys_ways_in(installed):
    declared = re.findall(r"^PAK_API [^(]*\b(pak_\w+)\(", installed.file("pak.h").read_text(),
                          re.MULTILINE)
    assert sorted([*declared, "pak_private_coupler_handler", "pak_private_mpi_handler"]) == LISTED


def test_function_library_exports_only_the_hooks(installed):
    assert exported(installed, "libpak_functions") == {"__cyg_profile_func_enter",
                                                       "__cyg_profile_func_exit"}


def test_preload_library_lets_a_link_see_only_mpi_and_the_exits_without_handlers(installed):
    names = exported(installed, "libpak_mpi")
    of_couplers = {name for name in names if re.fullmatch(r"\w+@PAK_COUPLERS", name)}
    assert unlike(r"(yac|__mod_oasis)_.*", of_couplers) == set()
    assert unlike(r"(P?MPI|mpi)_\w+|_Exit|(quick)?_exit|pak_private_coupler_call|PAK_COUPLERS",
                  names - of_couplers) == set()


@pytest.mark.parametrize("package", ["pak_oasis", "pak_yac"])
def test_relink_flags_wrap_exactly_what_the_archive_has(installed, package):
    flags = " ".join(installed.pkg_config("--libs", package=package))
    assert defined(installed.libdir / f"lib{package}.a") == {
        f"{package}_wrappers", *(f"__wrap_{name}" for name in re.findall(r"--wrap=(\w+)", flags))}


def test_fortran_library_exports_only_the_module(installed):
    assert unlike(r"_*pak_mod_\w+|pak_fortran_write_line",
                  exported(installed, "libpak_fortran")) == set()


@pytest.mark.parametrize("stem", ["libpak", "libpak_fortran", "libpak_functions"])
def test_archive_cannot_clash_with_a_models_symbols(installed, stem):
    # The others are the compiler's own, and NVTX's, which are weak so that all copies become one.
    assert unlike(r"(pak_|__|DW\.ref\.).+|nvtx\w+_v3|InitializeInjectionNvtx2_fnptr",
                  defined(installed.library(stem, "static"))) == set()


@pytest.mark.parametrize("stem", MAY_NEED)
def test_soname_and_needs(installed, stem):
    library = installed.library(stem, "shared")
    assert dynamic_entries(library, "SONAME") == [f"{stem}.so.0"]
    assert (installed.libdir / f"{stem}.so.0").samefile(library)
    assert unlike(f"{C_RUNTIME}|{MAY_NEED[stem]}", dynamic_entries(library, "NEEDED")) == set()
    assert re.search(r"GNU_STACK .* RW ", output_of("readelf", "--segments", "--wide", library))


def test_signal_handlers_cannot_enter_the_dynamic_linker(installed):
    dynamic = output_of("readelf", "--dynamic", installed.library("libpak", "shared"))
    assert {"NOW", "NODELETE"} <= set(re.search(r"\(FLAGS_1\)(.*)", dynamic)[1].split())


def test_cjson_is_the_one_that_configure_found(installed):
    if "PAK_CJSON_DIR" not in os.environ:
        pytest.skip("is for libraries under their own prefix")
    for binary in installed.tool, installed.library("libpak", "shared"):
        assert f"{os.environ['PAK_CJSON_DIR']}/libcjson.so" in output_of("ldd", binary,
                                                                         LD_LIBRARY_PATH="")


def test_tool_needs_no_mpi_and_no_libpak(installed):
    needed = dynamic_entries(installed.tool, "NEEDED")
    assert [name for name in needed if name.startswith(("libmpi", "libpak"))] == []


@pytest.mark.parametrize("stem", MAY_NEED)
def test_search_path_leads_only_to_what_is_needed(installed, stem):
    library = installed.library(stem, "shared")
    needed = dynamic_entries(library, "NEEDED")
    path = [entry for entries in dynamic_entries(library, "R(?:UN)?PATH")
            for entry in entries.split(":")]
    assert ("$ORIGIN" in path) == ("libpak.so.0" in needed)
    own = re.search(r"^libdir=(.*)", installed.file("pak.pc").read_text(), re.MULTILINE)[1]
    for entry in set(path) - {"$ORIGIN"}:
        is_libdir = "libpak.so.0" in needed and entry.endswith(own.rpartition("}")[2])
        assert is_libdir or any(Path(entry, name).exists() for name in needed), entry
        assert ".libs" not in entry
