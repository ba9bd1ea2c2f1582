"""Models that several files of tests use. The atmosphere puts `flux` and the ocean `sst`."""

from .script import FOREVER, Model

STEPS = 2  # healthy ones, at the hours 0 and 1


def exchange(atmo, ocean, hour):
    atmo.put("flux", ocean, hour)
    ocean.get("flux", atmo, hour)
    ocean.put("sst", atmo, hour)
    atmo.get("sst", ocean, hour)


def coupled(atmo=2, ocean=2, steps=STEPS, **others):
    """Healthy so far, and finishes if nothing is added."""
    model = Model(atmo=atmo, ocean=ocean, **others)
    for component in model.components:
        component.enter("time_loop")
    for hour in range(steps):
        exchange(*model.components[:2], hour)
    return model


def finishing(**sizes):
    return finish(coupled(**sizes))


def finish(model):
    for component in model.components:
        component.do("stop")
    return model


def deadlocked(steps=STEPS, **sizes):
    """Both get before they put."""
    model = coupled(steps=steps, **sizes)
    atmo, ocean = model.components[:2]
    atmo.get("sst", ocean, steps, hangs=True)
    ocean.get("flux", atmo, steps, hangs=True)
    return model


def blocked(**sizes):
    """The atmosphere computes until it is resumed; then the model finishes."""
    model = coupled(**sizes)
    atmo, ocean = model.components
    atmo.compute()
    atmo.put("flux", ocean, STEPS)
    ocean.get("flux", atmo, STEPS, hangs=True)
    return finish(model)


def lagging(steps=STEPS):
    """Rank 1 of the atmosphere's three never puts. Without it the waits look like a cycle."""
    model = coupled(atmo=3, steps=steps)
    atmo, ocean = model.components
    atmo[1].compute()
    atmo[0, 2].put("flux", ocean, steps)
    atmo[0, 2].get("sst", ocean, steps, hangs=True)
    ocean.get("flux", atmo, steps, hangs=True)
    return model


def stalled():
    """All stand still, and nobody waits for a field."""
    model = coupled()
    for component in model.components:
        component.compute()
    return model


def healthy():
    """Steps on until it is killed."""
    model = coupled()
    atmo, ocean = model.components
    for component in model.components:
        component.arrive()
        component.do("loop")
    atmo.work(10)
    exchange(atmo, ocean, STEPS)
    for component in model.components:
        component.do("times", FOREVER)
    return model
