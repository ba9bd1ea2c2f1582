"""Compiles a program against the libraries of the build directory."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from harness import BUILD_DIR, MPICC, SOURCE_DIR
from tracefiles import Component

HERE = SOURCE_DIR / "tests" / "mpi"
LIBRARIES = BUILD_DIR / "src" / ".libs"
MPICXX = shlex.split(os.environ.get("MPICXX") or "mpicxx")
# The wrappers of Open MPI and MPICH take their compiler from a variable.
CLANG = {"OMPI_CC": "clang", "MPICH_CC": "clang", "OMPI_CXX": "clang++", "MPICH_CXX": "clang++"}
LANGUAGES = {"c": [*MPICC, "-std=gnu99"],
             "c++": [*MPICXX, "-std=c++11", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"]}


def build(directory, source, language, *flags, compiler="default"):
    if not (LIBRARIES / "libpak.so").exists():
        pytest.skip("configured without shared libraries")
    if compiler == "clang" and not shutil.which("clang++"):
        pytest.skip("no clang")
    program = directory / "program"
    subprocess.run([*LANGUAGES[language], "-Wall", "-Wextra", "-Werror", "-pthread",
                    f"-I{SOURCE_DIR}/include", "-x", language, source, "-x", "none", "-o", program,
                    f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", *flags, "-lpak"],
                   env={**os.environ, **(CLANG if compiler == "clang" else {})},
                   check=True, timeout=300)
    return program


def printed_reports(job):
    """The only component of each JSON report on stdout."""
    return [Component(*json.loads(text)["components"])
            for text in re.findall(r"^\{.*?^\}", job.stdout, re.MULTILINE | re.DOTALL)]


def paths(component):
    """{"outer/inner": calls}"""
    return {"/".join(path): calls for path, calls in component.calls.items()}
