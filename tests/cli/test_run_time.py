"""All outputs that say how long a run took give one figure."""

import json
import re
import shutil

import pytest
from pytest import approx

from pak_tool import hang, hang_text, pak
from preload.support import named, traced
from synthetic import Run


def printed_times(text):
    return [float(time) for time in re.findall(r"^component .*, ([\d.]+) s$", text, re.MULTILINE)]


def run_times(path):
    """{output: the run time that it gives}"""
    text = pak("summary", path).stdout
    summary = json.loads(pak("summary", "--json", path).stdout)
    diff = json.loads(pak("diff", "--json", path, path).stdout)
    page = path.parent / "report.html"
    pak("report", "-o", page, path)
    return {
        "heading": float(re.match(r"Run .*, ([\d.]+) s\n", text)[1]),
        "timer table": max(printed_times(text)),
        "run_time": summary["run_time"],
        "components": max(each["elapsed"]["max"] for each in summary["components"]),
        "timers": max(each["elapsed"] for each in summary["timers"]["components"]),
        "diff": max(each["runs"][0]["seconds"] for each in diff["paths"] if each["depth"] == 0),
        "hang": hang(path).run_time,
        "page": float(re.search(r'"run_time":\s*([\d.e-]+)', page.read_text())[1]),
    }


def assert_run_time(path, seconds, tolerance=1e-6):
    times = run_times(path)
    assert times == approx(dict.fromkeys(times, seconds), abs=tolerance)


def started(tmp_path, **options):
    """Rank 1 enters MPI_Init late. All leave it at 3 s, and work for 8 and 10 s."""
    run = Run(tmp_path / "run", {"air": 1, "sea": 1}, preloaded=True, **options)
    for rank in run.ranks:
        rank.until(2 * rank.rank)
        rank.mpi("MPI_Init", 3 - rank.now)
        for _ in range(8 + 2 * rank.rank):
            rank.timed("step", 1)
    return run


def finished(tmp_path):
    run = started(tmp_path)
    for rank in run.ranks:
        rank.counts = {"init_ended": 3.0, "finalize_began": rank.now}
        rank.mpi("MPI_Finalize", 15 - rank.now)
    return run


@pytest.mark.parametrize("keep", [slice(None), slice(-2, None), slice(0)])
def test_it_lies_between_init_and_finalize_whatever_rows_are_kept(tmp_path, keep):
    run = finished(tmp_path)
    for rank in run.ranks:
        rank.compute(7)
        rank.keep = keep
    assert_run_time(run.write(), 10)
    assert printed_times(pak("summary", run.path).stdout) == [8, 10]
    assert re.search(r"closed cleanly, after 10(\.0+)? s", hang_text(run.path))


def test_files_of_earlier_releases_give_it_by_their_first_row(tmp_path):
    run = finished(tmp_path)
    for rank in run.ranks:
        rank.counts = {}
    assert_run_time(run.write(), 10)


def test_without_pak_run_it_starts_at_the_origin(tmp_path):
    run = Run(tmp_path / "run", {"air": 2})
    for rank in run.ranks:
        rank.compute(1)
        rank.timed("step", 4 + rank.rank)
    assert_run_time(run.write(), 6)


def test_a_killed_run_lasts_until_its_last_sign_of_life(tmp_path):
    run = started(tmp_path)
    for rank in run.ranks:
        rank.until(13)
        rank.timed("step", 0)
        rank.state, rank.status = "signal", {"signal": "SIGTERM", "signal_source": "other"}
    assert_run_time(run.write(), 10)
    assert re.search(r"killed by SIGTERM after 10(\.0+)? s", hang_text(run.path))
    assert hang(run.path).elapsed == 13


def test_a_crash_is_dated_from_its_start(tmp_path):
    run = started(tmp_path)
    run.ranks[1].state = "signal"
    run.ranks[1].status = {"signal": "SIGSEGV", "signal_source": "kernel"}
    assert re.search(r"SIGSEGV.* 10(\.0+)? s into the run", hang(run.write()).reason)


def test_rows_that_are_newer_than_the_open_file_count(tmp_path):
    run = started(tmp_path)
    for rank in run.ranks:
        rank.state, rank.now = "running", 5.0
    assert_run_time(run.write(), 10)


def test_waiting_in_finalize_for_good_is_no_part_of_it(tmp_path):
    run = started(tmp_path)
    for rank in run.ranks:
        rank.begin("MPI", "MPI_Finalize")
        rank.until(60)
    assert_run_time(run.write(), 10)
    mpi = json.loads(pak("summary", "--json", run.path).stdout)["mpi"]
    assert (mpi["outside"]["min"], mpi["outside"]["max"]) == (8, 10)


def test_a_further_pak_does_not_bring_init_and_finalize_back(tmp_path):
    run = finished(tmp_path)
    further = Run(tmp_path / "further", {"air": 1, "sea": 1})
    for rank in further.ranks:
        rank.until(16)
    shutil.move(further.write(), run.write() / "pak-2")
    assert_run_time(run.path, 10)


@pytest.mark.parametrize("start, end", [(9e9, 1.0), (-9e9, 9e9), ("soon", "late")])
def test_damaged_bounds_give_one_figure_too(tmp_path, start, end):
    run = finished(tmp_path)
    run.ranks[1].counts = {"init_ended": start, "finalize_began": end}
    times = run_times(run.write())
    assert times["run_time"] >= 8 and times == approx(dict.fromkeys(times, times["run_time"]))


@pytest.mark.parametrize("mode", ["live", "flight", "at_finalize"])
def test_a_real_run_and_its_own_reports_agree(launcher, mode):
    job = launcher.run(traced("joining", "nested", options=("--sync", "--mode", mode)), ranks=2)
    run = launcher.run_dir()
    between = max(named(trace, "MPI_Finalize")[0].tstart - named(trace, "MPI_Init_thread")[0].tend
                  for trace in run.traces().values())
    (at_finalize,), (earlier,) = printed_times(job.stderr), printed_times(job.stdout)
    assert 0 < earlier < at_finalize == approx(float(between), abs=0.02)
    assert_run_time(run.path, at_finalize, tolerance=1e-4)
    saved = json.loads((run.path / "timer_report.json").read_text())
    assert saved["components"][0]["elapsed"] == approx(at_finalize, abs=1e-6)
