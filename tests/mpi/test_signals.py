"""A signal saves the trace, and then does exactly what it would have done without pak."""

import platform
import signal
import time

import pytest

from harness import UPDATING_MODES, scenario, tracing, wait_until

SOURCES = {"SIGTERM": "other", "SIGINT": "other", "SIGXCPU": "kernel", "SIGABRT": "self",
           "SIGSEGV": "kernel", "SIGBUS": "kernel", "SIGILL": "kernel", "SIGTRAP": "kernel",
           "SIGFPE": "kernel" if platform.machine() == "x86_64" else "self"}
BEFORE = ["before"] * 3


def signals(*words):
    return scenario("signals", *words)


def run_as_without_pak(launcher, mode, *words):
    """Runs a scenario with tracing off and on, and checks that the model cannot tell."""
    plain = launcher.run(signals(*words), status=None)
    assert plain.returncode != 1, plain
    job = launcher.run(signals(*words), env=tracing(mode), status=plain.returncode, timeout=20)
    assert (job.stdout, job.stderr) == (plain.stdout, plain.stderr)
    return job


def check_saved(run, name, state="signal", source=None):
    trace, still_open = run.trace(), run.open_file()
    assert (trace.names, still_open.names) == (BEFORE, ["loop", "sst"])
    for file in (trace, still_open):
        assert [file.comments[key] for key in ("state", "signal", "signal_source", "dropped")] == [
            state, name, source or SOURCES[name], "0"]
        assert file.timer_calls()["before", ] == 3


@pytest.mark.parametrize("name", SOURCES)
def test_real_fault(launcher, mode, name):
    job = run_as_without_pak(launcher, mode, "struck", name, "default", 1)
    assert job.returncode == -signal.Signals[name]
    check_saved(launcher.run_dir(), name)


def test_stack_overflow(launcher, mode):
    job = run_as_without_pak(launcher, mode, "struck", "overflow", "default", 1)
    assert job.returncode == -signal.SIGSEGV
    check_saved(launcher.run_dir(), "SIGSEGV")


def test_fault_of_a_thread_that_is_being_cancelled(launcher, mode):
    job = run_as_without_pak(launcher, mode, "struck_while_cancelled", "SIGSEGV", "default")
    assert job.returncode == -signal.SIGSEGV
    check_saved(launcher.run_dir(), "SIGSEGV")


@pytest.mark.parametrize("fault, faulty", [
    ("overflow", 1), ("SIGSEGV", 1), ("SIGABRT", 1), ("SIGTERM", 1), ("SIGILL", 4)])
def test_all_threads_are_saved(launcher, mode, fault, faulty):
    name = "SIGSEGV" if fault == "overflow" else fault
    launcher.run(signals("struck_on_workers", fault, "default", faulty), env=tracing(mode),
                 status=-signal.Signals[name])
    run = launcher.run_dir()
    assert sorted(run.trace().names) == BEFORE + ["task"] * 4
    still_open = run.open_file()
    assert sorted(still_open.names) == ["bystander"] * (4 - faulty) + ["faulty"] * faulty + ["loop"]
    assert sorted(row.thread for row in still_open.rows) == list(range(5))
    assert run.trace().comments["signal"] == still_open.comments["signal"] == name


@pytest.mark.parametrize("name, handler, status, state", [
    ("SIGTERM", "siginfo", 42, "signal"),
    ("SIGSEGV", "siginfo", 42, "signal"),
    ("SIGTERM", "exits", 5, "exited"),
    ("SIGFPE", "exits", 5, "exited"),
    ("SIGTERM", "flushes", -signal.SIGTERM, "signal"),
    ("SIGBUS", "flushes", -signal.SIGBUS, "signal"),
    ("SIGSEGV", "resethand", -signal.SIGSEGV, "signal"),
    ("SIGABRT", "plain", -signal.SIGABRT, "signal"),
])
def test_earlier_handler_ends_the_process(launcher, mode, name, handler, status, state):
    job = run_as_without_pak(launcher, mode, "struck", name, handler, 1)
    assert (job.returncode, job.stdout.count("handler")) == (status, 1)
    check_saved(launcher.run_dir(), name, state)


@pytest.mark.parametrize("name", ["SIGSEGV", "SIGABRT"])
def test_ignoring_does_not_survive_a_fault(launcher, mode, name):
    job = run_as_without_pak(launcher, mode, "struck", name, "ignored", 1)
    assert job.returncode == -signal.Signals[name]


@pytest.mark.parametrize("name, handler", [
    ("SIGTERM", "plain"), ("SIGTERM", "nodefer"), ("SIGTERM", "ignored"), ("SIGINT", "jumps"),
    ("SIGXCPU", "plain"), ("SIGSEGV", "repairs"), ("SIGFPE", "jumps")])
def test_model_carries_on(launcher, mode, name, handler):
    job = run_as_without_pak(launcher, mode, "struck", name, handler, 3)
    assert (job.returncode, job.stdout.count("carried on")) == (0, 3)
    run = launcher.run_dir()
    trace = run.trace()
    assert trace.names == BEFORE + ["sst"] * 3 + ["loop"]
    assert (trace.comments["state"], trace.comments["dropped"]) == ("finished", "0")
    # A fault that the model has mended must not pass for a crash.
    assert trace.comments.get("signal") == (None if handler in ("ignored", "repairs") else name)
    assert run.files("open_*") == []


def test_one_shot_handler_runs_once_and_the_second_signal_is_saved_too(launcher, mode):
    job = run_as_without_pak(launcher, mode, "struck", "SIGTERM", "resethand", 2)
    assert (job.returncode, job.stdout.count("handler")) == (-signal.SIGTERM, 1)
    trace = launcher.run_dir().trace()
    assert (trace.names, trace.comments["state"]) == (BEFORE + ["sst"], "signal")


def test_state_is_running_again_once_the_model_records(launcher, mode):
    job = launcher.start(signals("carries_on_and_pauses", "SIGTERM", "plain"), env=tracing(mode))
    job.wait_for_output("paused")
    comments = launcher.run_dir().running_open_file().comments
    assert (comments["state"], comments["signal"]) == ("running", "SIGTERM")


def test_signals_that_land_inside_pak_repeat_and_lose_no_row(launcher, mode):
    events = 5000 if mode in ("instant", "flight") else 20000
    job = launcher.start(signals("pelted", "SIGTERM", "restarting", events), env=tracing(mode))
    deadline = time.monotonic() + 60
    while "recording" not in job.stdout and job.returncode is None:
        assert time.monotonic() < deadline
    for _ in range(500):
        job.process.terminate()
        time.sleep(0.0002)
    assert (job.wait().returncode, job.stderr) == (0, "")
    trace = launcher.run_dir().trace()
    assert [row.id for row in trace.rows] == list(range(events))
    assert (trace.comments["state"], trace.comments["dropped"]) == ("finished", "0")


@pytest.mark.parametrize("handler, status", [
    ("flushes", -signal.SIGTERM), ("exits", 5), ("siginfo", 42)])
def test_earlier_handler_ends_a_process_that_is_inside_pak(launcher, mode, handler, status):
    job = launcher.start(signals("busy", "SIGTERM", handler), env=tracing(mode, max_bytes="64K"))
    job.wait_for_output("recording")
    job.process.terminate()
    assert (job.wait(20).returncode, job.stderr) == (status, "")
    run = launcher.run_dir()
    assert run.trace().comments["signal"] == run.open_file().comments["signal"] == "SIGTERM"


@pytest.mark.parametrize("handler, outcome", [
    ("plain", "interrupted"), ("restarting", "read"), ("ignored", "read")])
def test_system_calls_are_interrupted_as_before(launcher, handler, outcome):
    job = run_as_without_pak(launcher, "live", "struck_in_read", "SIGTERM", handler)
    assert job.stdout.splitlines()[-1] == outcome


def handlers_over_time(launcher, env, handler="restarting"):
    job = launcher.run(signals("handlers_over_time", "SIGINT", handler), env=env)
    return {moment: set(found.split())
            for moment, found in (line.split(":") for line in job.stdout.splitlines())}


def test_the_last_delete_restores_the_handlers(launcher, mode):
    found = handlers_over_time(launcher, tracing(mode))
    assert found["one"] - found["before"] == {
        f"{signal.Signals[name].value}=other" for name in SOURCES}
    assert (found["second"], found["after"]) == (found["one"], found["before"])


def test_an_ignored_signal_stays_ignored(launcher):
    """Even a handler that does nothing would cut sleeps short, and not be inherited by exec."""
    found = handlers_over_time(launcher, tracing(), "ignored")
    assert f"{signal.SIGINT.value}=ignored" in found["one"] & found["after"]


@pytest.mark.parametrize("env", [{}, tracing("live", signals="off")], ids=["tracing", "signals"])
def test_off_installs_nothing(launcher, env):
    found = handlers_over_time(launcher, env)
    assert found["before"] == found["one"] == found["second"] == found["after"]


def test_signals_off_saves_nothing(launcher):
    launcher.run(signals("struck", "SIGSEGV", "default", 1), env=tracing(signals="off"),
                 status=-signal.SIGSEGV)
    run = launcher.run_dir()
    assert (run.trace().rows, run.open_file().comments["state"]) == ([], "running")


@pytest.mark.parametrize("another_pak", [0, 1])
def test_handler_installed_later_stays_and_may_chain(launcher, mode, another_pak):
    job = run_as_without_pak(launcher, mode, "handler_installed_later", "SIGTERM", "plain",
                             another_pak)
    assert [line.split()[0] for line in job.stdout.splitlines()] == ["later", "handler", "carried"]


def test_the_models_alternate_stack_stays(launcher, mode):
    launcher.run(signals("own_alternate_stack"), env=tracing(mode))


def test_two_paks_are_both_saved(launcher, mode):
    job = run_as_without_pak(launcher, mode, "two_paks", "SIGSEGV", "resethand")
    assert job.stdout.count("handler") == 1
    for path, name in (("", "first"), ("pak-2", "second")):
        run = launcher.run_dir(f"pak_trace/latest/{path}")
        assert (run.trace().names, run.open_file().names) == (BEFORE, [name])
        assert run.trace().comments["signal"] == "SIGSEGV"


@pytest.mark.parametrize("name", ["SIGTERM", "SIGSEGV"])
def test_signal_in_a_forked_child_leaves_the_files_alone(launcher, mode, name):
    job = launcher.start(signals("struck_in_child", name, "default"), env=tracing(mode))
    job.wait_for_output("paused")
    assert f"child: {signal.Signals[name].value}\n" in job.stdout
    run = launcher.run_dir()
    assert "signal" not in run.running_open_file().comments
    launcher.resume()
    assert job.wait().returncode == 0
    assert run.trace().names == BEFORE and "signal" not in run.trace().comments


def start_ranks(launcher, mode, fault):
    job = launcher.start(signals("one_rank_crashes", fault), 3, tracing(mode, interval=0.05))
    job.wait_for_output("paused", count=3)
    return job, launcher.run_dir()


@pytest.mark.parametrize("name", ["SIGSEGV", "SIGABRT"])
def test_crash_under_a_launcher(launcher, mode, name):
    job, run = start_ranks(launcher, mode, name)
    if mode in UPDATING_MODES:
        wait_until(lambda: all(run.running_open_file(rank).names for rank in range(3)))
    launcher.resume()
    assert job.wait(30).returncode != 0
    comments = run.open_file(2).comments
    assert (comments["signal"], comments["signal_source"]) == (name, SOURCES[name])
    for rank in range(3):
        trace, still_open = run.trace(rank), run.open_file(rank)
        # A launcher may send the others SIGKILL alone, which at_finalize cannot survive.
        if mode in UPDATING_MODES or "signal" in trace.comments:
            assert (trace.names, still_open.names) == (BEFORE, ["sst"])
        assert rank == 2 or still_open.comments.get("signal") in (None, "SIGTERM")


def test_sigterm_for_all_ranks_as_at_a_time_limit(launcher, mode):
    job, run = start_ranks(launcher, mode, "SIGSEGV")
    job.signal_ranks(signal.SIGTERM)
    assert job.wait(30).returncode != 0
    for rank in range(3):
        assert (run.trace(rank).names, run.open_file(rank).names) == (BEFORE, ["sst"])
        assert run.open_file(rank).comments["signal"] == "SIGTERM"
