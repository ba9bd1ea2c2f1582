"""The installed examples, built by pkg-config and run, and the manual's quotes from them."""

import os
import re

import pytest

import harness
from test_install import COMPILERS, STRICT, Installation, defined_symbols, output_of

DOC = harness.SOURCE_DIR / "doc"
# A code block that follows a link to an example quotes it. A line of "..." skips some.
QUOTE = re.compile(r"\]\(examples/([\w.]+)\):\n\n```(?:c|cpp|fortran)\n(.*?)```", re.DOTALL)


class Package(Installation):
    def ask(self, name, *options):
        if not (self.pc_file.parent / f"{name}.pc").exists():
            pytest.skip(f"configured without {name}")
        return self.pkg_config(*options, package=name)

    def run_example(self, launcher, name, compiler, package="pak"):
        if any(symbol.startswith(("__asan", "__tsan"))
               for symbol in output_of("nm", *self.libdir.glob("libpak.[as]*")).split()):
            pytest.skip("a sanitized library needs a sanitized program")
        (source,) = self.root.rglob(f"examples/{name}")
        static = [] if (self.libdir / "libpak.so").exists() else ["--static"]
        launcher.run([*compiler, source, *self.ask(package, "--cflags", "--libs", *static),
                      "-o", "model"], timeout=300)
        path = os.pathsep.join([str(self.libdir), *filter(None, [os.getenv("LD_LIBRARY_PATH")])])
        job = launcher.run(["./model"], ranks=2,
                           env={**harness.tracing(), "OMP_NUM_THREADS": "2",
                                "OMP_WAIT_POLICY": "passive", "LD_LIBRARY_PATH": path})
        assert job.messages == []
        return job.stdout, launcher.run_dir()


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return Package(tmp_path_factory.mktemp("stage"))


def test_c(package, launcher):
    report, run = package.run_example(launcher, "ocean.c", COMPILERS["c"])
    ocean = run.report().components["ocean"]
    assert ocean.calls == {("step",): 10, ("step", "diffuse"): 10}
    assert (ocean.steps["calendar"], ocean.steps["simulated_days"]) == ("360_day", 4)
    assert run.trace(1).names.count("heat_flux") == 5
    assert "diffuse" in report


def test_cplusplus(package, launcher):
    report, run = package.run_example(launcher, "ice.cpp", COMPILERS["cpp"])
    assert run.report().component.calls == {("step",): 10, ("step", "ice::melt"): 10}
    assert "ice::melt" in report


def test_fortran_with_openmp(package, launcher):
    # pkg-config puts the staging directory before a variable that is an absolute path.
    wrapper = [word.removeprefix(str(package.root))
               for word in package.ask("pak_fortran", "--variable=mpifort")]
    report, run = package.run_example(launcher, "atmosphere.f90",
                                      [*wrapper, "-fopenmp", "-std=f2018", *STRICT], "pak_fortran")
    assert run.report().components["atmosphere"].calls == {
        ("physics",): 80, ("physics", "radiation"): 80}
    rows = run.trace(1).rows
    assert len({row.thread for row in rows if row.name == "radiation"}) == 2
    assert [row.datetime for row in rows if row.type == "PUT"] == [
        f"2000-01-0{day}T00:00:00" for day in range(1, 6)]
    assert "radiation" in report


def test_fortran_library_cannot_clash_with_a_models_symbols(package):
    symbols = defined_symbols("--dynamic", package.library("libpak_fortran.so"))
    assert symbols and {name for name in symbols if "pak_" not in name} == set()


def stripped_lines(text):
    return "".join(f"\n{line.strip()}" for line in text.splitlines() if line.strip()) + "\n"


def test_manual_quotes_each_example_faithfully():
    quotes = [quote for page in DOC.glob("*.md") for quote in QUOTE.findall(page.read_text())]
    assert {name for name, _ in quotes} == {
        path.name for path in DOC.glob("examples/*") if path.name != "Makefile.inc"}
    for name, code in quotes:
        rest = stripped_lines((DOC / "examples" / name).read_text())
        for part in map(stripped_lines, re.split(r"(?m)^ *\.\.\.$", code)):
            assert part in rest, f"not in {name}: {part}"
            rest = rest[rest.index(part) + len(part) - 1:]
