"""Starts a scripted model, brings it to the point that a test is about, and ends it."""

import contextlib
import os
import re
import signal
import time

import pytest

from harness import MODES, UPDATING_MODES, process, tracing, wait_until
from pak_tool import hang, hang_text
from tracefiles import OpenFile

INTERVAL = 0.02
AFTER = 0.2  # for --after
STILL = 0.25  # so long a hang has lasted, at least, when a test looks at it

each_ending = pytest.mark.parametrize(
    "mode, ending",
    [pytest.param(mode, signal.SIGTERM, id=f"{mode}-SIGTERM") for mode in MODES]
    + [pytest.param(mode, signal.SIGKILL, id=f"{mode}-SIGKILL") for mode in UPDATING_MODES])
each_updating_mode = pytest.mark.parametrize("mode", UPDATING_MODES)


class RunFiles:
    """A YAC_PAK_TRACE_DIR, and what the tool says of its latest run."""

    def __init__(self, directory):
        self.dir = directory

    def files(self, pattern):
        return sorted((self.dir / "latest").resolve().rglob(pattern))

    def diagnose(self, after=AFTER):
        return hang(self.dir, after=after)

    def text(self, after=AFTER):
        return hang_text(self.dir, after=after)


class Run(RunFiles):
    """A launch of a Model. Keywords are YAC_PAK_TRACE_ settings."""

    def __init__(self, launcher, model, mode="live", **settings):
        super().__init__(launcher.cwd / "pak_trace")
        self.model, self.mode = model, mode
        self.job = launcher.start(model.apps(), env={
            **tracing(mode, **{"interval": INTERVAL, **settings}),
            "OMPI_MCA_odls_base_sigkill_timeout": "0"})

    def settle(self, seconds=STILL, ranks=None):
        """Returns once all ranks have arrived, and the files show them there for `seconds`."""
        self.job.wait_for_output("arrived", count=len(self.model.awaited))
        moment = time.time() + seconds
        if self.mode in UPDATING_MODES:
            for path in self.files("open_*.csv"):
                if ranks is not None and int(path.stem[-6:]) not in ranks:
                    continue
                wait_until(lambda: self._is_written_after(path, moment), f"an update of {path}")
        wait_until(lambda: time.time() > moment)
        return self

    @staticmethod
    def _is_written_after(path, moment):
        try:
            file = OpenFile(path)
        except FileNotFoundError:  # the rank has finished
            return True
        except (AssertionError, UnicodeDecodeError):  # we raced a write
            return False
        origin = float(file.header["origin"])
        return all(origin + float(file.comments[key]) > moment
                   for key in ("updated", "totals_updated"))

    @contextlib.contextmanager
    def launcher_stopped(self):
        """Keeps the launcher from killing the other ranks as soon as one is dead."""
        parents = {process(pid).parent for pid in self.job.rank_pids().values()}
        for pid in parents:
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in parents:
                os.kill(pid, signal.SIGCONT)

    def kill(self, ending=signal.SIGTERM):
        """Signals all ranks at once, as a batch system does."""
        with self.launcher_stopped():
            self.job.signal_ranks(ending)
            wait_until(lambda: not self.job.rank_pids(), "the ranks to die")
        self.job.wait()
        return self

    def finish(self):
        assert self.job.wait().returncode == 0, self.job
        return self


def killed(launcher, model, mode="live", ending=signal.SIGTERM, **settings):
    """The Run of a model that hung and was then killed."""
    return Run(launcher, model, mode, **settings).settle().kill(ending)


def says_nobody_put(text, field):
    return field in text and re.search(r"\b(nobody|never|no \w+)\b[^.]*\bputs?\b", text, re.I)
