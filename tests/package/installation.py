"""An installed pak, seen as a model's build sees it."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

import harness

MPICXX = shlex.split(os.environ.get("MPICXX") or "mpicxx")
STRICT = ["-Wall", "-Wextra", "-Werror"]
# MPI's deprecated C++ bindings do not compile cleanly.
COMPILERS = {"C": [*harness.MPICC, "-pedantic", *STRICT],
             "CXX": [*MPICXX, "-std=c++11", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", *STRICT]}
SUFFIXES = {"shared": ".so", "static": ".a"}
# Debian's names, for a machine that has both.
OTHER_MPI = {"libmpi.so": "mpich", "libmpich.so": "openmpi"}
WRAPPERS = {"C": "mpicc", "CXX": "mpicxx", "Fortran": "mpifort"}


def attempt(*command, **env):
    # An enclosing make's job server is not passed on, so its flags must not be either.
    return subprocess.run(command, env={**os.environ, "MAKEFLAGS": "", **env}, text=True,
                          capture_output=True, timeout=300)


def output_of(*command, **env):
    result = attempt(*command, **env)
    assert result.returncode == 0, f"{command}\n{result.stdout}\n{result.stderr}"
    return result.stdout


def dynamic_entries(binary, tag):
    """The values of a tag such as NEEDED, which may be a pattern."""
    return re.findall(rf"\({tag}\) .*\[(.*)\]", output_of("readelf", "--dynamic", binary))


def other_wrapper(installed, language):
    needed = dynamic_entries(installed.library("libpak", "shared"), "NEEDED")
    others = [shutil.which(f"{WRAPPERS[language]}.{other}") for ours, other in OTHER_MPI.items()
              if any(name.startswith(ours) for name in needed)]
    if not any(others):
        pytest.skip("needs a second MPI")
    return others[0]


class Installation:
    """`root` is a prefix, or a DESTDIR with whatever directories configure was given."""

    def __init__(self, root, is_staged):
        self.root, self.is_staged = root, is_staged
        self.libdir = self.file("pak.pc").parent.parent
        self.tool = self.file("pak")
        prefix = re.search(r"^prefix=(.*)", self.file("pak.pc").read_text(), re.MULTILINE)[1]
        self.is_moved = not is_staged and prefix != str(root)

    def file(self, pattern):
        (path,) = (path for path in self.root.rglob(pattern) if path.is_file())
        return path

    def has(self, name):
        return any(self.libdir.glob(name))

    def library(self, stem, linkage):
        path = self.libdir / (stem + SUFFIXES[linkage])
        if not path.exists():
            pytest.skip(f"configured without {path.name}")
        return path

    def pkg_config(self, *options, package="pak"):
        if not self.has(f"pkgconfig/{package}.pc"):
            pytest.skip(f"configured without {package}")
        where = ["--define-prefix"] if self.is_moved else []
        sysroot = {"PKG_CONFIG_SYSROOT_DIR": str(self.root)} if self.is_staged else {}
        return shlex.split(output_of(
            "pkg-config", *where, *options, package, PKG_CONFIG_PATH=str(self.libdir / "pkgconfig"),
            PKG_CONFIG_ALLOW_SYSTEM_CFLAGS="1", PKG_CONFIG_ALLOW_SYSTEM_LIBS="1", **sysroot))

    def flags(self, package="pak", linkage=None):
        """To compile and link; by default with the shared libraries if there are any."""
        linkage = linkage or ("shared" if self.has("libpak.so") else "static")
        self.library(f"lib{package}", linkage)
        if linkage == "shared":
            return [*self.pkg_config("--cflags", "--libs", package=package),
                    f"-Wl,-rpath,{self.libdir}"]
        return [re.sub(r"^-l(pak\w*)$", r"-l:lib\1.a", flag)
                for flag in self.pkg_config("--cflags", "--libs", "--static", package=package)]

    def wrapper(self, language):
        """The MPI compiler wrapper that goes with it."""
        if language in COMPILERS:
            return COMPILERS[language]
        # pkg-config puts the staging directory before a variable that is an absolute path.
        return [word.removeprefix(str(self.root))
                for word in self.pkg_config("--variable=mpifort", package="pak_fortran")]
