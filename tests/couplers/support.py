"""Runs coupled models, and reduces their output to what the tests compare."""

import json
import signal
from collections import namedtuple

from harness import App
from pak_tool import pak
from preload.support import build, in_order, pak_run
from preload_hang.jobs import Job, seconds

# `actions` is a blank-separated list for oasis_model.f90 or yac_model.c.
Model = namedtuple("Model", "name step steps actions ranks options", defaults=(1, ()))
Entry = namedtuple("Entry", "sources targets period lag status transform",
                   defaults=(0, "EXPORTED", "INSTANT"))
POINTS = 24
WAITS = ("GET", "PUT", "WAIT", "FINALIZE", "ENDDEF")


def apps(command, models, is_traced=True):
    """`command` starts each model; it may also be a list with one for each."""
    commands = command if isinstance(command[0], list) else [command] * len(models)
    return [App(pak_run(*words, options=model.options) if is_traced else words, model.ranks)
            for each, model in zip(commands, models)
            for words in [[*each, model.name, model.step, model.steps, *model.actions.split()]]]


def write_restart(path, fields):
    values = ", ".join(["1.5"] * POINTS)
    path.with_suffix(".cdl").write_text(
        f"netcdf restart {{ dimensions: x = {POINTS}; y = 1; variables: "
        + "".join(f"double {field}(y, x); " for field in fields) + "data: "
        + "".join(f"{field} = {values}; " for field in fields) + "}\n")
    build("ncgen", "-o", path, path.with_suffix(".cdl"))


def write_namcouple(directory, models, entries, log_level="0"):
    """Also writes the restart files that the lags need."""
    strings = []
    for number, entry in enumerate(entries):
        restart = directory / f"rst{number}.nc"  # OASIS 1 takes eight characters
        restart.unlink(missing_ok=True)
        if entry.lag > 0:
            write_restart(restart, entry.sources.split(":"))
        strings += [f"{entry.sources} {entry.targets} 1 {entry.period} 1 {restart.name} "
                    f"{entry.status}"]
        if entry.status == "OUTPUT":
            strings += ["from from"]
        else:
            strings += [f"{POINTS} 1 {POINTS} 1 from onto LAG={entry.lag}", "R 0 R 0"]
        strings += ["LOCTRANS", entry.transform]
    sections = {"NFIELDS": len(entries),
                "NBMODEL": " ".join([str(len(models)), *(model.name for model in models)]),
                "RUNTIME": max(model.step * model.steps for model in models),
                "NLOGPRT": log_level, "STRINGS": "\n".join(strings)}
    (directory / "namcouple").write_text(
        "".join(f" ${key}\n{value}\n $END\n" for key, value in sections.items()))


def printed(job, word):
    return sorted(line.split()[1:] for line in job.stdout.splitlines() if line.startswith(word))


def events(trace, *types):
    return [row for row in in_order(trace) if row.type in types]


def steps_of(trace, field, put_idx=None):
    """(date, action) of each call."""
    return [(row.datetime, row.action) for row in in_order(trace)
            if row.name == field and row.put_idx == put_idx and row.type != "WAIT"]


def summary_of(launcher):
    return json.loads(pak("summary", "--json", launcher.cwd / "pak_trace").stdout)


def arrows_of(launcher):
    """The fields' arrows in an export, as (source's rank, target's rank)."""
    trace = json.loads(pak("export", "--format", "perfetto", "-o", "-",
                           launcher.cwd / "pak_trace").stdout)["traceEvents"]
    ends = {(event["ph"], event["id"]): event["pid"] for event in trace
            if event.get("cat") == "field" and event["ph"] in "sf"}
    return sorted((pid, ends["f", id]) for (phase, id), pid in ends.items() if phase == "s")


def assert_waiting_is_the_models_own(launcher, job, waiter, awaited):
    (component,) = (each for each in summary_of(launcher)["components"] if each["name"] == waiter)
    own = [float(time) for name, _, time in printed(job, "exchanging") if name == waiter]
    (wait,) = component["waits_for"]
    # pak also counts the waits in setting up and ending, which the model has not timed.
    others = [sum(float(row.duration) for row in events(trace, "DEF_COMP", "ENDDEF", "FINALIZE"))
              for trace in launcher.run_dir().traces().values()]
    assert wait["components"] == [awaited]
    assert 0.95 * sum(own) / len(own) < wait["seconds"] < 1.05 * sum(own) / len(own) + max(others)


def hung(launcher, job_apps, places):
    """Kills the job once each rank stands still in its word of `places`: a field, a setup call, or
    "-" for none. Returns the Job."""
    job = Job(launcher, *job_apps)

    def is_at(place, file):
        names = [row.name for row in file.rows if row.type in WAITS]
        totals_age = seconds(file, "updated") - seconds(file, "totals_updated")
        return ((names[-1:] or ["-"]) == [place] and "look" in file.comments
                and "coupling.0" in file.comments
                and seconds(file, "unchanged_for") > 0.3 + totals_age)
    for _ in range(2):  # One rank's rest may have been for another's slow start.
        for rank, place in enumerate(places.split()):
            job.wait_for(rank, lambda file: is_at(place, file))
    return job.kill(signal.SIGKILL)


def reason_of(job):
    return " ".join(job.diagnose().reason.split())
