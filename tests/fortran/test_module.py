"""pak_mod, through the scenarios of scenarios.f90."""

import json
import re

import pytest

import harness

PROGRAM = harness.BUILD_DIR / "tests" / "fortran" / "scenarios"
PAK_ERR_IO = "-11"


@pytest.fixture
def run(launcher):
    if not (harness.BUILD_DIR / "pak_mod.mod").exists():
        pytest.skip("configured without Fortran")
    return lambda *words, **options: launcher.run([PROGRAM, *words], **options)


def source(path):
    return (harness.SOURCE_DIR / path).read_text()


def test_constants_equal_the_headers(launcher):
    header = re.sub(r"/\*.*?\*/", "", source("include/pak.h"), flags=re.DOTALL)
    names = re.findall(r"PAK_\w+", " ".join(re.findall(r"enum \{(.*?)\}", header, re.DOTALL)))
    names += re.findall(r"#define (PAK_\w+) -?\d+\n", header)
    prints = "".join(f'printf("{name} %d\\n", {name});' for name in names)
    (launcher.cwd / "values.c").write_text(f"#include <pak.h>\nint main(void) {{ {prints} }}\n")
    launcher.run([*harness.MPICC, f"-I{harness.SOURCE_DIR}/include", "values.c", "-o", "values"])
    in_c = dict(map(str.split, launcher.run(["./values"]).stdout.splitlines()))
    assert len(in_c) > 30
    constants = source("src/bindings/fortran/constants.inc")
    assert dict(re.findall(r"public :: (\w+) = (.*)", constants)) == in_c


def test_module_has_every_function_of_the_header():
    in_c = set(re.findall(r"^PAK_API [^(]*\b(pak_\w+)\(", source("include/pak.h"), re.MULTILINE))
    public = re.findall(r"^  public :: (.*)", source("src/bindings/fortran/pak_mod.F90"),
                        re.MULTILINE)
    only_for_c = {"pak_begin_n", "pak_end_n", "pak_scope_start", "pak_function_start",
                  "pak_serial"}
    assert set(", ".join(public).split(", ")) == in_c - only_for_c


def test_every_call_reaches_the_files_without_its_padding(run, launcher):
    (launcher.cwd / "filter").write_text(
        "SCOREP_REGION_NAMES_BEGIN EXCLUDE noise EXCLUDE MANGLED soil_ SCOREP_REGION_NAMES_END\n")
    job = run("every_call", env=harness.tracing(config="on", filter="filter"))
    assert job.messages == []
    files = launcher.run_dir()
    version, config_path, answers = job.stdout.splitlines()[:3]
    assert version == files.metadata()["library_version"]
    assert config_path == str((launcher.cwd / "pak_trace/latest/coupling_config.json").resolve())
    assert answers == "TTTFTFT"

    trace = files.trace()
    assert [(row.type, row.name) for row in trace.rows] == [
        ("INIT", "init"), ("REGION", "soil"), ("REGION", "soil"), ("PUT", "runoff"),
        ("REGION", "defaults"), ("GET", "rain"), ("STEP", "step"), ("STEP", "step")]
    put, defaults, get, step = trace.rows[3:7]
    assert (put.component, put.grid, put.put_idx, put.datetime, put.action) == (
        "land", "rivers", 2, "2000-01-01T06:00:00", 2)
    assert (defaults.grid, defaults.put_idx, defaults.datetime, defaults.action) == (
        "", None, "", 1)
    assert (get.grid, float(get.duration)) == ("cells", pytest.approx(0.25))
    assert step.datetime == "2000-01-02T00:00:00"
    (coupling,) = trace.entries("coupling").values()
    assert coupling == {"source_component": "land", "source_field": "runoff", "put_idx": "2",
                        "target_component": "sea", "target_field": "inflow"}
    land = files.report().components["land"]
    assert (land.calls, land.metadata) == ({("soil",): 2}, {"grid": " R2 B6"})


def test_timers_are_reset_paused_added_to_and_queried(run):
    assert run("control").stdout == "2 1.75 1.75 0.25 1.50 1 0\n"


def test_calls_without_a_pak_do_nothing(run, launcher):
    job = run("no_pak")
    assert (job.stdout, job.stderr, list(launcher.cwd.iterdir())) == ("", "", [])


def test_errors_reach_ierror_and_never_stop_the_model(run):
    job = run("errors", env=harness.tracing())
    assert len(job.messages) == 5  # one for each kind, and the count of the repeated one
    assert f": {job.stdout.splitlines()[-1]}: pak_trace_stop(12345)" in job.messages[2]


def test_longest_name_is_kept_and_a_longer_one_refused(run, launcher):
    assert "18 times in all" in run("long_names", env=harness.tracing()).messages[-1]
    assert launcher.run_dir().report().component.calls == {("n" * 4096,): 1, ("",): 2}


def test_any_padding_gives_the_same_timer(run, launcher):
    run("paddings", env=harness.tracing())
    assert launcher.run_dir().report().component.calls == {
        ("a                 b",): 1, **{("!" * letters,): 21 for letters in range(21)}}


@pytest.mark.parametrize("env", [{}, *map(harness.tracing, harness.MODES)],
                         ids=["off", *harness.MODES])
def test_repeated_calls_allocate_nothing(run, env):
    job = run("allocations", env=env)
    at_first, later = map(int, job.stdout.split())
    assert job.messages == []
    assert at_first > 0 and later == 0


def test_openmp_threads_keep_their_own_strings(run, launcher):
    assert run("threads", env=harness.tracing()).messages == []
    names = ["a" * 5, "b" * 10, "c" * 15, "d" * 20]
    assert launcher.run_dir().report().component.calls == {(name,): 5000 for name in names}
    rows = launcher.run_dir().trace().rows
    assert len(rows) == 40000 and len({row.thread for row in rows}) == 4
    assert len({(row.thread, row.name) for row in rows}) == 4
    assert {(row.name, row.grid, row.datetime) for row in rows} == {
        (name, detail, detail) for name in names for detail in ("", name)}


def test_communicator_before_and_after_mpi_gives_a_serial_run(run):
    job = run("outside_mpi", ranks=1)
    assert "before" in job.stdout and "after" in job.stdout


def test_only_the_first_rank_of_each_communicator_writes_its_file(run, launcher):
    assert run("split", ranks=3).stdout == ""
    sizes = {path.name: json.loads(path.read_text())["size"] for path in launcher.cwd.iterdir()}
    assert sizes == {"report0": 2, "report2": 1}


def test_report_keeps_its_place_in_buffered_output(run):
    marks = re.findall(r"\b(?:before|between|after|work)\b", run("report_in_order").stdout)
    assert marks == ["before", "work", "between", "work", "after"]


def test_report_replaces_a_file_or_appends(run, launcher):
    path = launcher.cwd / "my report.txt"
    path.write_text("old work\n")
    assert run("report_to_file", path.name).stdout == "0\n"
    assert path.read_text().count("work") == 2 and "old work" not in path.read_text()


@pytest.mark.parametrize("path, cause", [("missing/report", "No such file"), (".", "directory"),
                                         ("", "No such file"), ("./" * 2047 + "long", "too long")],
                         ids=["missing", "directory", "blank", "long"])
def test_report_that_cannot_be_written_is_printed(run, launcher, path, cause):
    job = run("report_to_file", path, env={"LC_ALL": "C"})
    assert job.stdout.count("work") == 2 and job.stdout.split()[-1] == PAK_ERR_IO
    assert cause in job.messages[0] and path[:100] in job.messages[0]
    assert list(launcher.cwd.iterdir()) == []


def test_report_to_a_unit(run, launcher):
    job = run("report_to_unit")
    report = (launcher.cwd / "report.json").read_text()
    assert json.loads(report)["size"] == 1
    assert (launcher.cwd / "model.log").read_text() == f"before\n{report}after\n"
    assert "unit 77" in job.messages[0] and "work" in job.stdout
    assert not (launcher.cwd / "fort.77").exists()
