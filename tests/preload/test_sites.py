"""The totals of call sites in real runs, and what `pak summary` makes of them."""

import json
import re
import sys
from collections import Counter

import pytest

import harness
from pak_tool import pak
from .support import (SOURCES, pak_run, program, require_mpi4py, run_quietly, traced,
                      wait_for_open_file)


def sites_of(file, name):
    return [site for site in file.entries("site").values() if site["name"] == name]


def assert_sites_add_up(file, *parts):
    for part in parts:
        sums = Counter()
        for site in file.entries("site").values():
            sums[site["name"]] += int(site[part])
        assert dict(sums) == file.mpi_totals(part)


def table(launcher):
    (sites,) = json.loads(pak("summary", "--json", "--sites", cwd=launcher.cwd).stdout)["sites"]
    return sites


def line_of(comment):
    lines = (SOURCES / "sites.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line)


def with_lines(sites):
    if any(row["why_no_line"] for row in sites["costliest"]):
        pytest.skip("built without debug information")
    return sites["costliest"]


def test_sites_agree_with_the_rows(launcher):
    _, traces = run_quietly(launcher, traced("sites", "late_rank"))
    for trace in traces.values():
        expected, last_end = {}, trace.rows[0].tstart
        for row in trace.rows:
            figures = expected.setdefault((row.name, hex(row.site)), [0, 0, 0])
            figures[0] += 1
            figures[1] += float(row.duration)
            figures[2] += float(row.tstart - last_end)
            last_end = row.tend
        sites = trace.entries("site")
        assert [(sites[n]["name"], sites[n]["address"]) for n in range(len(sites))] == [*expected]
        for site, figures in zip(sites.values(), expected.values()):
            assert [float(site[part]) for part in ("calls", "seconds", "before")] == pytest.approx(
                figures, abs=0.002)
        assert float(sites_of(trace, "MPI_Finalize")[0]["before"]) >= 0.05
        assert_sites_add_up(trace, "calls", "bytes")


def test_the_table_is_exact_without_the_rows(launcher):
    launcher.run(traced("sites", "late_rank", options=("--mode", "at_finalize")), ranks=2,
                 env=harness.settings(capacity=4))
    assert int(launcher.run_dir().trace(0).comments["dropped"]) > 0
    sites = table(launcher)
    uneven, even = with_lines(sites)
    assert sites["exact"] and (sites["ranks"], sites["age"]) == (2, 0)
    assert uneven["place"] == f"late_rank (sites.c:{line_of('after the uneven work')})"
    assert even["line"] == line_of("after the even work")
    assert [(row["calls"], row["ranks"]) for row in (uneven, even)] == [(20, 2), (20, 2)]
    assert uneven["seconds"]["max_rank"] == 0 and uneven["seconds"]["max"] > 0.3


def test_a_requests_bytes_belong_to_the_site_that_started_it(launcher):
    _, traces = run_quietly(launcher, traced("sites", "requests"))
    assert {(row["function"], row["calls"], row["bytes"]) for row in table(launcher)["costliest"]
            if row["bytes"]} == {("MPI_Start", 3, 24), ("MPI_Irecv", 3, 24)}
    by_function = traces[0].mpi_totals("bytes")
    assert (by_function["MPI_Send_init"], by_function["MPI_Start"]) == (24, 0)
    assert_sites_add_up(traces[1], "calls", "bytes")
    assert traces[1].entries("site")[0]["thread"] == "0"
    assert {site["before"] for site in sites_of(traces[1], "MPI_Wait")} == {"0.000000000"}


@pytest.mark.parametrize("between", ["computing", "napping"])
def test_the_gaps_of_a_loop_of_polls_are_counted_apart(launcher, between):
    _, traces = run_quietly(launcher, traced("sites", "polls", between))
    sites = sites_of(traces[1], "MPI_Iprobe")
    assert sum(float(site.get("between_polls", 0)) + float(site["seconds"])
               for site in sites) > 0.5
    assert sum(float(site["before"]) for site in sites) < 0.2
    assert any("computes" in site for site in sites) == (between == "computing")
    assert not {"between_polls", "computes"} & set(sites_of(traces[1], "MPI_Recv")[0])
    assert_sites_add_up(traces[1], "calls")


def test_a_call_from_a_callback_does_not_take_the_outer_calls_computing(launcher):
    _, traces = run_quietly(launcher, traced("sites", "callback_in_finalize"), ranks=1)
    assert float(sites_of(traces[0], "MPI_Finalize")[0]["before"]) >= 0.2
    assert float(sites_of(traces[0], "MPI_Barrier")[0]["before"]) == 0


def test_calls_past_the_limit_share_a_site_and_a_lines_copies_share_a_row(launcher):
    _, traces = run_quietly(launcher, traced("sites", "too_many"), ranks=1)
    sites = traces[0].entries("site").values()
    assert sum("address" in site for site in sites) == 1024
    assert [(site["name"], site["calls"]) for site in sites if "address" not in site] == [
        ("MPI_Barrier", "513"), ("MPI_Finalize", "1")]
    assert_sites_add_up(traces[0], "calls")
    rows = with_lines(table(launcher))
    assert sorted(row["calls"] for row in rows) == [256, 256, 511, 513]
    assert {row["line"]: row["calls"] for row in rows}[line_of("one line")] == 256
    assert [row["calls"] for row in rows if row["place"] == "other places"] == [513]


def test_the_call_in_which_a_rank_was_killed_shows_at_its_site(launcher):
    job = launcher.start(traced("sites", "stuck"), ranks=2, env=harness.settings(interval=0.05))
    wait_for_open_file(launcher, 0, lambda file: float(file.comments["unchanged_for"]) > 0.7)
    job.kill()
    sites = table(launcher)
    first = with_lines(sites)[0]
    assert (first["function"], first["line"]) == ("MPI_Recv", line_of("never ends"))
    assert (first["calls"], first["open"], first["ranks"], sites["exact"]) == (1, 1, 1, False)
    assert first["seconds"]["max"] > 0.7


@pytest.mark.parametrize("interface", ["mpif_h", "use_mpi", "use_mpi_f08"])
def test_fortran_sites_are_the_models_lines(launcher, interface):
    if not program(interface).exists():
        pytest.skip("configured without this Fortran interface")
    run_quietly(launcher, traced(interface))
    lines = (SOURCES / "calls.F90").read_text().splitlines()
    rows = with_lines(table(launcher))
    assert len(rows) > 10 and all(row["file"].endswith("calls.F90") for row in rows)
    # gfortran gives a continued statement its last line, and the first in a loop that of the loop.
    assert [row for row in rows if row["function"].lower() not in
            "".join(lines[max(row["line"] - 3, 0):row["line"] + 1]).lower()] == []


def test_pythons_sites_lie_in_mpi4py(launcher):
    script = "from mpi4py import MPI\nMPI.COMM_WORLD.Barrier()\nMPI.COMM_WORLD.Barrier()"
    require_mpi4py(launcher)
    launcher.run(pak_run(sys.executable, "-c", script), ranks=1)
    (row,) = [row for row in table(launcher)["costliest"] if row["function"] == "MPI_Barrier"]
    assert row["calls"] == 2 and re.search(r"mpi4py/MPI\.", row["binary"])
