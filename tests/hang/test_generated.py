"""A generated run stands in for a real one: the tool says the same of both."""

import re

import pytest

from . import models
from .generated import generated
from .runs import killed
from .script import NONE, Model


def with_every_kind_of_exchange():
    """Declared under another name, to two targets, without data, and with a WAIT."""
    model = Model(atmo=2, ocean=1, ice=1)
    atmo, ocean, ice = model.components
    atmo[0].declare(atmo, "flux", ocean, "heat", put_idx=0)
    atmo[0].declare(atmo, "flux", ice, "flux", put_idx=1)
    atmo.put("flux", ocean, 0, put_idx=0, to_field="heat")
    atmo.put("flux", ice, 0, put_idx=1)
    atmo[0].put("flux", ocean, 1, put_idx=0, to_field="heat")
    atmo[1].put("flux", ocean, 1, put_idx=0, action=NONE)
    atmo.compute()
    for hour in 0, 1:
        ocean.aget_and_wait("heat", atmo, hour, hangs=hour == 1)
        ice.get("flux", atmo, hour, hangs=hour == 1)
    return model


def without_times(diagnosis):
    """The sentences come in the order in which the waits began, which is up to the scheduler.
    Only a real job has native stacks to tell of."""
    sentences = re.sub(r"[\d.]+ m?s\b", "TIME", diagnosis.reason).rstrip(".").split(". ")
    sentences = [each for each in sentences if not re.search(" (asleep|busy) in ", each)]
    return diagnosis.outcome, diagnosis.stacks, diagnosis.absent, sorted(sentences)


@pytest.mark.parametrize("make, stride, verdict", [
    (models.deadlocked, 1, "deadlock"), (models.lagging, 1, "blocked"),
    (models.lagging, 2, "stalled"), (with_every_kind_of_exchange, 1, "blocked")])
def test_same_diagnosis_as_of_the_real_job(launcher, make, stride, verdict):
    real = killed(launcher, make(), stride=stride).diagnose()
    assert real.verdict == verdict
    assert without_times(generated(launcher.cwd, make(), stride).diagnose()) == without_times(real)
