"""A few of the programs that `make soak-verdicts` runs by the thousand."""

import pytest

from .programs import HEALTHY, KILLED, KINDS, POLLING, generate
from .soak import faults_of, judge


@pytest.mark.slow
@pytest.mark.parametrize("seed, kind", enumerate([HEALTHY, POLLING, KILLED, "cycle of waits",
                                                  "wrong tag", "endless loop", "other collective",
                                                  "STOP"], 1))
def test_random_program_gets_its_verdict(launcher, seed, kind):
    result = judge(launcher, generate(seed, kind), write_mode=("live", "flight")[seed % 2])
    assert list(faults_of(result)) == [], result


def test_a_seed_gives_one_program_and_the_seeds_give_every_kind():
    programs = [generate(seed) for seed in range(300)]
    assert programs == [generate(seed) for seed in range(300)]
    assert {program.kind for program in programs} == set(KINDS)
