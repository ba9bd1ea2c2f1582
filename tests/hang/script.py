"""Writes what each rank of a coupled model does, as arguments for actor.c.

    model = Model(atmo=2, ocean=2)
    atmo, ocean = model.components
    atmo.put("flux", ocean, hour=0)
    ocean.get("flux", atmo, hour=0)
    ocean.get("flux", atmo, hour=1, hangs=True)
    atmo.compute()

A call adds to the scripts of all ranks of a component; `atmo[1]` or `atmo[0, 2]` picks some.
"""

import contextlib

from harness import BUILD_DIR, App
from pak_tool import PAK

ACTOR = BUILD_DIR / "tests" / "hang" / "actor"
TYPES = "INIT DEF_COMP SYNC_DEF ENDDEF FINALIZE GET AGET PUT REGION UPDATE WAIT".split()
NONE, REDUCTION, COUPLING, OUT_OF_BOUND = 0, 1, 2, 8
FOREVER = 10**9


def date(hour):
    return f"2000-01-01T{hour:02d}:00:00"


class Ranks:
    """Some ranks of one component."""

    def __init__(self, model, name, ranks):
        self.model, self.name, self.ranks = model, name, list(ranks)

    def __getitem__(self, places):
        places = places if isinstance(places, tuple) else (places,)
        return Ranks(self.model, self.name, [self.ranks[place] for place in places])

    def do(self, *words):
        for rank in self.ranks:
            self.model.scripts[rank] += words

    def enter(self, name, kind="REGION", put_idx=-1, hour=None, action=-1):
        when = "none" if hour is None else date(hour)
        self.do("start", TYPES.index(kind), name, put_idx, when, action)

    @contextlib.contextmanager
    def inside(self, *event, **details):
        self.enter(*event, **details)
        yield
        self.do("stop")

    @contextlib.contextmanager
    def thread(self):
        """What is scripted within runs on a new thread, and must not send or receive."""
        starts = {rank: len(self.model.scripts[rank]) for rank in self.ranks}
        yield
        for rank, start in starts.items():
            script = self.model.scripts[rank]
            script[start:start] = ["thread", len(script) - start]

    def meet(self, kind, *components):
        """A setup call that returns once all ranks of the components have made it."""
        ranks = [rank for component in components for rank in component.ranks]
        with self.inside(kind.lower(), kind):
            for word in "send", "receive":
                for rank in ranks:
                    self.do(word, rank, self.model.tag(kind))

    def blocking_put(self, field, target, hour):
        """Waits for the target to take the field, which it never does."""
        with self.inside(field, "PUT", 0, hour, COUPLING):
            self.arrive()
            self.do("receive", target.ranks[0], self.model.tag(f"{field} taken"))

    def arrive(self):
        """Tells the test that these ranks are where it wants them."""
        self.model.awaited.update(self.ranks)
        self.do("say", "arrived")

    def hold(self):
        """Stands still, until the test resumes the job."""
        self.arrive()
        self.do("await", "resume")

    def compute(self, name="physics"):
        with self.inside(name):
            self.hold()

    def work(self, milliseconds, name="physics"):
        with self.inside(name):
            self.do("work", milliseconds)

    def keep_busy(self, name="substep"):
        """Advances for ever, without an exchange."""
        self.arrive()
        self.do("loop")
        self.work(10, name)
        self.do("times", FOREVER)

    def put(self, field, target, hour, put_idx=0, action=COUPLING, to_field=None):
        """`to_field` is the target's name for the field, if it has another."""
        with self.inside(field, "PUT", put_idx, hour, action):
            for rank in target.ranks if action == COUPLING else ():
                self.do("send", rank, self.model.tag(to_field or field))

    def get(self, field, source, hour, action=COUPLING, hangs=False, kind="GET"):
        with self.inside(field, kind, hour=hour, action=action):
            if hangs:
                self.arrive()
            for rank in source.ranks if action == COUPLING else ():
                self.do("receive", rank, self.model.tag(field))

    def aget_and_wait(self, field, source, hour, hangs=False):
        with self.inside(field, "AGET", hour=hour, action=COUPLING):
            pass
        self.work(0, "overlap")
        self.get(field, source, hour, hangs=hangs, kind="WAIT")

    def declare(self, source, source_field, target, target_field, put_idx=-1):
        self.do("declare", source.name, source_field, put_idx, target.name, target_field)


class Model:
    """Components by name and size, in the order of their world ranks."""

    def __init__(self, **sizes):
        self.components = []
        self.scripts = []
        self.awaited = set()  # ranks that will say "arrived"
        self.has_pak_per_component = False
        self.prologue = []  # before pak_new
        self._tags = {}
        for name, size in sizes.items():
            first = len(self.scripts)
            self.scripts += [[] for _ in range(size)]
            self.components.append(Ranks(self, name, range(first, first + size)))
            for place in range(size):
                self.components[-1][place].do("component", name, place, size)

    def tag(self, field):
        return self._tags.setdefault(field, len(self._tags))

    def apps(self):
        return [App([ACTOR, "play", *self.prologue, "new",
                     number if self.has_pak_per_component else 0, *self.scripts[rank]])
                for number, component in enumerate(self.components) for rank in component.ranks]


class PreloadedModel(Model):
    def apps(self):
        return [App([PAK, "run", *app.command]) for app in super().apps()]
