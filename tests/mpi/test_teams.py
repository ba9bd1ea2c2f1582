"""Timers in OpenMP regions, with GCC's runtime and with LLVM's."""

import io
import json
import re
import signal
import subprocess

import pandas
import pytest

from harness import is_sanitized, tracing, wait_until
from pak_tool import folded, pak
from tracefiles import Component

from .building import HERE, LIBRARIES, build, paths, printed_reports

ENV = {"OMP_WAIT_POLICY": "passive", "OMP_DYNAMIC": "false"}


@pytest.fixture(scope="module", params=["default", "clang"])
def program(request, tmp_path_factory):
    if is_sanitized():
        pytest.skip("the sanitizers do not know how OpenMP's runtimes synchronize")
    directory = tmp_path_factory.mktemp("teams")
    (directory / "probe.c").write_text("#include <omp.h>\nint main(void) { return 0; }\n")
    try:
        build(directory, directory / "probe.c", "c", "-fopenmp", compiler=request.param)
    except subprocess.CalledProcessError:
        pytest.skip("this compiler has no OpenMP runtime")
    return build(directory, HERE / "teams.c", "c", "-O1", "-fopenmp", compiler=request.param)


def summarized(launcher, *words):
    summary = json.loads(pak("summary", "--json", *words, cwd=launcher.cwd).stdout)
    return Component(*summary["timers"]["components"])


EXPECTED = {
    "primary_ahead": {"step": 1, "step/columns": 4, "step/columns/levels": 2, "step/other": 2},
    "several_parents": {"step1": 20, "step1/columns": 60, "outer": 20, "outer/step2": 20,
                        "outer/step2/columns": 120, "outer/columns": 180, "columns": 240},
    "only_workers": {"step": 1, "step/step": 2, "step/kernel": 2},
    "nested": {"step": 1, "step/north": 5, "step/north/columns": 10, "step/south": 5,
               "step/south/columns": 10, "step/columns": 10},
    "nested_inactive": {"step": 1, "step/north": 5, "step/north/columns": 5, "step/south": 5,
                        "step/south/columns": 5, "step/columns": 5},
    "independent_thread": {"step": 1, "step/columns": 2, "output": 2},
    "team_of_another_thread": {"step": 1, "output": 1, "output/header": 1, "output/compress": 3},
    "teams_of_two_threads": {"step": 2, "step/columns": 3, "output": 1, "output/header": 1,
                             "output/compress": 1, "compress": 2},
}


@pytest.mark.parametrize("env", [{}, tracing("flight"), tracing("instant")],
                         ids=["off", "flight", "instant"])
@pytest.mark.parametrize("name", EXPECTED)
def test_each_call_is_under_the_path_of_its_fork(launcher, program, name, env):
    job = launcher.run([program, name, "json"], env={**ENV, **env})
    assert paths(*printed_reports(job)) == EXPECTED[name]
    assert job.messages == []
    if env:
        assert paths(summarized(launcher)) == EXPECTED[name]


def assert_uneven(component, ranks):
    assert list(component.timers) == [("step",), ("step", "columns")]
    step, columns = component.timers.values()
    assert (step.calls, step.ranks, step.threads) == (ranks, ranks, 1)
    assert (columns.calls, columns.ranks, columns.threads) == (4 * ranks, ranks, 4)
    assert 0.01 <= columns.thread_min < columns.thread_mean < columns.thread_max <= step.max
    assert columns.thread_max >= 0.04
    assert 4 * columns.thread_mean == pytest.approx(columns.mean, abs=1e-8)
    assert (columns.shortest, columns.longest) == (columns.thread_min, columns.thread_max)
    assert 0 < step.exclusive_mean <= step.mean - 0.01


def test_one_path_has_the_threads_and_their_spread(launcher, program):
    job = launcher.run([program, "uneven", "text", "csv"], 2, {**ENV, **tracing()})
    run = launcher.run_dir()
    for component in run.report().component, summarized(launcher):
        assert_uneven(component, 2)
        assert {row["name"]: row["threads"] for row in component.flat} == {"step": 1, "columns": 4}
    text, header, rows = job.stdout.partition("component,name")
    assert re.search(r"\n  columns +8 +2 .*\n +\(each of 4 threads\)( +0\.\d{6}){3}\n", text)
    assert max(map(len, text.split("\n"))) <= 120
    assert list(pandas.read_csv(io.StringIO(header + rows), comment="#").threads) == [1, 4]
    assert run.trace().timer_calls()["step", "columns"] == 4
    assert [(entry["name"], entry["thread"]) for entry in run.trace().entries("timer").values()
            ][:2] == [("step", "0"), ("columns", "0")]
    assert set(folded(run.path)) == set(folded(run.path, "--from", 0)) == {"step", "step;columns"}


def test_a_window_tells_the_parents_of_one_worker_apart(launcher, program):
    launcher.run([program, "several_parents"], env={**ENV, **tracing()})
    run = launcher.run_dir().path
    assert folded(run, "--from", 0) == pytest.approx(folded(run), rel=0.01, abs=2e-6)


def test_a_namesake_on_another_thread_is_no_recursion(launcher, program):
    (report,) = printed_reports(launcher.run([program, "only_workers", "json"], env=ENV))
    (step,) = (row for row in report.flat if row["name"] == "step")
    assert step["threads"] == 3
    assert step["mean"] == pytest.approx(step["exclusive_mean"], abs=1e-8)


def test_a_killed_run_has_the_same_tree(launcher, program):
    job = launcher.start([program, "killed"], 1, {**ENV, **tracing("flight", interval=0.02)})
    job.wait_for_output("paused")
    wait_until(lambda: "longest" in launcher.run_dir().running_open_file().entries("timer").get(
        0, {}))
    job.signal_ranks(signal.SIGKILL)
    job.wait()
    assert_uneven(summarized(launcher), 1)


def test_each_thread_has_a_report_on_request(launcher, program):
    job = launcher.run([program, "uneven", "threads", "threads,csv"], 2, {**ENV, **tracing()})
    places = [(rank, thread) for rank in range(2) for thread in range(4)]
    for component in launcher.run_dir().report().component, summarized(launcher, "--threads"):
        assert [(each["rank"], each["thread"]) for each in component.threads] == places
        assert [[(timer["name"], timer["parent"], timer["calls"]) for timer in each["timers"]]
                for each in component.threads] == [
            [("step", None, int(thread == 0)), ("columns", 0, 1)] for _, thread in places]
    assert not hasattr(summarized(launcher), "threads")

    text, header, rows = job.stdout.partition("component,rank,thread")
    for output in text, pak("summary", "--threads", cwd=launcher.cwd).stdout:
        assert re.findall(r"^rank (\d) thread (\d)\n  step.*\n    columns +1 ", output,
                          re.MULTILINE) == [(str(rank), str(thread)) for rank, thread in places]
    table = pandas.read_csv(io.StringIO(header + rows), comment="#").query("name == 'columns'")
    assert list(zip(table["rank"], table.thread)) == places
    assert table.inclusive.sum() == pytest.approx(
        2 * launcher.run_dir().report().component.timers["step", "columns"].mean, abs=1e-7)


def test_the_library_needs_no_runtime(program):
    needed = subprocess.run(["readelf", "-d", LIBRARIES / "libpak.so"], capture_output=True,
                            text=True, check=True).stdout
    assert "libc.so" in needed and not re.search(r"lib[gi]?omp5?\.so", needed)
