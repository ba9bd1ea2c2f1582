"""Generated runs of ranks that work and wait for each other, with their histories.

    model = Simulation(tmp_path, {"ocean": 4})
    for step in model.steps(100):
        model.work("physics", lambda rank: 2 if rank == 1 else 1)
        model.meet("solver")
    model.causes()
"""

import contextlib
from collections import defaultdict

from synthetic import Run

from .planted import causes_in, summary_of

BASE_MEMORY = 200_000_000


class Simulation:
    """Each rank has a core of its own. A checkpoint and a bin follow a step
    once `interval` seconds have passed."""

    def __init__(self, directory, components, per_host=1000, interval=10.0, **options):
        self.run = Run(directory / "run", components, **{"preloaded": True, **options})
        self.ranks, self.interval = self.run.ranks, interval
        self.counts_steps = False
        self.memory = lambda rank, time: BASE_MEMORY
        self.queued = lambda rank: 0.0  # the share of its work
        self._sites, self._worked = {}, defaultdict(float)
        self._measured = defaultdict(lambda: (0.0, 0.0, 0.0))
        for rank in self.ranks:
            rank.header["host"] = f"node{rank.rank // per_host}"
            rank.records["cores"] = dict(busy_threads=1, idle_percent=0, allowed=rank.rank)
            rank.totals.update(history=[], checkpoint=[])

    def steps(self, count):
        for step in range(count):
            yield step
            for rank in self.ranks:
                if self.counts_steps:
                    rank.step()
                if rank.now >= self._measured[rank][0] + self.interval:
                    self.measure(rank)

    @contextlib.contextmanager
    def region(self, name, ranks=None):
        with contextlib.ExitStack() as stack:
            for rank in (ranks or self.ranks) if name else ():
                stack.enter_context(rank.timer(name))
            yield

    def work(self, region, seconds, ranks=None):
        """`seconds` is a number, or a function of the world rank."""
        with self.region(region, ranks):
            for rank in ranks or self.ranks:
                own = seconds(rank.rank) if callable(seconds) else seconds
                rank.compute(own)
                self._worked[rank] += own

    def meet(self, region=None, ranks=None, site=None, latency=0.0):
        """An MPI_Allreduce, by default at a site of that region's own."""
        address = self._sites.setdefault(site or region, hex(0x1000 + 16 * len(self._sites)))
        end = max(rank.now for rank in ranks or self.ranks) + latency
        with self.region(region, ranks):
            for rank in ranks or self.ranks:
                rank.mpi("MPI_Allreduce", end - rank.now, site=address)

    def exchange(self, region=None):
        """The components swap fields once all ranks are there."""
        end = max(rank.now for rank in self.ranks)
        with self.region(region):
            for rank in self.ranks:
                rank.put(f"from {rank.component}")
                other = next(each for each in self.ranks if each.component != rank.component)
                rank.get(f"from {other.component}", end - rank.now)

    def measure(self, rank):
        def leading(entries, seconds, room, *also):
            largest = sorted(range(len(entries)), key=lambda number: -seconds(entries[number]))
            return "+".join(f"{n}/{entries[n]['calls']}/{round(1e3 * seconds(entries[n]))}"
                            for n in dict.fromkeys([*largest[:room], *also]))

        _, mpi_before, work_before = self._measured[rank]
        sites, timers = rank._site_totals(), rank._timer_totals()
        longest = sorted(range(len(timers)), key=lambda n: timers[n]["inclusive"])[-1:]
        mpi, work = float(sum(site["seconds"] for site in sites)), self._worked[rank]
        self._measured[rank] = rank.now, mpi, work
        queued = self.queued(rank.rank) * (work - work_before)
        rank.totals["history"].append(dict(
            end=float(rank.now), mpi=mpi - mpi_before, cpu=work - work_before - queued,
            queued=queued, memory=int(self.memory(rank.rank, rank.now))))
        rank.totals["checkpoint"].append(dict(
            time=float(rank.now), steps=len(rank.steps), waited=rank.now - work,
            timers=leading(timers, lambda timer: max(timer["exclusive"] - timer.get("mpi", 0), 0),
                           4, *longest),
            before=leading(sites, lambda site: site["before"], 3),
            sites=leading(sites, lambda site: site["seconds"], 2)))

    def summary(self):
        for rank in self.ranks:
            self.measure(rank)
        return summary_of(self.run.write())

    def causes(self):
        """Each finding has the keys of its evidence too."""
        return [{**finding, **finding["evidence"]} for finding in causes_in(self.summary())]


def assert_one(model, **expected):
    """Numbers may be off by 2 %. Returns the finding."""
    (found,) = model.causes()
    for key, value in expected.items():
        if isinstance(value, (int, float)):
            assert abs(found[key] - value) <= 0.02 * value, (key, found)
        else:
            assert found[key] == value, (key, found)
    return found
