"""Generated runs for the page."""

import json
import re

from causes.simulation import BASE_MEMORY, Simulation
from synthetic import Run


def coupled(path, steps=2, **options):
    """Steps of 5 s, of which the ocean waits 3."""
    run = Run(path / "run", {"air": 2, "ocean": 2}, **options)
    for step in range(steps):
        date = f"2000-01-01T00:00:{step % 60:02}"
        for rank in run.ranks:
            with rank.timer("step"):
                if rank.component == "air":
                    rank.timed("physics", 1)
                    rank.timed("dynamics", 3.9)
                    rank.put("flux", 0.1, datetime=date)
                else:
                    rank.timed("currents", 2)
                    rank.get("flux", 3, datetime=date)
            rank.step(date)
    return run


def deadlocked(path):
    """After 10 s, all wait for 500 s."""
    run = coupled(path)
    for rank in run.ranks:
        if rank.component == "air":
            rank.declare("ocean", "sst", "air", "sst")
        rank.begin("GET", "sst" if rank.component == "air" else "flux")
        rank.compute(500)
    return run


class LongRun:
    """12 hours of `air` and `sea` in the flight mode, on any even number of ranks. Halfway, one
    rank of air slows down by half, and one of sea leaks 2 GB in all. The others are copies."""

    SECONDS, LEAK = 12 * 3600, 2e9

    def __init__(self, directory, ranks, steps=128, kept_rows=20):
        self.ranks, self.slow, self.leaking = ranks, ranks // 7, ranks - ranks // 9 - 1
        unit = self.SECONDS / steps / 12.5
        model = Simulation(directory, {"air": 2, "sea": 2}, interval=self.SECONDS / 250,
                           mode="flight")
        model.counts_steps = True
        model.memory = lambda rank, time: BASE_MEMORY * (1 + rank // 2) + (
            rank == 3) * self.LEAK * time / self.SECONDS
        for number in model.steps(steps):
            with model.region("step"):
                model.work("physics", lambda rank: unit * (
                    6 if rank > 1 else 14 if rank == 1 and number >= steps / 2 else 9))
                model.meet("solver", model.ranks[:2])
                model.work("output", unit)
                model.exchange()
        for rank in model.ranks:
            model.measure(rank)
            points = rank.totals["checkpoint"]
            rank.totals["checkpoint"] = points[::len(points) // 32 + 1]
            rank.keep = [slice(kept_rows // 4), slice(-kept_rows, None)]
        self.path = model.run.write()
        self._multiply()

    def _multiply(self):
        files = sorted(self.path.glob("trace_*.csv"))
        texts = [re.split(r"(?m)^\d(?=,)", file.read_text()) for file in files]
        for file in [*files, *self.path.glob("timer_stats_sea.csv")]:
            file.unlink()
        half = self.ranks // 2
        for rank in range(self.ranks):
            head, *rows = texts[2 * (rank >= half) + (rank in (self.slow, self.leaking))]
            keys = dict(rank=rank, world_rank=rank, size=self.ranks, world_size=self.ranks,
                        component_rank=rank % half, component_size=half, host=f"node{rank // 128}")
            head = re.sub(r"(?m)^# (\w+)=(.*)", lambda m: f"# {m[1]}={keys.get(m[1], m[2])}", head)
            name = f"trace_{'sea' if rank >= half else 'air'}_{rank:06d}.csv"
            (self.path / name).write_text(str(rank).join([head, *rows]))
        metadata = self.path / "trace_metadata.json"
        metadata.write_text(json.dumps(
            {**json.loads(metadata.read_text()), "size": self.ranks, "world_size": self.ranks}))
