"""How `pak export` aligns clocks, in constructed runs of hours, with the drift of real hosts."""

import pytest

from exports import SECOND, Otf2, Perfetto
from synthetic import ORIGIN, Run

HOUR = 3600
TIMES = range(0, 10 * HOUR + 1, HOUR // 2)


def steady(time):
    return time * 20e-6


def turning(time):
    """As when a time service wakes up, between two of TIMES."""
    return steady(time) - max(time - 4.2 * HOUR, 0) * 30e-6


def two_hosts(tmp_path, ahead, **options):
    """Both ranks have an event every quarter of an hour, at the same moments."""
    run = Run(tmp_path / "run", {"ocean": 1, "air": 1}, **options)
    run.ranks[1].header = {"host": "other"}
    for time in range(0, 10 * HOUR + 1, HOUR // 4):
        for rank, own in zip(run.ranks, (time, time + ahead(time))):
            rank.until(own)
            rank.event("REGION", "mark")
    return run


def error_and_uncertainty(run):
    timeline = Perfetto(run.write())
    first, second = ([each.start for each in timeline.calls if each.rank == rank]
                     for rank in (0, 1))
    assert first == [time * SECOND for time in range(0, 10 * HOUR + 1, HOUR // 4)]
    error = max(abs(ours - theirs) for ours, theirs in zip(first, second))
    return error / SECOND, timeline.uncertainty / SECOND


@pytest.mark.parametrize("checks, aligned, expected", [
    ([(100, 0.1, 0)], True, [0, 49.95, 99.9, 199.8]),
    ([(100, -0.1, 0.001)], True, [0, 50.05, 100.1, 200.2]),
    ([(40, 0.4, 0), (120, 0.6, 0)], True, [0, 49.575, 99.45, 199]),
    ([(100, 0.1, 0.2)], True, [0, 50, 100, 200]),  # within its own error
    ([(50, 0.05, 0), (100, 0.3, 0.5)], True, [0, 49.95, 99.9, 199.8]),
    ([(50, 0.05, 0), (100, 0, 0.001)], True, [0, 49.95, 100, 200]),  # the drift was undone
    ([(100, 3, 0)], False, [-3, 47, 97, 197]),
])
def test_drift_is_taken_out(tmp_path, checks, aligned, expected):
    run = Run(tmp_path / "run", {"ocean": 1})
    rank = run.ranks[0]
    rank.clock_checks = checks
    rank.header = {} if aligned else {"clock_uncertainty": None}
    for seconds in (50, 50, 100):
        rank.timed("work", seconds)
    assert [(each.start / SECOND, each.end / SECOND)
            for each in Perfetto(run.write()).calls] == list(zip(expected, expected[1:]))


@pytest.mark.parametrize("ahead, most", [(steady, 0.005), (turning, 0.05)])
@pytest.mark.parametrize("readings", ["checks", "anchors", "both"])
def test_the_uncertainty_covers_the_error(tmp_path, ahead, most, readings):
    run = two_hosts(tmp_path, ahead)
    if readings != "anchors":
        run.ranks[1].clock_checks = [(time + ahead(time), ahead(time), 5e-6) for time in TIMES[1:]]
    if readings != "checks":
        run.ranks[1].anchors = [(time + ahead(time), time) for time in TIMES]
    error, uncertainty = error_and_uncertainty(run)
    assert error <= uncertainty < most


def test_a_late_first_anchor_makes_no_drift_of_an_early_check(tmp_path):
    run = two_hosts(tmp_path, steady)
    run.ranks[1].anchors = [(time + steady(time), time) for time in (10, *TIMES[1:])]
    run.ranks[1].clock_checks = [(11 + steady(11), steady(11), 5e-6)]
    error, uncertainty = error_and_uncertainty(run)
    assert error <= uncertainty < 0.005


@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize("step", [0.2, -30, 2 * HOUR])
@pytest.mark.parametrize("when", [1, 5 * HOUR + 1, 10 * HOUR])
def test_a_wall_clock_that_is_set_moves_no_time(tmp_path, rank, step, when):
    run = two_hosts(tmp_path, lambda time: 0)
    run.ranks[rank].anchors = [(time, time + step * (time >= when)) for time in TIMES]
    error, uncertainty = error_and_uncertainty(run)
    # The step may have made up for a drift, which no time service lets exceed 500 ppm.
    assert error == 0 and uncertainty == pytest.approx(min(abs(step), 18), abs=0.002)


def test_a_drift_seen_only_at_the_start_is_not_vouched_for(tmp_path):
    run = two_hosts(tmp_path, lambda time: steady(min(time, 60)))
    run.ranks[1].clock_checks = [(60, steady(60), 5e-6)]
    error, uncertainty = error_and_uncertainty(run)
    assert 0.7 < error <= uncertainty < 0.8


def test_paks_of_one_process_are_tied_by_its_own_clock(tmp_path):
    first = Run(tmp_path / "run", {"ocean": 1})
    second = Run(first.path / "pak-2", {"coupler": 1})
    first.ranks[0].header = {"clock_origin": 1000.0}
    # The wall clock was set back in between.
    second.ranks[0].header = {"clock_origin": 1060.0, "origin": ORIGIN + 20.0, "run_id": "run"}
    for run in (first, second):
        run.ranks[0].timed("work", 1)
        run.write()
    assert [each.start / SECOND for each in Perfetto(first.path).calls] == [0, 60]


@pytest.mark.parametrize("export", [Perfetto, Otf2])
@pytest.mark.parametrize("is_message, host, early", [
    (True, "other", 1), (True, "node0", 1), (False, "other", 1), (False, "node0", 0)])
def test_an_early_receive_is_stated_and_stays(tmp_path, export, is_message, host, early):
    run = Run(tmp_path / "run", {"ocean": 1, "air": 1}, preloaded=True)
    sender, receiver = run.ranks
    receiver.header = {"host": host}
    sender.until(5)
    if is_message:
        sender.send(1, 8, 1)
        receiver.recv(0, 8, 2)
    else:
        sender.put("sst", 1)
        receiver.get("sst", 2)
    timeline = export(run.write())
    assert sorted((each.start / SECOND, each.end / SECOND) for each in timeline.calls) == [
        (0, 2), (5, 6)]
    assert timeline.early_receives == early
    assert (timeline.uncertainty == 3 * SECOND) == bool(early)
    assert ("before their send starts: 1, by up to 3000.000 ms" in timeline.messages) == bool(early)


def test_times_that_rest_on_wall_clocks_are_called_so(tmp_path):
    run = two_hosts(tmp_path, lambda time: 0)
    run.ranks[1].header["clock_uncertainty"] = None
    assert "`pak run --sync` aligns them" in Perfetto(run.write()).messages
    run.ranks[1].clock_checks = [(1, 0, 0)]
    assert "--sync" not in Perfetto(run.write()).messages


def test_absurd_readings_do_no_harm(tmp_path):
    run = two_hosts(tmp_path, steady)
    for rank, sign in zip(run.ranks, (1, -1)):
        rank.clock_checks = [(1e-9, sign * 2e9, 0), (2e-9, sign * -2e9, 2e9), (-5, 1, -1)]
        rank.anchors = [(-2e9, -3e9), (0, 5e8), (0, 0), (1e-9, -1e9), (2e9, 5e8)]
    timeline = Perfetto(run.write())
    assert len(timeline.calls) == 82 and timeline.uncertainty > HOUR * SECOND
