"""With several threads in signal handlers at once, the files name the signal that ends the rank."""

import signal

import pytest

from harness import UPDATING_MODES, scenario, tracing


def overlap(first, second):
    return scenario("overlap", "two_in_handlers", *first.split(), *second.split())


@pytest.mark.parametrize("first, second, name, source", [
    ("SIGSEGV returns", "SIGSEGV ends", "SIGSEGV", "kernel"),
    ("SIGSEGV returns", "SIGILL ends", "SIGILL", "kernel"),
    ("SIGSEGV returns", "SIGTERM ends", "SIGTERM", "other"),
    ("SIGTERM returns", "SIGTERM ends", "SIGTERM", "other"),
    ("SIGTERM returns", "SIGILL ends", "SIGILL", "kernel"),
    ("SIGILL ends", "SIGSEGV returns", "SIGILL", "kernel"),
    ("SIGILL ends", "SIGTERM returns", "SIGILL", "kernel"),
    ("SIGTERM ends", "SIGSEGV returns", "SIGTERM", "other"),
])
def test_one_thread_carries_on_and_the_other_ends_the_rank(
        launcher, mode, first, second, name, source):
    launcher.run(overlap(first, second), env=tracing(mode), status=42)
    comments = launcher.run_dir().open_file().comments
    assert [comments.get(key) for key in ("state", "signal", "signal_source")] == [
        "signal", name, source]
    assert "ended" in comments


@pytest.mark.parametrize("first, second, name", [
    ("SIGSEGV", "SIGSEGV", None), ("SIGSEGV", "SIGTERM", "SIGTERM"),
    ("SIGTERM", "SIGSEGV", "SIGTERM")])
def test_both_carry_on(launcher, mode, first, second, name):
    launcher.run(overlap(f"{first} returns", f"{second} returns"), env=tracing(mode))
    comments = launcher.run_dir().trace().comments
    assert (comments["state"], comments.get("signal")) == ("finished", name)
    assert "ended" not in comments


def test_all_threads_crash_under_a_handler_that_ends_the_rank(launcher, mode):
    """The end may cut another thread's save short, and so take the status from the trace."""
    for attempt in range(20):
        launcher.run(scenario("signals", "struck_on_workers", "SIGILL", "siginfo", 4),
                     env=tracing(mode, dir=attempt), status=42)
        run = launcher.run_dir(f"{attempt}/latest")
        assert run.open_file().comments.get("signal") == "SIGILL"
        assert sorted(run.trace().names) == ["before"] * 3 + ["task"] * 4


@pytest.mark.parametrize("mode", UPDATING_MODES)
def test_no_thread_saves_before_the_signal_has_a_name(launcher, mode):
    """The threads must meet within a few instructions. Under ThreadSanitizer 1 run in 30 does."""
    for attempt in range(100):
        launcher.run(scenario("signals", "struck_on_workers", "SIGILL", "default", 4),
                     env=tracing(mode, dir=attempt), status=-signal.SIGILL)
        run = launcher.run_dir(f"{attempt}/latest")
        for file in (run.trace(), run.open_file()):
            assert (file.comments["state"], file.comments.get("signal")) == ("signal", "SIGILL")
