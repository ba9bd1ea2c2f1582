"""Programs that start, share and end their paks in every way."""

import signal

import pytest

from harness import App, require_strace, scenario, tracing

STEPS = ["step"] * 3


def lifecycle(*words):
    return scenario("lifecycle", *words)


@pytest.mark.parametrize("name", ["without_mpi", "null_communicator", "created_after_finalize"])
def test_one_process_run(launcher, mode, name):
    job = launcher.run(lifecycle(name), env=tracing(mode))
    run = launcher.run_dir()
    assert run.trace().names[:3] == STEPS
    assert run.report().component.calls == {("step",): 3}
    assert (run.metadata()["size"], run.metadata()["complete"]) == (1, True)
    assert "step" in job.stdout
    assert job.stderr == ""


def test_one_process_runs_within_one_launch(launcher, mode):
    launcher.run(lifecycle("null_communicator"), 3, tracing(mode))
    traces = [launcher.run_dir(f"pak_trace/latest/{sub}").trace() for sub in ("", "pak-2", "pak-3")]
    assert sorted(trace.header["world_rank"] for trace in traces) == ["0", "1", "2"]
    assert [trace.names for trace in traces] == [STEPS] * 3


def test_never_calling_finalize(launcher, mode):
    job = launcher.run(lifecycle("never_finalized"), 2, tracing(mode), status=None)
    traces = launcher.run_dir().traces().values()
    assert [(trace.names, trace.comments["state"]) for trace in traces] == [(STEPS, "finished")] * 2
    assert job.messages == []


def test_everything_local_works_after_finalize(launcher, mode):
    job = launcher.run(lifecycle("used_after_finalize"), 2, tracing(mode))
    run = launcher.run_dir()
    for rank in (0, 1):
        text = (launcher.cwd / f"report{rank}").read_text()
        assert "this rank" in text and f"own{rank}" in text and f"own{1 - rank}" not in text
        assert run.trace(rank).names == STEPS + [f"own{rank}", "sst"]
        assert run.trace(rank).comments["state"] == "finished"
    assert (run.report().scope, run.report().ranks) == ("this_rank", 1)
    assert job.stderr == ""


@pytest.mark.parametrize("status, ranks", [(0, 2), (3, 1)])
def test_exit_without_delete(launcher, mode, status, ranks):
    launcher.run(lifecycle("exit_without_delete", status), ranks, tracing(mode), status=status)
    run = launcher.run_dir()
    for rank in range(ranks):
        assert run.trace(rank).names == STEPS
        assert run.trace(rank).timer_calls() == {("step",): 3}
        assert run.open_file(rank).names == ["unfinished"]
        for comments in (run.trace(rank).comments, run.open_file(rank).comments):
            assert (comments["state"], comments["exit_status"]) == ("exited", str(status))
    assert run.metadata()["complete"] is False


def test_delete_from_the_programs_exit_handler(launcher, mode):
    launcher.run(lifecycle("deleted_by_exit_handler"), env=tracing(mode))
    trace = launcher.run_dir().trace()
    assert (trace.names, trace.comments["state"]) == (STEPS + ["cleanup"], "finished")


def test_events_open_at_delete_stay_in_the_open_file(launcher, mode):
    launcher.run(lifecycle("open_at_delete"), env=tracing(mode))
    run = launcher.run_dir()
    assert run.trace().names == ["done"]
    assert [(row.name, row.depth) for row in run.open_file().rows] == [("outer", 0), ("inner", 1)]
    assert [timer["running"] for timer in run.trace().entries("timer").values()] == ["1"]


def test_files_exist_while_running_and_a_clean_end_tidies_up(launcher, mode):
    job = launcher.start(lifecycle("paused_in_get", 5), 2, tracing(mode))
    job.wait_for_output("paused", count=2)
    run = launcher.run_dir()
    traces = ["trace_atm_000000.csv", "trace_atm_000001.csv", "trace_metadata.json"]
    assert run.files() == ["open_atm_000000.csv", "open_atm_000001.csv"] + traces
    assert run.metadata()["complete"] is False
    assert {rank: int(run.trace(rank).header["pid"]) for rank in (0, 1)} == job.rank_pids()
    launcher.resume()
    assert job.wait().returncode == 0
    assert run.files() == traces
    assert run.metadata()["complete"] is True


def kill_in_get(launcher, steps, **values):
    job = launcher.start(lifecycle("paused_in_get", steps), 2, tracing("instant", **values))
    job.wait_for_output("paused", count=2)
    job.signal_ranks(signal.SIGKILL)
    assert job.wait().returncode != 0
    return launcher.run_dir()


def test_instant_survives_sigkill(launcher):
    run = kill_in_get(launcher, 500, capacity=8)
    for rank in (0, 1):
        assert [row.id for row in run.trace(rank).rows] == list(range(1, 501))
        still_open = run.open_file(rank)
        assert [(row.component, row.type, row.name, row.datetime, row.depth)
                for row in still_open.rows] == [
            ("atm", "REGION", "loop", "", 0), ("atm", "GET", "sst", "2000-01-01", 1)]
        assert [still_open.comments[key] for key in ("state", "progress", "dropped")] == [
            "running", "1002", "0"]


def test_sigkill_at_any_write_leaves_whole_totals_though_open_events_outgrow_their_room(launcher):
    require_strace()
    depth, found = 24, []
    while depth not in found:
        kill = f"inject=pwrite64:signal=KILL:when={10 + len(found)}"
        launcher.run(["strace", "-o", "calls", "-e", "trace=pwrite64", "-e", kill,
                      *scenario("scripted", "alone", "new", "events step 3", f"open {depth + 1}")],
                     env=tracing("instant", dir=len(found), interval=600), status=-signal.SIGKILL)
        found.append(len(launcher.run_dir(f"{len(found)}/latest").open_file().rows))
    assert set(found) == set(range(depth + 1))


def test_open_events_are_written_past_max_bytes(launcher):
    run = kill_in_get(launcher, 500, max_bytes=4096)
    assert run.open_file().names == ["loop", "sst"]
    assert 0 < len(run.trace().rows) == 500 - int(run.open_file().comments["dropped"]) < 500


def test_flush_before_abort(launcher, mode):
    job = launcher.run(lifecycle("flush_then_abort"), 2, tracing(mode), status=None)
    assert job.returncode != 0
    run = launcher.run_dir()
    assert run.trace(1).names == STEPS
    assert run.open_file(1).names == ["failing"]
    assert run.open_file(1).timer_calls() == {("step",): 3}


def test_flush_and_delete_wait_for_nobody(launcher, mode):
    launcher.run(lifecycle("deleted_in_turn"), 3, tracing(mode))
    assert [trace.names for trace in launcher.run_dir().traces().values()] == [STEPS] * 3


def test_two_paks_in_one_process(launcher, mode):
    launcher.run(lifecycle("two_paks"), 2, tracing(mode))
    first, second = launcher.run_dir(), launcher.run_dir("pak_trace/latest/pak-2")
    assert first.report().component.calls == {("first",): 8}
    assert second.report().component.calls == {("second",): 12}
    assert first.trace(1).names == ["first"] * 4
    assert [(row.name, row.depth) for row in second.trace(1).rows] == [("second", 0)] * 6


def test_paks_one_after_another(launcher, mode):
    launcher.run(lifecycle("one_after_another"), 2, tracing(mode))
    for number, sub in enumerate(["", "pak-2", "pak-3"], 1):
        assert launcher.run_dir(f"pak_trace/latest/{sub}").trace(1).names == [
            f"pak{number}"] * number


def test_two_executables_each_with_its_own_pak(launcher, mode):
    launcher.run([App(lifecycle("own_communicator", "atm", 0), 2, tracing(mode)),
                  App(lifecycle("own_communicator", "ocean", 1), 3, tracing("instant", stride=2))])
    runs = [launcher.run_dir(), launcher.run_dir("pak_trace/latest/pak-2")]
    atm, ocean = sorted(runs, key=lambda run: run.report().component.name)
    assert atm.files("*.csv") == ["trace_atm_000000.csv", "trace_atm_000001.csv"]
    assert ocean.files("*.csv") == ["trace_ocean_000000.csv", "trace_ocean_000002.csv"]
    assert [ocean.trace(2).header[key] for key in ("rank", "size", "world_rank", "world_size")] == [
        "2", "3", "4", "5"]
    assert atm.report().component.calls == {("atm",): 2}
    assert ocean.report().component.calls == {("ocean",): 3}
    assert ocean.report().component.timers["ocean", ].slowest_rank in (2, 3, 4)
    assert len(list((launcher.cwd / "pak_trace").iterdir())) == 2


def test_null_pak_does_nothing(launcher):
    job = launcher.run(lifecycle("null_pak"), env=tracing())
    assert (job.stdout, job.stderr, list(launcher.cwd.iterdir())) == ("", "", [])
