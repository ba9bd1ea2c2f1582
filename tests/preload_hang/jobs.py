"""Starts a plain MPI program under `pak run`, and waits until its files show a given state."""

import signal

from hang.runs import INTERVAL, Run
from harness import BUILD_DIR, App, settings, wait_until
from pak_tool import PAK
from tracefiles import OpenFile

AFTER = 0.1  # for --after
STILL = 0.12  # so long a hang has lasted, at least, when a test looks at it
REQUEST_ROLES = ("isend", "irecv", "icollective")
COMPUTING, BUSY = "-", "*"


def program(name):
    return BUILD_DIR / "tests" / "preload_hang" / name


def traced(name, *words, ranks=2, options=()):
    return App([PAK, "run", *options, program(name), *words], ranks)


def open_calls(file):
    """Such as "Recv", "Recv+Recv" for two threads, or COMPUTING."""
    return "+".join(row.name.removeprefix("MPI_") for row in file.rows
                    if row.type == "MPI" and row.role not in REQUEST_ROLES) or COMPUTING


def seconds(file, key):
    return float(file.comments[key] or 0)


class Job(Run):
    def __init__(self, launcher, *apps):
        self.dir = launcher.cwd / "pak_trace"
        self.job = launcher.start(list(apps), env={
            **settings(interval=INTERVAL), "OMPI_MCA_odls_base_sigkill_timeout": "0"})

    def wait_for(self, rank, condition):
        """Returns once the rank's open file meets the condition."""
        seen = []

        def met():
            assert self.job.returncode is None, self.job
            for path in self.files(f"open_*_{rank:06d}.csv"):
                try:
                    seen[:] = [OpenFile(path)]
                except (AssertionError, UnicodeDecodeError, FileNotFoundError):  # we raced it
                    return False
            return seen and condition(seen[0])
        try:
            wait_until(met, f"rank {rank}", timeout=20)
        except AssertionError as error:
            raise AssertionError(f"{error}: {[file.data[:3000] for file in seen]}") from None

    def hang_in(self, calls, still=STILL):
        """Returns once each rank has been in its word of `calls` for a while."""
        self.job.wait_for_output("computing", count=calls.split().count(COMPUTING))
        for rank, call in enumerate(calls.split()):
            if call != BUSY:
                self.rest_in(rank, call, still)
        return self

    def rest_in(self, rank, call, still):
        def has_rested(file):
            totals_age = seconds(file, "updated") - seconds(file, "totals_updated")
            return open_calls(file) == call and seconds(file, "unchanged_for") > still + totals_age
        self.wait_for(rank, has_rested)

    def kill(self, ending):
        """Ends the launcher too, as Open MPI's may hang if ranks die in MPI_Finalize."""
        with self.launcher_stopped():
            self.job.signal_ranks(ending)
            wait_until(lambda: not self.job.rank_pids(), "the ranks to die")
        self.job.kill()
        return self

    def diagnose(self, after=AFTER):
        return super().diagnose(after)

    def text(self, after=AFTER):
        return super().text(after)


def killed(launcher, name, scenario, calls):
    """The Job of a scenario that hung in `calls` and was then killed."""
    job = Job(launcher, traced(name, scenario, ranks=len(calls.split())))
    return job.hang_in(calls).kill(signal.SIGKILL)
