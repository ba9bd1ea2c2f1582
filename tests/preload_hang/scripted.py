"""Jobs of random_mpi/player.c whose steps a test writes out, one text for each rank."""

from harness import settings
from hang.runs import INTERVAL
from random_mpi.programs import apps

from .jobs import Job

LONGER_THAN_FLOOR = 1.1  # a wait counts as stuck from 1 s on, at the earliest


class ScriptedJob(Job):
    """Diagnosed without --after. Its launcher gives the ranks time to record SIGTERM."""

    def __init__(self, launcher, *scripts, **options):
        self.dir = launcher.cwd / "pak_trace"
        self.job = launcher.start(apps(scripts),
                                  env=settings(**{"interval": INTERVAL, **options}))

    def stand_in(self, calls):
        """As hang_in, for a word of `calls` for each rank. "*" is a rank not to wait for."""
        for rank, call in enumerate(calls.split()):
            if call != "*":
                self.rest_in(rank, call, LONGER_THAN_FLOOR)
        return self

    def fail(self):
        self.job.wait()
        return self

    def diagnose(self, after=None):
        return super().diagnose(after)
