"""Ranks on hosts whose clocks differ and drift: in the exports no receive ends before its send
starts by more than the stated uncertainty.

The drift is some per cent, so that a second of it outweighs the delays of a busy machine."""

import json
import re
from collections import defaultdict

import pytest

import harness
from exports import HAS_OTF2, SECOND, Otf2, Perfetto, Slice, nanoseconds
from harness import App, program, scenario, succeeds, tracing
from pak_tool import PAK, hang, hang_text, pak
from tracefiles import OpenFile, Trace

ROUNDS = 60
MILLISECOND = SECOND // 1000
SHIFTS = [5000, 0, 86400]
STEADY = [dict(ppm=20_000), dict(ppm=80_000), dict(ppm=-80_000)]
TURNING = [dict(ppm=0, later_ppm=10_000), dict(ppm=80_000, later_ppm=40_000),
           dict(ppm=-80_000, later_ppm=30_000)]
SYNCED = [PAK, "run", "--sync"]

both_clocks = pytest.mark.parametrize("clock", ["auto", "monotonic"])


def on_host(name, shift):
    return ["unshare", "--uts", "--time", "--fork", "--monotonic", str(shift),
            "sh", "-c", 'hostname "$0" && exec "$@"', name]


@pytest.fixture(autouse=True)
def namespaces():
    if not succeeds(*on_host("node", 1), "true"):
        pytest.skip("time and UTS namespaces are not allowed here")


def start(launcher, skews, words, env, prefix=(), **common):
    apps = []
    for rank, skew in enumerate(skews):
        variables = [f"SKEW_{name.upper()}={value}" for name, value in {**common, **skew}.items()]
        apps.append(App([*on_host(f"node{rank}", SHIFTS[rank]), "env", *variables,
                         f"LD_PRELOAD={program('.libs/skew.so')}", *prefix,
                         *scenario("clocks", *words)]))
    return launcher.start(apps, env=env)


def run(launcher, *arguments, **keywords):
    job = start(launcher, *arguments, **keywords).wait()
    assert job.returncode == 0, job
    return (launcher.cwd / "pak_trace" / "latest").resolve()


def leads(calls):
    """For each hop of the token, how long before its send starts the receive ends. It pairs
    them by itself, so that no arrow that an export leaves out can hide one."""
    times = defaultdict(list)
    for call in sorted(calls, key=lambda each: each.start):
        kind = call.name.split()[0]
        if kind in ("PUT", "MPI_Send"):
            times[kind, call.rank].append(call.start)
        elif kind in ("GET", "MPI_Recv") and not call.args.get("unfinished"):
            times[kind, (call.rank - 1) % len(SHIFTS)].append(call.end)
    found = []
    for send, receive in (("PUT", "GET"), ("MPI_Send", "MPI_Recv")):
        for rank in range(len(SHIFTS)):
            assert len(times[send, rank]) == len(times[receive, rank])
            found += [sent - received
                      for sent, received in zip(times[send, rank], times[receive, rank])]
    return found


def uncorrected(launcher):
    """The worst lead by the files' own times."""
    calls = []
    for path in ("", "/pak-2"):
        if (launcher.cwd / f"pak_trace/latest{path}").exists():
            for trace in launcher.run_dir(f"pak_trace/latest{path}").traces().values():
                origin = nanoseconds(trace.header["origin"])
                calls += [Slice(int(trace.header["world_rank"]), "",
                                row.name if row.type == "MPI" else row.type,
                                origin + nanoseconds(row.tstart),
                                origin + nanoseconds(row.tend), {})
                          for row in trace.rows]
    return max(leads(calls))


def exports(path, with_mpi):
    """Each export with its worst lead, checked for what it always promises."""
    for reader in [Perfetto, *[Otf2] * HAS_OTF2]:
        export = reader(path)
        found = leads(export.calls)
        assert len(found) == ROUNDS * len(SHIFTS) * (1 + with_mpi)
        assert export.uncertainty == max(export.estimate, *found)
        assert export.early_receives == sum(lead > 0 for lead in found)
        assert export.statement in export.messages
        stated = float(export.statement.split("uncertain by ")[1].split()[0]) * MILLISECOND
        assert stated == pytest.approx(export.uncertainty, abs=1001)
        yield export, max(found)


def longest_comparison(path):
    """At most: from the last thing that a process is known to have done before, to the reading.
    A comparison's uncertainty says nothing of this, since drift squeezes its bounds together."""
    earlier, readings = defaultdict(list), defaultdict(list)
    for file in [*map(Trace, path.rglob("trace_*.csv")), *map(OpenFile, path.rglob("open_*.csv"))]:
        rank, origin = file.header["world_rank"], nanoseconds(file.header["clock_origin"])
        first_anchor = list(file.entries("wall_clock").values())[:1]
        earlier[rank] += [origin + nanoseconds(row.tend) for row in file.rows if row.tend]
        earlier[rank].append(origin)
        readings[rank] += [origin + nanoseconds(reading["time"])
                           for reading in [*first_anchor, *file.entries("clock_check").values()]]
    return max(end - max(time for time in earlier[rank] + ends if time < end)
               for rank, ends in readings.items() for end in ends)


def drift_while_comparing(path):
    """The estimate neglects it. It counts only here, where clocks part by up to a sixth and, on a
    busy machine, each of a comparison's 16 round trips may take milliseconds."""
    return longest_comparison(path) // 6


def assert_aligned(launcher, path, with_mpi):
    """The estimate comes from the clock readings alone, so the leads are a test of it."""
    injected = uncorrected(launcher)
    assert injected > 50 * MILLISECOND
    for export, lead in exports(path, with_mpi):
        assert lead <= export.estimate + drift_while_comparing(path)
        assert max(lead, export.estimate) < injected / 3


@pytest.mark.alone
@both_clocks
def test_a_report_measures_the_drift(launcher, clock):
    path = run(launcher, STEADY, ["ring", ROUNDS, ROUNDS], tracing(clock=clock), wall_drifts=1)
    assert_aligned(launcher, path, with_mpi=False)


@pytest.mark.alone
@both_clocks
def test_repeated_reports_follow_a_changing_rate(launcher, clock):
    skews = [TURNING[0], {**TURNING[1], "wall_ms": 7000}, {**TURNING[2], "step_ms": -3000}]
    path = run(launcher, skews, ["ring", ROUNDS, 3], tracing(clock=clock, interval=0.05), SYNCED,
               wall_drifts=1)
    assert_aligned(launcher, path, with_mpi=True)


@pytest.mark.alone
@both_clocks
def test_without_a_report_the_anchors_do(launcher, clock):
    path = run(launcher, TURNING, ["ring", ROUNDS, 0], tracing(clock=clock, interval=0.05),
               [PAK, "run"])
    assert_aligned(launcher, path, with_mpi=True)


@pytest.mark.alone
@both_clocks
def test_a_hung_run_that_is_killed(launcher, clock):
    skews = [{**STEADY[0], "step_ms": 2000}, {**STEADY[1], "wall_ms": 9000},
             {**STEADY[2], "step_ms": -3000}]
    job = start(launcher, skews, ["hung_ring", ROUNDS, 0],
                tracing("instant", clock=clock, interval=0.05), SYNCED)
    job.wait_for_output("hanging", count=len(skews))
    path = (launcher.cwd / "pak_trace" / "latest").resolve()
    harness.wait_until(lambda: hang(path, after=0.3).outcome == ("deadlock", [0, 1, 2]))
    job.kill()
    assert_aligned(launcher, path, with_mpi=True)
    assert hang(path, after=0.3).outcome == ("deadlock", [0, 1, 2])


@pytest.mark.alone
def test_two_anchors_correct_but_cannot_vouch_for_it(launcher):
    path = run(launcher, STEADY, ["ring", ROUNDS, 0], tracing("at_finalize"))
    injected = uncorrected(launcher)
    for export, lead in exports(path, with_mpi=False):
        assert lead < injected / 3 < export.estimate


@pytest.mark.alone
@both_clocks
def test_several_paks_whose_first_ranks_have_different_wall_clocks(launcher, clock):
    skews = [{**skew, "wall_ms": ahead} for skew, ahead in zip(STEADY, (0, -4000, 6000))]
    path = run(launcher, skews, ["ring_of_two_paks", ROUNDS, 10], tracing(clock=clock), SYNCED,
               wall_drifts=1)
    assert uncorrected(launcher) > 5 * SECOND
    for export, lead in exports(path, with_mpi=True):
        assert lead <= export.estimate + drift_while_comparing(path)
        assert max(lead, export.estimate) < SECOND // 4
    run_time = json.loads(pak("summary", "--json", path).stdout)["run_time"]
    last_end = max(call.end for call in export.calls) / SECOND
    assert run_time < last_end + 2
    lasted = re.search(r"closed cleanly, after ([\d.]+) s", hang_text(path))
    assert float(lasted[1]) == pytest.approx(last_end, abs=2)


@pytest.mark.alone
def test_drift_that_no_reading_shows_is_stated_and_not_hidden(launcher):
    path = run(launcher, STEADY, ["ring", ROUNDS, 0], tracing(), [PAK, "run"], wall_drifts=1)
    for export, lead in exports(path, with_mpi=True):
        assert export.uncertainty == lead > 100 * MILLISECOND
        assert "the true error may be larger" in export.messages


def test_a_job_whose_wall_clocks_lag_is_still_seen_to_run(launcher):
    job = start(launcher, [{}] * len(SHIFTS), ["ring", 100 * ROUNDS, 0],
                tracing("live", interval=0.2), wall_ms=-20_000)
    path = launcher.cwd / "pak_trace" / "latest"
    harness.wait_until(lambda: len(list(path.glob("open_*.csv"))) == len(SHIFTS))
    harness.wait_until(lambda: hang(path, after=30).outcome == ("progressing", []), timeout=20)
    job.kill()
