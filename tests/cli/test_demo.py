"""The demo is a correct model, and pak's files tell what it did."""

import re
import signal
from collections import Counter

import pandas
import pytest

import harness

DEMO = harness.BUILD_DIR / "tools" / "demo" / "pak-demo"
NONE, REDUCTION, COUPLING = 0, 1, 2


def temperatures(job):
    """Atmosphere before and after, then ocean before and after."""
    line = re.search(r"^mean temperature:.*", job.stdout, re.MULTILINE)[0]
    return [float(number) for number in re.findall(r"\d+\.\d+", line)]


def exchanges(trace, kind):
    return [(row.datetime, row.action) for row in trace.rows if row.type == kind]


def test_heat_flows_to_the_air_and_is_conserved_on_any_decomposition(launcher):
    # An odd number of steps ends with heat that the coupler has yet to send.
    jobs = [launcher.run([DEMO, "--steps", 5, "--atmosphere-ranks", atmosphere], ranks=ranks)
            for atmosphere, ranks in [(1, 2), (2, 5), (3, 4)]]
    air_before, air_after, sea_before, sea_after = temperatures(jobs[0])
    assert air_before < air_after < sea_after < sea_before
    for job in jobs:
        assert "total heat: conserved" in job.stdout
        assert temperatures(job) == pytest.approx(temperatures(jobs[0]), abs=2e-4)
        assert "halo_exchange" in job.stdout
    assert list(launcher.cwd.iterdir()) == []


def test_trace_and_report_follow_the_model(launcher, mode):
    job = launcher.run([DEMO, "--steps", 4, "--atmosphere-work", 3, "--ocean-work", 2], ranks=4,
                       env=harness.tracing(mode, level="fine"))
    assert job.messages == []
    run = launcher.run_dir()
    assert run.files("*.csv") == ["timer_stats_atmosphere.csv", "timer_stats_ocean.csv",
                                  "trace_atmosphere_000000.csv", "trace_atmosphere_000001.csv",
                                  "trace_ocean_000002.csv", "trace_ocean_000003.csv"]

    dates = [f"2000-01-01T{time}:00" for time in ("00:00", "00:30", "01:00", "01:30")]
    air, sea = run.trace(1), run.trace(3)
    assert exchanges(air, "GET") == exchanges(sea, "PUT") == list(zip(dates, [COUPLING, NONE] * 2))
    assert exchanges(air, "PUT") == list(zip(dates, [REDUCTION, COUPLING] * 2))
    assert exchanges(sea, "AGET") == list(zip(dates, [NONE, COUPLING] * 2))
    assert exchanges(sea, "WAIT") == [(dates[1], COUPLING), (dates[3], COUPLING)]
    assert Counter(air.names)["sweep"] == 4 * 3

    rows = pandas.concat(pandas.read_csv(path, comment="#") for path in run.path.glob("trace*.csv"))
    assert set(rows["type"]) == {"INIT", "DEF_COMP", "SYNC_DEF", "ENDDEF", "FINALIZE", "GET",
                                 "AGET", "PUT", "REGION", "UPDATE", "WAIT", "STEP"}

    assert [date for date, _ in exchanges(air, "STEP")] == [*dates[1:], "2000-01-01T02:00:00"]
    assert run.metadata()["metadata"]["atmosphere_work"] == "3"

    components = run.report().components
    diffusion = ("time_step", "dynamics", "diffusion")
    assert components["atmosphere"].calls[diffusion] == 2 * 4 * 3
    assert components["ocean"].calls[diffusion] == 2 * 4 * 2


def test_deadlock_shows_in_the_open_files(launcher):
    job = launcher.start([DEMO, "--steps", 8, "--deadlock"], ranks=4,
                         env=harness.tracing("instant"))
    air = ("GET", "sea_surface_temperature", "2000-01-01T02:00:00")
    sea = ("GET", "heat_flux", "2000-01-01T02:30:00")

    def stacks():
        try:
            files = [launcher.run_dir().open_file(rank) for rank in range(4)]
        except (AssertionError, OSError):  # not there yet, or being written
            return None
        return [[(row.type, row.name, row.datetime) for row in file.rows] for file in files]

    expected = [[("REGION", "time_step", ""), ("REGION", "coupling", ""), get]
                for get in (air, air, sea, sea)]
    harness.wait_until(lambda: stacks() == expected, "every rank to reach its GET")
    job.signal_ranks(signal.SIGKILL)
    assert job.wait().returncode != 0
    assert stacks() == expected
    assert launcher.run_dir().trace(2).names.count("time_step") == 4


@pytest.mark.parametrize("ranks, arguments, message", [
    (1, [], "at least 2 ranks"),
    (2, ["--steps", "1x"], "--steps takes a number from 1 to"),
    (2, ["--atmosphere-ranks", "2"], "--atmosphere-ranks takes a number from 1 to 1,"),
    (2, ["--stops"], "--stops"),
    (2, ["ten"], "unexpected argument 'ten'"),
])
def test_bad_usage_is_explained_once(launcher, ranks, arguments, message):
    job = launcher.run([DEMO, *arguments], ranks=ranks, status=2)
    assert job.stderr.count(message) == 1
