"""A run that outgrows its trace keeps its start and its newest rows."""

import json
import re
import signal

import pytest

from exports import Perfetto
from hang import models
from hang.runs import Run, killed
from hang.script import Model
from harness import App, tracing
from pak_tool import pak
from preload_hang.scripted import ScriptedJob

from .support import (LIMIT, MAX_RANK_BYTES, calls_of, each_way_to_keep_the_ends, ping_pong,
                      rank_bytes)

TRIPS = 6000


def check_ends(trace, finished):
    """The rows are the first and the last, and all others are counted."""
    ids = [row.id for row in trace.rows]
    newest = int(trace.comments["newest_rows"])
    assert 100 < newest < len(ids) - 100
    assert ids == [*range(len(ids) - newest), *range(finished - newest, finished)]


@each_way_to_keep_the_ends
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_late_hang_has_its_culprit_its_last_events_and_its_start(launcher, options, ending):
    job = ScriptedJob(launcher, *ping_pong(TRIPS, ["recv:1:4", "pause"]), **options)
    diagnosis = job.stand_in("Recv -").kill(ending).diagnose()
    assert diagnosis.outcome == ("blocked", [1])
    (culprit,) = (group for group in diagnosis.groups if group["ranks"] == [1])
    assert [(event["name"], event["mpi"]["tag"]) for event in culprit["last_events"]] == [
        ("MPI_Recv", 2), ("MPI_Send", 2), ("MPI_Recv", 3), ("MPI_Send", 3)]

    run = launcher.run_dir()
    trace, open_file = run.trace(1), run.open_file(1)
    check_ends(trace, calls_of(TRIPS))
    assert [(row.name, row.tag) for row in trace.rows[:2]] == [
        ("MPI_Init_thread", None), ("MPI_Recv", 1)]
    assert open_file.last_rows == trace.rows[-4:]
    assert len(trace.rows) + int(open_file.comments["dropped"]) == calls_of(TRIPS)
    assert open_file.mpi_totals()["MPI_Send"] == TRIPS + 1
    assert trace.data.index(b"\n# ", trace.data.index(b"\nrank,")) <= options.get("max_bytes", 2e6)
    assert rank_bytes(run, 1) < MAX_RANK_BYTES


def test_a_busy_rank_that_gets_sigkill_has_its_last_events(launcher):
    job = ScriptedJob(launcher, *ping_pong(0), write_mode="flight")
    job.wait_for(1, lambda file: int(file.comments["dropped"]) > 20000)
    with job.launcher_stopped():
        job.job.signal_ranks(signal.SIGKILL, [1])
        job.wait_for(0, lambda file: float(file.comments["unchanged_for"]) > 0.1)
    diagnosis = job.fail().diagnose()
    assert diagnosis.outcome == ("crashed", [1])
    (culprit,) = (group for group in diagnosis.groups if group["ranks"] == [1])
    last_rows = launcher.run_dir().open_file(1).last_rows
    assert [event["name"] for event in culprit["last_events"]] == [row.name for row in last_rows]
    assert last_rows[-1].id > 20000

    job.files("open_*_000001.csv")[0].unlink()
    assert [group["last_events"] for group in job.diagnose().groups if 1 in group["ranks"]] == [[]]


@each_way_to_keep_the_ends
def test_every_command_works_and_names_the_stretch_without_rows(launcher, options):
    ScriptedJob(launcher, *ping_pong(TRIPS), **options).finish()
    run = launcher.run_dir()
    traces = run.traces().values()
    for trace in traces:
        check_ends(trace, calls_of(TRIPS) + 1)
    firsts = [len(trace.rows) - int(trace.comments["newest_rows"]) for trace in traces]
    gap = {"from": min(trace.rows[n - 1].tstart for trace, n in zip(traces, firsts)),
           "to": max(trace.rows[n].tstart for trace, n in zip(traces, firsts))}
    coverage = json.loads(pak("summary", "--json", run.path).stdout)["coverage"]
    assert coverage["only_totals"] == pytest.approx({key: float(gap[key]) for key in gap}, abs=1e-4)
    assert coverage["rows"] + coverage["dropped"] == 2 * (calls_of(TRIPS) + 1)

    stretch = "rom {from:.3f} s to {to:.3f} s there are only totals".format(
        **coverage["only_totals"])
    assert stretch in " ".join(pak("summary", run.path).stdout.split())
    assert stretch in pak("export", "--format", "hatchet", "--from", 0, "-o", "-", run.path).stderr
    export = Perfetto(run.path)
    assert stretch in export.messages
    arrows = export.between("message")
    assert all(send.args["tag"] == receive.args["tag"] for send, receive in arrows)
    assert {send.args["tag"] for send, _ in arrows} == {1, 2, 3}
    assert len({send.start for send, _ in arrows}) == len(arrows) > coverage["rows"] / 2.2
    assert pak("hang", run.path).stdout.startswith("finished")
    pak("diff", run.path, run.path)
    pak("report", "-o", launcher.cwd / "page.html", run.path)
    assert "only_totals" in (launcher.cwd / "page.html").read_text()


def spin(ranks, count, name="substep"):
    ranks.do("loop")
    with ranks.inside(name):
        pass
    ranks.do("times", count)


def test_fields_are_linked_at_both_ends(launcher):
    model = models.coupled(1, 1)
    for component in model.components:
        spin(component, 10000)
    models.exchange(*model.components, hour=5)
    Run(launcher, models.finish(model), "flight").finish()
    arrows = Perfetto(launcher.run_dir().path).between("field")
    assert all(put.args["datetime"] == get.args["datetime"] for put, get in arrows)
    assert {put.args["datetime"][11:13] for put, _ in arrows} == {"00", "01", "05"}


def test_rows_that_are_newer_than_the_totals_are_not_counted_back(launcher):
    model = models.coupled(1, 1)
    atmo, ocean = model.components
    for hour, word in (5, "resume"), (6, "finish"):
        for component in model.components:
            spin(component, 10000)
        models.exchange(atmo, ocean, hour)
        for component in model.components:
            component.do("say", word, "await", word)
    model.awaited = set()
    job = Run(launcher, model, "flight")
    job.job.wait_for_output("resume", count=2)
    earlier = job.settle().files("open_ocean*")[0].read_bytes()
    launcher.resume()
    job.job.wait_for_output("finish", count=2)
    job.settle().kill().files("open_ocean*")[0].write_bytes(earlier)
    trace = job.files("trace_ocean*")[0]
    trace.write_bytes(trace.read_bytes().rpartition(b"# state=")[0])
    arrows = Perfetto(launcher.run_dir().path).between("field")
    assert {put.args["datetime"][11:13] for put, _ in arrows} == {"00", "01"}
    assert json.loads(pak("summary", "--json", job.dir).stdout)["coverage"]["only_totals"][
        "to"] >= float(launcher.run_dir().trace(1).rows[-1].tend)


@pytest.mark.parametrize("has_met", [False, True])
def test_a_rank_that_is_late_for_a_setup_call_after_many_events(launcher, has_met):
    model = Model(atmo=1, ocean=1)
    atmo, ocean = model.components
    spin(atmo, 10000)
    if has_met:
        with atmo.inside("enddef", "ENDDEF"):
            pass
    spin(atmo, 10000)
    atmo.compute()
    with ocean.inside("enddef", "ENDDEF"):
        ocean.hold()
    diagnosis = killed(launcher, model, "flight", signal.SIGKILL).diagnose()
    assert diagnosis.outcome == (("stalled", []) if has_met else ("blocked", [0]))


@pytest.mark.parametrize("name", ["step", 'a,"b"|%7C\n# \u00e9' + "x" * 4000], ids=["short", "odd"])
def test_many_threads_share_the_room(launcher, name):
    model = Model(atmo=1)
    (atmo,) = model.components
    for _ in range(7):
        with atmo.thread():
            spin(atmo, 9000, name)
            atmo.do("say", "done", "await", "resume")
    spin(atmo, 9000, name)
    atmo.hold()
    job = Run(launcher, model, "flight")
    job.job.wait_for_output("done", count=7)
    diagnosis = job.settle().kill().diagnose()
    run = launcher.run_dir()
    assert rank_bytes(run, 0) < MAX_RANK_BYTES
    rows = run.trace().rows
    assert sorted(row.thread for row in rows if row.id == 8999) == list(range(8))
    assert len([row for row in rows if row.id == 0]) >= (8 if name == "step" else 1)
    assert [row.name for row in run.open_file().last_rows] == [name] * 4
    assert [event["name"] for event in diagnosis.groups[0]["last_events"]] == [name] * 4


def test_the_report_counts_just_the_rows_that_the_trace_lacks(launcher, mode):
    model = Model(atmo=1)
    spin(model.components[0], 20000)
    model.components[0].do("report")
    launcher.run([App(app.command) for app in model.apps()], env=tracing(mode, max_bytes=LIMIT))
    run = launcher.run_dir()
    trace = run.trace()
    assert trace.rows[-1].id == 19999
    assert int(trace.comments["dropped"]) == 20000 - len(trace.rows)
    if mode != "at_finalize":  # whose report comes before any row is written
        assert run.report().component.dropped == 20000 - len(trace.rows)


def test_a_livelock_is_not_read_from_old_rows(launcher):
    job = ScriptedJob(launcher, "init loop barrier again:3000 loop barrier compute:1 again",
                      write_mode="flight")
    job.wait_for(0, lambda file: int(file.comments["progress"]) > 6200)
    assert re.match("progressing", text := job.text(None)) and "be a livelock" not in text
