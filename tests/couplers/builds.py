"""Builds the models beside this file with each coupler, in each way that a site links it.

OASIS3-MCT is Debian's, or the one of configure's --with-oasis. YAC is our stand-in, and also the
one of --with-yac. Each function returns the command that starts the model.
"""

import functools
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import harness
from preload.support import LIBRARY, build, is_open_mpi

SOURCES = harness.SOURCE_DIR / "tests" / "couplers"
MPIFC = shlex.split(os.environ.get("MPIFC", ""))
OASIS = os.environ.get("PAK_WITH_OASIS")
YAC = os.environ.get("PAK_WITH_YAC")
STAND_IN = [SOURCES / "stand_in" / name for name in ("yac.c", "config.c")]

_scratch = tempfile.TemporaryDirectory(prefix="pak-couplers-")


def new_directory():
    return Path(tempfile.mkdtemp(dir=_scratch.name))


def pkg_config(directory, *words):
    return shlex.split(subprocess.run(
        ["pkg-config", *words], check=True, capture_output=True, text=True,
        env={**os.environ, "PKG_CONFIG_PATH": str(directory)}).stdout)


def pak_flags(coupler, linkage):
    if not LIBRARY.exists():
        pytest.skip("configured without shared libraries")
    return [*sanitizer_flags(), *link_flags(coupler, linkage)]


@functools.cache
def sanitizer_flags():
    """A sanitized pak needs the sanitizers' runtime in the program."""
    return ["-fsanitize=address,undefined"] if harness.is_sanitized() else []


def link_flags(coupler, linkage):
    """The linkages are shared, static, relinked, and static with -lpak_mpi."""
    if linkage == "with_libpak_mpi":
        return [f"-L{LIBRARY.parent}", f"-Wl,-rpath,{LIBRARY.parent},--no-as-needed", "-lpak_mpi"]
    if linkage != "relinked":
        return []
    built = harness.BUILD_DIR / "src"
    return [f"-L{built}", *pkg_config(built / "intercept" / coupler, "--libs", f"pak_{coupler}",
                                      f"--define-variable=libdir={LIBRARY.parent}")]


def oasis_flags(directory, is_shared):
    others = ["-lmct", "-lmpeu", "-l:libscrip.a", "-lnetcdff"]
    if OASIS:
        flags = [f"-I{OASIS}/build/lib/psmile.MPI1", f"-I{OASIS}/include", f"-L{OASIS}/lib"]
        if not is_shared:
            return [*flags, "-l:libpsmile.MPI1.a", *others]
        build(*MPIFC, "-shared", "-o", directory / "libpsmile.so", *flags, "-Wl,--whole-archive",
              "-l:libpsmile.MPI1.a", "-Wl,--no-whole-archive", *others)
        return [*flags, f"-L{directory}", f"-Wl,-rpath,{directory}", "-lpsmile"]
    if not harness.succeeds("pkg-config", "--exists", "psmile"):
        pytest.skip("needs liboasis3-dev")
    if not is_open_mpi():
        pytest.skip("this MPI has no OASIS3-MCT")
    if not is_shared:
        return ["-I/usr/include/psmile", "-l:libpsmile.MPI1.a", *others]
    # Debian has no file under the library's soname, and leaves it to the model to bring MCT.
    (libdir,) = pkg_config("", "--variable=libdir", "psmile")
    (directory / "libpsmile.so.0d").symlink_to(Path(libdir, "libpsmile.so"))
    return ["-I/usr/include/psmile", f"-Wl,-rpath,{directory}", "-lpsmile", *others]


@functools.cache
def oasis(linkage, source=SOURCES / "oasis_model.f90", more_flags=()):
    if not MPIFC:
        pytest.skip("configured without Fortran")
    directory = new_directory()
    program = directory / source.stem
    build(*MPIFC, "-g", f"-J{directory}", source, "-o", program, *more_flags,
          *pak_flags("oasis", linkage), *oasis_flags(directory, linkage == "shared"))
    return [program]


def stand_in_flags(directory, is_shared):
    objects = [directory / f"{source.stem}.o" for source in STAND_IN]
    for source, target in zip(STAND_IN, objects):
        build(*harness.MPICC, "-O2", "-fPIC", "-c", source, "-o", target)
    if is_shared:
        build(*harness.MPICC, "-shared", *objects, "-o", directory / "libyac.so")
    else:
        build("ar", "cr", directory / "libyac.a", *objects)
    return [f"-L{directory}", f"-Wl,-rpath,{directory}", "-lyac"]


def yac_flags(directory, is_shared):
    if not YAC:
        pytest.skip("needs configure's --with-yac")
    flags = ["-DWITH_YAC", f"-Wl,-rpath,{YAC}/lib",
             *pkg_config(f"{YAC}/lib/pkgconfig", "--cflags", "--libs", "yac-mci")]
    if not is_shared:
        return flags
    # YAC itself builds only archives.
    build(*MPIFC, "-shared", "-o", directory / "libyac_mci.so", "-Wl,--whole-archive",
          f"{YAC}/lib/libyac_mci.a", "-Wl,--no-whole-archive", *flags)
    return [f"-L{directory}", f"-Wl,-rpath,{directory}", *flags]


@functools.cache
def yac(which, linkage, source=SOURCES / "yac_model.c", more_flags=()):
    """`which` is "real" or "stand_in"."""
    directory = new_directory()
    flags = (yac_flags if which == "real" else stand_in_flags)(directory, linkage == "shared")
    if source.suffix == ".py":
        modules = ":".join(map(str, Path(YAC).glob("**/*-packages")))
        return ["env", f"PYTHONPATH={modules}", sys.executable, source]
    program = directory / source.stem
    build(*(harness.MPICC if source.suffix == ".c" else MPIFC), "-g", "-O1", source, "-o", program,
          *more_flags, *pak_flags("yac", linkage), *flags)
    return [program]
