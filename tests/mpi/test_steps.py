"""pak_step: its marks, timer_stats_<component>.csv and the model's speed."""

import signal

import pandas
import pytest

from harness import App, scenario, tracing, wait_until

FLUX = 'flux, "net"'
DATES = [f"2000-01-{day:02}T00:00:00" for day in range(1, 21)]


def steps(*dates):
    return scenario("model", "steps", *dates)


def read_steps(run, component="unnamed"):
    return pandas.read_csv(run.path / f"timer_stats_{component}.csv", comment="#")


def check_steps(table):
    ends = table[table.timer.isna()]
    assert list(zip(ends.step, ends.datetime)) == list(enumerate(DATES, 1))
    assert list(ends.tstart[1:]) == list(ends.tend[:-1])
    assert list(ends.inclusive) == pytest.approx(list(ends.tend - ends.tstart), abs=1e-9)
    assert list(table[table.timer == FLUX].calls) == list(range(1, 21))
    assert list(table[table.timer == "run"].calls) == [1] + [0] * 19


def test_steps_add_up_to_the_report_whatever_the_ring_dropped(launcher, mode):
    assert launcher.run(steps(*DATES), env=tracing(mode, capacity=2)).stderr == ""
    run = launcher.run_dir()
    table, component = read_steps(run), run.report().component
    check_steps(table)
    assert (component.dropped > 0) == (mode == "at_finalize")
    assert len(component.flat) == 3
    for timer in component.flat:
        rows = table[table.timer == timer["name"]]
        assert rows.calls.sum() == timer["calls"]
        assert [rows.inclusive.sum(), rows.exclusive.sum()] == pytest.approx(
            [timer["mean"], timer["exclusive_mean"]], rel=0.01, abs=1e-7)


def test_each_step_leaves_a_mark(launcher, mode):
    dates = ["-0001-12-31", "", '=a,"b"\n#c', "0000-01-02"]
    launcher.run(steps(*dates), env=tracing(mode))
    trace = launcher.run_dir().trace()
    assert [(row.datetime, row.duration) for row in trace.rows if row.type == "STEP"] == [
        (date, 0) for date in dates]
    assert trace.steps.items() >= {"count": "4", "model_days": "2"}.items()
    assert list(read_steps(launcher.run_dir()).datetime)[-5] == "'" + dates[2]


def test_steps_survive_a_kill(launcher, mode):
    job = launcher.start(steps(*DATES), 1, {**tracing(mode, capacity=2), "PAUSE": "1"})
    job.wait_for_output("paused")
    run = launcher.run_dir()
    if mode == "live":
        wait_until(lambda: read_steps(run).timer.isna().sum() == len(DATES))
    job.signal_ranks(signal.SIGKILL)
    job.kill()
    check_steps(read_steps(run))


def test_first_rank_of_each_component_writes(launcher, mode):
    places = ["air 0 1", "sea 1 2", "sea 0 2"]
    launcher.run([App(steps(*DATES), 1, {"COMPONENT": place}) for place in places],
                 env={**tracing(mode), "OMP_NUM_THREADS": "3"})
    run = launcher.run_dir()
    assert run.files("timer_stats*") == ["timer_stats_air.csv", "timer_stats_sea.csv"]
    assert "# world_rank=2\n" in (run.path / "timer_stats_sea.csv").read_text()
    for name, cores in ("air", 3), ("sea", 6):
        check_steps(read_steps(run, name))
        component = run.report().components[name]
        assert (component.cores, component.steps["count"]) == (cores, 20)


@pytest.mark.parametrize("dates, declared, calendar, days, assumed", [
    ("2000-01-29 2000-01-30 2000-02-01", None, "360_day", 2, False),
    ("2000-01-01 2001-01-01", None, "proleptic_gregorian", 366, True),
    ("2000-01-01 2001-01-01T12:00", "noleap", "noleap", 365.5, False)])
def test_speed(launcher, dates, declared, calendar, days, assumed):
    job = launcher.run(steps(*dates.split()), env={
        **tracing(), "OMP_NUM_THREADS": "4", **({"CALENDAR": declared} if declared else {})})
    run = launcher.run_dir()
    found = run.report().component.steps
    marks = [row.tend for row in run.trace().rows if row.type == "STEP"]
    assert found["wall_seconds"] == pytest.approx(float(marks[-1] - marks[0]), rel=0.01, abs=1e-6)
    speed = 86400 * days / (365 * found["wall_seconds"])
    assert found == {"count": len(marks), "calendar": calendar, "calendar_assumed": assumed,
                     "simulated_days": days, "wall_seconds": found["wall_seconds"],
                     "simulated_years_per_day": pytest.approx(speed),
                     "core_hours_per_simulated_year": pytest.approx(24 * 4 / speed)}
    assert f"{found['simulated_years_per_day']:.6g} simulated years per day" in job.stdout
    assert ("calendar is assumed" in job.stdout) == assumed


def test_without_dates_or_tracing_steps_are_only_counted(launcher):
    job = launcher.run(steps("one", "two"))
    assert "2 steps; the model's speed needs" in job.stdout
    assert list(launcher.cwd.iterdir()) == []
