"""Runs the scripts of scripted.c on the file system of faulty_disk.c."""

import os
import signal
import subprocess
import time
from collections import namedtuple

import pytest

from harness import SOURCE_DIR, TIMEOUT, Launcher, scenario, succeeds, tracing, wait_until

Call = namedtuple("Call", "result seconds")


def build(directory):
    """The path of the compiled file system."""
    if not succeeds("pkg-config", "--exists", "fuse3"):
        pytest.skip("libfuse 3 is missing (Debian: libfuse3-dev fuse3)")
    libraries = subprocess.check_output(["pkg-config", "--libs", "fuse3"], text=True).split()
    subprocess.run(["cc", "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64", "-o", directory / "server",
                    SOURCE_DIR / "tests/mpi/faulty_disk.c", *libraries],
                   check=True, timeout=TIMEOUT)
    return directory / "server"


class FaultyDisk:
    """A mount, and one job that writes to it. The test reads the store, which never stalls."""

    def __init__(self, server, cwd):
        self.launcher = Launcher(cwd)
        self.job = None
        self._mount = cwd / "disk"
        self._mount.mkdir()
        (cwd / "store").mkdir()
        with open(cwd / "server.log", "wb") as log:
            self._server = subprocess.Popen([server, "store", self._mount], cwd=cwd, stderr=log)
        wait_until(lambda: self._server.poll() is not None or os.path.ismount(self._mount))
        if self._server.returncode is not None:
            pytest.skip(f"FUSE cannot be mounted here: {(cwd / 'server.log').read_text()}")

    def start(self, mode, script, ranks=None, divisor=1, **values):
        """`script` has commas between its calls. `divisor` shortens the library's time limits."""
        calls = [call.strip() for call in script.split(",")]
        self.job = self.launcher.start(
            scenario("scripted", "on_ranks" if ranks else "alone", *calls), ranks,
            {**tracing(mode, **{"dir": "disk", "interval": 0.1, **values}),
             "PAK_TEST_TIME_LIMIT_DIVISOR": str(divisor)})
        return self

    def finish(self, status=0):
        assert self.job.wait().returncode == status, self.job
        assert self.hits, f"the rule was never applied: {self.job}"
        return self

    @property
    def hits(self):
        path = self.launcher.cwd / "hits"
        return path.read_text().splitlines() if path.exists() else []

    @property
    def run(self):
        return self.launcher.run_dir("store/latest")

    def _calls_in_order(self, rank):
        lines = (line.split("|") for line in self.job.stdout.splitlines() if line[:1] == "|")
        return [(call, Call(int(result), float(seconds)))
                for _, its_rank, call, result, seconds in lines if int(its_rank) == rank]

    def calls(self, rank=0):
        """{call: its result and duration}; of a call that is repeated, the last."""
        return dict(self._calls_in_order(rank))

    def delay(self, rank=0):
        """For how long the library has held up the model while a rule was in force."""
        seconds, is_in_force = 0, False
        for name, call in self._calls_in_order(rank):
            verb = name.split()[0]
            if verb in ("rule", "heal"):
                is_in_force = verb == "rule"
            elif is_in_force and verb not in ("sleep", "until", "await"):
                seconds += call.seconds
        return seconds

    def stay_stalled(self, seconds):
        """Returns once the last call that met the rule is that old."""
        hits = self.launcher.cwd / "hits"
        wait_until(lambda: hits.exists() and time.time() - hits.stat().st_mtime > seconds,
                   f"a stall of {seconds} s")

    def heal(self):
        (self.launcher.cwd / "rule").unlink(missing_ok=True)

    def close(self):
        self.heal()
        try:
            self.launcher.close()
        finally:
            self._server.send_signal(signal.SIGTERM)
            try:
                self._server.wait(5)
            except subprocess.TimeoutExpired:
                self._server.kill()
                self._server.wait()
