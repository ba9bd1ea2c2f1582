"""Causes that are planted in real jobs."""

import os
import subprocess
import sys

import pytest

from pak_tool import hang

from .planted import (ENDINGS, KINDS, LEAK, STEP, cases, causes_in, error_of, finish, run_case,
                      start, summary_of)

STEPS = 60
INTERVAL = 0.2

needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")


@pytest.mark.alone
@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("kind", KINDS)
def test_planted_cause_is_found_with_its_size(launcher, kind, ending):
    case = cases(STEPS)[kind]
    assert abs(error_of(case, run_case(launcher, case, STEPS, ending, interval=INTERVAL))) < 0.1


@pytest.mark.alone
def test_even_run_has_no_cause(launcher):
    assert causes_in(finish(launcher, ["steps"] * 4, STEPS, interval=INTERVAL)) == []


@pytest.mark.alone
def test_without_timers_the_sites_tell_where(launcher):
    (found,) = causes_in(finish(launcher, ["plain", "plain physics=3"], 30))
    assert found["evidence"]["region"] is None
    assert found["evidence"]["before_site"].startswith("MPI_Allreduce in take_step (model.c:")
    assert found["evidence"]["waiting_site"] == found["evidence"]["before_site"]
    assert "rank 1 is late" in found["text"] and "rank 0" not in found["text"]


@pytest.mark.alone
@pytest.mark.parametrize("words, site", [("plain", "MPI_Barrier"), ("steps", None)])
def test_slowdown_by_another_beat(launcher, words, site):
    (found,) = causes_in(finish(launcher, [f"{words} output=4 from=30", words], STEPS,
                                interval=INTERVAL))
    evidence = found["evidence"]
    assert (found["kind"], found["ranks"]) == ("slowdown", [0])
    assert evidence["factor"] == pytest.approx(2, rel=0.1)
    assert evidence["before_site"].startswith(site) if site else "output" in evidence["region"]


@pytest.mark.alone
@needs_two_cores
def test_samples_name_the_function(launcher):
    (found,) = causes_in(finish(launcher, ["plain busy core=0", "plain busy core=1 physics=3"], 30,
                                ["--sample"]))
    assert (found["kind"], found["ranks"]) == ("imbalance", [1])
    assert found["evidence"]["function"] == "crunch"


@pytest.mark.alone
@needs_two_cores
@pytest.mark.parametrize("steps, step", [(20, 0.05), (1000, 0.001)], ids=["at once", "in turn"])
def test_ranks_that_share_a_core_while_another_is_free(launcher, steps, step):
    (found,) = causes_in(finish(launcher, ["busy core=0"] * 2, steps, step=step))
    assert (found["kind"], found["ranks"]) == ("binding", [0, 1])
    assert found["gain"] == pytest.approx(steps * step, rel=0.2)
    assert "2 busy threads share one core" in found["text"]


@pytest.mark.alone
@needs_two_cores
def test_rank_that_another_program_starves_is_not_blamed(launcher):
    second = sorted(os.sched_getaffinity(0))[1]
    spin = f"import os\nos.sched_setaffinity(0, {{{second}}})\nwhile True: pass"
    with subprocess.Popen([sys.executable, "-c", spin]) as rival:
        try:
            summary = finish(launcher, ["busy core=0", "busy core=1"], 30)
        finally:
            rival.kill()
    (found,) = causes_in(summary)
    assert (found["kind"], found["ranks"]) == ("binding", [1])
    assert "rank 1 gets far less CPU" in found["text"]
    assert found["gain"] == pytest.approx(summary["run_time"] - 30 * STEP, rel=0.25)


def test_filling_a_large_ring_is_no_leak(launcher):
    summary = finish(launcher, ["busy"], 30000, ["--mode", "at_finalize"], step=1e-5,
                     interval=0.05, capacity=1 << 22)
    assert "memory" not in [finding["kind"] for finding in summary["findings"]]
    assert int(launcher.run_dir().trace(0).comments["ring_memory"]) > 2e7


@pytest.mark.alone
@pytest.mark.parametrize("mode", ["live", "flight"])
def test_hang_tells_of_the_leak_of_a_killed_rank(launcher, mode):
    start(launcher, ["", f"leak={LEAK} die={STEPS}", ""], 2 * STEPS, ["--mode", mode],
          interval=INTERVAL).wait()
    diagnosis = hang(launcher.cwd / "pak_trace")
    (found,) = causes_in(summary_of(launcher.cwd / "pak_trace"))
    assert diagnosis.outcome == ("crashed", [1])
    rate = found["evidence"]["bytes_per_second"]
    assert f"memory of rank 1 had kept growing by {rate / 1e6:.3g} MB a second" in diagnosis.reason
