"""Durations, and the time axis that all ranks share."""

from decimal import Decimal

import pytest

from harness import App, scenario, succeeds, tracing

RELAY = scenario("clocks", "relay")


def shifted_clock(seconds):
    """A command prefix under which CLOCK_MONOTONIC is ahead, as on another host."""
    return ["unshare", "--time", "--fork", "--monotonic", str(seconds)]


def check_relay_order(traces):
    for earlier, later in zip(traces, traces[1:]):
        slack = sum(Decimal(each.header["clock_uncertainty"]) for each in (earlier, later))
        gap = later.rows[0].tstart - earlier.rows[0].tend
        assert -slack - Decimal("0.0001") <= gap < 100
    assert len({trace.header["origin"] for trace in traces}) == 1


def test_durations_agree_with_the_monotonic_clock(launcher, mode):
    job = launcher.run(scenario("clocks", "bracketed", 50, 0, 1, 400), env=tracing(mode))
    bounds = [map(int, line.split()) for line in job.stdout.splitlines()]
    rows = launcher.run_dir().trace().rows
    assert len(rows) == len(bounds) == 4
    for row, (least, most) in zip(rows, bounds):
        assert least * 0.9999 - 100 <= row.duration * 10**9 <= most * 1.0001 + 100


def test_record_takes_mpi_wtime_values(launcher, mode):
    launcher.run(scenario("clocks", "recorded"), 2, tracing(mode))
    outer, get, past = launcher.run_dir().trace(1).rows
    assert (get.type, get.name, get.component, get.grid) == ("GET", "sst", "ice", "r2b4")
    assert float(get.duration) == pytest.approx(0.015, rel=1e-4)
    assert outer.tstart - Decimal("0.001") <= get.tstart and get.tend <= outer.tend
    assert float(past.duration) == pytest.approx(100, rel=1e-4)
    assert past.tstart < 0


def test_ranks_share_one_time_axis(launcher, mode):
    launcher.run(RELAY, 3, tracing(mode))
    traces = list(launcher.run_dir().traces().values())
    check_relay_order(traces)
    for trace in traces:
        (check,) = trace.entries("clock_check").values()
        uncertainty = float(check["uncertainty"]) + float(trace.header["clock_uncertainty"])
        assert abs(float(check["ahead"])) <= uncertainty + 1e-4
        anchors = trace.entries("wall_clock").values()
        assert anchors
        for anchor in anchors:
            assert float(anchor["unix"]) - float(anchor["time"]) == pytest.approx(
                float(trace.header["origin"]), abs=0.5)


def test_ranks_with_different_clocks_are_aligned(launcher):
    if not succeeds(*shifted_clock(1), "true"):
        pytest.skip("time namespaces are not allowed here")
    shifts = [5000, 0, 86400, 1000, 300]
    launcher.run([App(shifted_clock(shift) + RELAY) for shift in shifts], env=tracing())
    traces = list(launcher.run_dir().traces().values())
    assert len(traces) == len(shifts)
    check_relay_order(traces)
    for trace, shift in zip(traces, shifts):
        error = Decimal(trace.header["clock_offset"]) - (shift - shifts[0])
        assert abs(error) <= Decimal(trace.header["clock_uncertainty"]) + Decimal("0.00001") < 1
