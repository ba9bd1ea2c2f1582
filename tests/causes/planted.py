"""A real run with each kind of cause, and the finding that it must give."""

import json
import signal
import time
from collections import namedtuple

from harness import BUILD_DIR, App, settings, wait_until
from pak_tool import PAK, pak

MODEL = BUILD_DIR / "tests" / "causes" / "model"
KINDS = ("imbalance", "slowdown", "slow_host", "memory", "binding")
ENDINGS = ("live", "flight", "killed")
STEP = 0.03
LEAK = 1 << 20

# `words` has one text for each rank. `size` names a figure of the finding, which `truth` gives
# from the steps that were taken in all and the run time.
Case = namedtuple("Case", "kind words ranks evidence size truth hosts", defaults=(None,))


def cases(steps):
    bend = steps // 2
    return {
        "imbalance": Case("imbalance", ["", "physics=2.5", ""], [1],
                          dict(region="step > physics", waiting_region="step > solver"),
                          "gain", lambda done, seconds: done * STEP * 2 / 3),
        "slowdown": Case("slowdown", ["", f"physics=2.5 from={bend}"], [1],
                         dict(region="step > physics"),
                         "gain", lambda done, seconds: (done - bend) * STEP),
        "slow_host": Case("slow_host", ["", "", *["physics=1.5 output=1.5"] * 2], [2, 3],
                          dict(host="tired"), "gain", lambda done, seconds: done * STEP / 2,
                          ["fresh", "fresh", "tired", "tired"]),
        "memory": Case("memory", ["", f"leak={LEAK}"], [1], {},
                       "bytes_per_second", lambda done, seconds: done * LEAK / seconds),
        "binding": Case("binding", ["threads=2 core=0"], [0], dict(threads=2, cores=1),
                        "gain", lambda done, seconds: done * STEP),
    }


def summary_of(run):
    return json.loads(pak("summary", "--json", run).stdout)


def causes_in(summary):
    return [finding for finding in summary["findings"] if finding["kind"] in KINDS]


def start(launcher, words, steps, options=(), hosts=None, step=STEP, **values):
    return launcher.start(
        [App([PAK, "run", *options, MODEL, steps, step, *each.split()],
             env={"PLANTED_HOST": hosts[rank]} if hosts else None)
         for rank, each in enumerate(words)], env=settings(**values))


def finish(launcher, words, steps, *arguments, **values):
    """Returns the summary."""
    job = start(launcher, words, steps, *arguments, **values).wait()
    assert job.returncode == 0, job
    return summary_of(launcher.cwd / "pak_trace")


def steps_in(summary):
    component = summary["timers"]["components"][0]
    (solver,) = (timer for timer in component["timers"] if timer["name"] == "solver")
    return solver["calls"] / solver["ranks"]


def has_taken(launcher, steps):
    result = pak("summary", "--json", launcher.cwd / "pak_trace", status=None)
    return '"solver"' in result.stdout and steps_in(json.loads(result.stdout)) >= steps


def run_case(launcher, case, steps, ending, **values):
    """Returns the summary. A killed run is in `flight`, and gets SIGKILL after those steps."""
    options = ["--mode", "live" if ending == "live" else "flight"]
    if ending != "killed":
        return finish(launcher, case.words, steps, options, case.hosts, **values)
    job = start(launcher, case.words, 100 * steps, options, case.hosts, **values)
    time.sleep(steps * values.get("step", STEP))
    wait_until(lambda: time.sleep(0.25) or has_taken(launcher, steps))
    job.signal_ranks(signal.SIGKILL)
    job.wait()
    return summary_of(launcher.cwd / "pak_trace")


def error_of(case, summary):
    """Checks all but the finding's size, and returns by which share that is off."""
    found = causes_in(summary)
    assert [finding["kind"] for finding in found] == [case.kind], summary["findings"]
    figures = {**found[0], **found[0]["evidence"]}
    assert figures["ranks"] == case.ranks, figures
    assert {key: figures[key] for key in case.evidence} == case.evidence, figures
    return figures[case.size] / case.truth(steps_in(summary), summary["run_time"]) - 1
