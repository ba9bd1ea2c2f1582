"""The tool on thousands of ranks, with little memory and few descriptors.

Each test has "memory" in its name, which keeps it from the sanitizers and their huge mappings."""

import shutil

import pytest

from harness import TIMEOUT
from large_run import CASES, LargeRun, Limits

TIGHT = Limits(descriptors=16, megabytes=96)


def cases(*names):
    return pytest.mark.parametrize("case", [case for case in CASES if not names
                                            or case.name in names], ids=lambda case: case.name)


def generated(tmp_path_factory, *arguments, **options):
    directory = tmp_path_factory.mktemp("large")
    run = LargeRun(directory, *arguments, **options)
    run.generate()
    yield run
    shutil.rmtree(directory)


@pytest.fixture(scope="module", params=["finished", "hung"])
def run(request, tmp_path_factory):
    yield from generated(tmp_path_factory, 2000, request.param == "hung", steps=1, timers=3)


@pytest.fixture(scope="module")
def many_timers(tmp_path_factory):
    yield from generated(tmp_path_factory, 1004, True, steps=1, timers=400)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    yield from generated(tmp_path_factory, 1004, True, steps=1, timers=1)


@cases()
def test_each_command_in_little_memory(run, case):
    run.check(case, run.execute(case, TIGHT, TIMEOUT))


@cases("hang", "summary-json", "diff-json")
def test_memory_does_not_hold_every_ranks_timers(many_timers, case):
    """They would take 25 MB, beyond the 16 to 24 that the commands need."""
    many_timers.check(case, many_timers.execute(case, Limits(16, 32), TIMEOUT))


@pytest.mark.slow
@cases("report")
def test_the_culprit_has_a_lane_where_memory_allows_only_every_other_rank(tmp_path, case):
    run = LargeRun(tmp_path, 4104, True, steps=1, timers=0)
    assert run.straggler % 2 == 1
    run.generate()
    run.check(case, run.execute(case, TIGHT, TIMEOUT))


def climb(run, case, each_limits):
    """Until the command succeeds, it must name the limit. Returns how often it did."""
    refusals = 0
    for limits, remedy in each_limits:
        outcome = run.execute(case, limits, TIMEOUT)
        if outcome.status == 2:
            assert remedy in outcome.messages.splitlines()[-1], outcome.messages
            assert not run.out.exists()
            refusals += 1
        elif refusals or outcome.status != 127:  # the dynamic loader's, before pak starts
            run.check(case, outcome)
            return refusals
    pytest.fail("it never succeeded")


@cases("hang-json", "summary-pairs", "diff-json", "report")
def test_a_lack_of_memory_is_an_error(small, case):
    assert climb(small, case, ((Limits(16, 3 * 1.12**i), "ulimit -v") for i in range(30))) > 0


@cases("hang-json", "summary-json", "steps", "diff-json", "report")
def test_a_lack_of_descriptors_is_an_error_as_that_of_memory_is(small, case):
    assert climb(small, case, ((Limits(count, 96), "ulimit -n") for count in range(4, 16))) > 0
