"""Coupled models under `pak run`, where a coupler's event encloses an MPI call."""

from .runs import killed
from .script import PreloadedModel, date


def test_deadlock_shows_both_the_field_and_the_call(launcher):
    model = PreloadedModel(atmo=1, ocean=1)
    atmo, ocean = model.components
    ocean.put("sst", atmo, hour=0)
    atmo.get("sst", ocean, hour=0)
    atmo.get("sst", ocean, hour=1, hangs=True)
    ocean.get("flux", atmo, hour=0, hangs=True)
    diagnosis = killed(launcher, model).diagnose()
    assert diagnosis.outcome == ("deadlock", [0, 1])
    assert f"GET `sst` for {date(1)}; ocean rank 1 last put it for {date(0)}" in diagnosis.reason
    assert "The GET waits in MPI_Iprobe at receive_from" in diagnosis.reason


def test_the_call_tells_which_of_the_producers_is_awaited(launcher):
    model = PreloadedModel(atmo=1, ocean=2)
    atmo, ocean = model.components
    ocean.put("sst", atmo, hour=0)
    atmo.get("sst", ocean, hour=0)
    atmo.get("sst", ocean[1], hour=1, hangs=True)
    ocean.compute()
    assert killed(launcher, model).diagnose().outcome == ("blocked", [2])
