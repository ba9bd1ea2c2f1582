"""No result depends on a pak that the machine already has."""

import os
import shlex
import shutil

import harness

from .inner import TESTS, pytest_output

LIBRARIES = [f"lib{stem}.so{version}" for stem in ("pak", "pak_mpi", "pak_functions", "pak_fortran")
             for version in ("", ".0")]
# One for each way in which the tests' programs come by a library of ours.
SAMPLE = ["mpi/test_timers.py::test_no_timers",
          "mpi/test_functions.py::test_functions_are_traced",
          "fortran/test_module.py::test_calls_without_a_pak_do_nothing",
          "preload/test_jobs.py::test_unaligned_by_default"]

LAUNCHER = """
#include <unistd.h>
int needed(void);
int main(int argc, char **argv) { return needed() + execvp(argv[1], argv + 1); }
"""


def test_another_pak_is_passed_over_and_the_mpi_beside_it_is_not(launcher):
    site = launcher.cwd / "site"
    site.mkdir()
    (site / "launcher.c").write_text(LAUNCHER)
    (site / "needed.c").write_text("int needed(void) { return 0; }\n")
    (site / "other.c").write_text(
        "#include <unistd.h>\n"
        '__attribute__((constructor)) static void announce(void) { write(2, "other\\n", 6); }\n')
    for name in "needed", "other":
        launcher.run(["cc", "-shared", "-fPIC", site / f"{name}.c", "-o", site / f"lib{name}.so"])
    launcher.run(["cc", site / "launcher.c", f"-L{site}", "-lneeded", "-o", site / "launcher"])
    launcher.run([site / "launcher", "true"], status=127)
    for name in LIBRARIES:
        shutil.copy(site / "libother.so", site / name)

    pytest_output(launcher.cwd, "-n", "1", *(f"{TESTS}/{test}" for test in SAMPLE), env={
        "LD_LIBRARY_PATH": ":".join(filter(None, [str(site), os.environ.get("LD_LIBRARY_PATH")])),
        "LD_PRELOAD": str(site / "libpak_mpi.so"),
        "MPIEXEC": shlex.join([str(site / "launcher"), *harness.MPIEXEC])})
