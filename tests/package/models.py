"""The programs that are built against an installation, and what running them must show."""

from collections import namedtuple

import harness
from compat.programs import run_and_check

from .installation import dynamic_entries

Model = namedtuple("Model", "language source package")

TESTS = harness.SOURCE_DIR / "tests"
MODELS = {"c": Model("C", TESTS / "compat" / "interface.c", "pak"),
          "cxx": Model("CXX", TESTS / "compat" / "interface.c", "pak"),
          "yac_c": Model("C", TESTS / "compat" / "interface_yac.c", "pak"),
          "yac_cxx": Model("CXX", TESTS / "compat" / "interface_yac.c", "pak"),
          "fortran": Model("Fortran", TESTS / "compat" / "interface.f90", "pak_fortran"),
          "functions": Model("C", TESTS / "mpi" / "instrumented.c", "pak_functions")}


def check(launcher, model, program, linkage):
    needs_ours = any(name.startswith("libpak") for name in dynamic_entries(program, "NEEDED"))
    assert needs_ours == (linkage == "shared")
    if model.package == "pak_functions":
        assert '"run_threads"' in launcher.run([program]).stdout
    else:
        run_and_check(launcher, program, model.source.name)
