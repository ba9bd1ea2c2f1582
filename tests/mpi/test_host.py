"""The library leaves its host program alone."""

import re
from pathlib import Path

import pytest

from harness import require_strace, scenario, settings, succeeds, tracing

DECIMAL_COMMA = re.compile(r"\d,\d")


def environment(mode):
    return {} if mode is None else tracing(mode)


@pytest.mark.parametrize("raised", [0, 1])
@pytest.mark.parametrize("directory", ["pak_trace", "file/pak_trace"], ids=["fine", "failing"])
def test_errno_and_floating_point_state(launcher, mode, directory, raised):
    (launcher.cwd / "file").touch()
    job = launcher.run(scenario("host", "errno_and_flags", raised), 2,
                       tracing(mode, dir=directory, flush_time=1, verbose=1))
    assert "step" in job.stdout


@pytest.mark.parametrize("env", [{}, tracing()], ids=["off", "on"])
def test_report_of_zero_calls_under_floating_point_traps(launcher, env):
    job = launcher.run(scenario("host", "zero_calls_under_traps"), 2, env)
    assert "never" in job.stdout
    assert not re.search(r"\b(nan|inf)\b", job.stdout, re.IGNORECASE)


@pytest.fixture(scope="module")
def german_locale(tmp_path_factory):
    """A LOCPATH that holds the locale `commas`."""
    directory = tmp_path_factory.mktemp("locales")
    if not succeeds("localedef", "-i", "de_DE", "-f", "ISO-8859-1", directory / "commas"):
        pytest.skip("localedef cannot build de_DE; on Debian it needs the package locales")
    return str(directory)


def test_locale_with_decimal_commas(launcher, mode, german_locale):
    job = launcher.run(scenario("host", "decimal_commas", "commas"), 1,
                       {**tracing(mode, flush_time=1), "LOCPATH": german_locale})
    run = launcher.run_dir()
    step = run.trace().rows[-1]
    assert step.duration > 0.0149
    assert run.report().component.timers["step", ].max == pytest.approx(
        float(step.duration), rel=1e-3)
    assert float(run.trace().comments["flush_time"]) > 0 and run.metadata()["flush_time"] > 0
    *report, own_line = job.stdout.splitlines()
    assert own_line == "host prints 0,5"
    assert report and not DECIMAL_COMMA.search("\n".join(report))


def test_messages_of_the_model_are_not_disturbed(launcher):
    launcher.run(scenario("host", "pending_receive"), 3, tracing())
    assert launcher.run_dir().report().component.calls == {("step",): 3}


def test_nothing_is_printed_unasked(launcher, mode):
    job = launcher.run(scenario("events", "flushed_repeatedly"), 2, tracing(mode))
    assert (job.stdout, job.stderr) == ("", "")


def footprint(launcher, with_pak):
    job = launcher.start(scenario("host", "paused", with_pak))
    job.wait_for_output("paused")
    process = Path(f"/proc/{job.process.pid}")
    status = re.findall(r"^(?:Threads|SigCgt|SigIgn|SigBlk):.*", (process / "status").read_text(),
                        re.MULTILINE)
    return status, sorted(path.name for path in (process / "fd").iterdir())


def test_tracing_off_creates_no_file_thread_or_handler(launcher):
    assert footprint(launcher, with_pak=1) == footprint(launcher, with_pak=0)
    assert list(launcher.cwd.iterdir()) == []


@pytest.mark.parametrize("mode, calls_per_event", [
    (None, 0), ("at_finalize", 0), ("instant", 3), ("live", 0)])
def test_system_calls_per_event(launcher, mode, calls_per_event):
    require_strace()
    rounds = 5000 if calls_per_event == 0 else 500
    # A live ring must have room to spare, and no update by the helper may contend for the lock.
    # strace follows the recording thread only.
    roomy = settings(capacity=8 * rounds) if mode == "live" else {}
    launcher.run(["strace", "-o", "calls", *scenario("host", "between_markers", rounds)],
                 env={**environment(mode), **roomy, **settings(interval=600)})
    _, between, _ = (launcher.cwd / "calls").read_text().split('"marker"')
    # Reading the clock is a system call only where the kernel offers no vDSO for it.
    calls = [line for line in between.splitlines()[1:-1] if not line.startswith("clock_gettime")]
    assert len(calls) <= calls_per_event * 2 * rounds, calls[:20]
    assert {line.partition("(")[0] for line in calls} <= {"write", "pwrite64", "writev", "pwritev"}


def test_a_new_date_on_every_call_does_not_grow_memory(launcher, mode):
    rounds = 100000 if mode == "instant" else 2000000
    job = launcher.run(scenario("host", "memory_growth", rounds), env=tracing(mode, max_bytes="1M"))
    assert int(job.stdout) < 512
