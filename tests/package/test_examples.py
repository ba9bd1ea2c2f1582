"""The installed examples, built by pkg-config and run, and the manual's quotes from them."""

import re

import harness

from .installation import COMPILERS, STRICT

DOC = harness.SOURCE_DIR / "doc"
# A code block that follows a link to an example quotes it. A line of "..." skips some.
QUOTE = re.compile(r"(?s)\]\(examples/([\w.]+)\):\n\n```(?:c|cpp|fortran|python|sh)\n(.*?)```")


def run_example(installed, launcher, name, compiler, package="pak"):
    launcher.run([*compiler, installed.file(f"examples/{name}"), *installed.flags(package),
                  "-o", "model"], timeout=300)
    job = launcher.run(["./model"], ranks=2, env={**harness.tracing(), "OMP_NUM_THREADS": "2",
                                                  "OMP_WAIT_POLICY": "passive"})
    assert job.messages == []
    return job.stdout, launcher.run_dir()


def test_c(installed, launcher):
    report, run = run_example(installed, launcher, "ocean.c", COMPILERS["C"])
    ocean = run.report().components["ocean"]
    assert ocean.calls == {("step",): 10, ("step", "diffuse"): 10}
    assert (ocean.steps["calendar"], ocean.steps["simulated_days"]) == ("360_day", 4)
    assert run.trace(1).names.count("heat_flux") == 5
    assert "diffuse" in report


def test_cplusplus(installed, launcher):
    report, run = run_example(installed, launcher, "ice.cpp", COMPILERS["CXX"])
    assert run.report().component.calls == {("step",): 10, ("step", "ice::melt"): 10}
    assert "ice::melt" in report


def test_fortran_with_openmp(installed, launcher):
    compiler = [*installed.wrapper("Fortran"), "-fopenmp", "-std=f2018", *STRICT]
    report, run = run_example(installed, launcher, "atmosphere.f90", compiler, "pak_fortran")
    assert run.report().components["atmosphere"].calls == {
        ("physics",): 80, ("physics", "radiation"): 80}
    rows = run.trace(1).rows
    assert len({row.thread for row in rows if row.name == "radiation"}) == 2
    assert [row.datetime for row in rows if row.type == "PUT"] == [
        f"2000-01-0{day}T00:00:00" for day in range(1, 6)]
    assert "radiation" in report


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
