"""What the interface programs must leave, however they were built."""

from pathlib import Path

import harness

RUNS = Path(__file__).parent / "format-1"

COMMON_ROWS = [("INIT", "init"), ("PUT", "albedo"), ("REGION", "step"), ("GET", "wind")]
# For each source: its further timers as they end, and whether it marks a step.
FURTHER = {"interface.c": (["drift", "drift", "ponds", "melt", "melt", "melt"], True),
           "interface.f90": (["drift"], True),
           "interface_yac.c": ([], False)}


def run_and_check(launcher, program, source):
    timers, has_step = FURTHER[source]
    job = launcher.run([program], ranks=2, env=harness.tracing())
    assert job.messages == [] and "step" in job.stdout

    run = launcher.run_dir()
    trace = run.trace(1)
    assert [(row.type, row.name) for row in trace.rows] == [
        *COMMON_ROWS, *(("REGION", name) for name in timers), *[("STEP", "step")] * has_step]
    put = trace.rows[1]
    assert (put.component, put.grid, put.put_idx, put.datetime, put.action, put.depth) == (
        "ice", "grid", 0, "2000-02-30T00:00:00", 2, 1)
    (coupling,) = trace.entries("coupling").values()
    assert (coupling["source_field"], coupling["target_field"]) == ("albedo", "surface")
    assert run.report().components["ice"].calls[("step",)] == 2
    assert run.metadata()["metadata"] == ({"calendar": "360_day"} if has_step else {})
