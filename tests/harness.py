"""Starts real MPI jobs under a time-out, with Open MPI's or MPICH's launcher.

Tests use the `launcher` fixture of conftest.py:

    job = launcher.run(scenario("timers", "nested"), ranks=2, env=tracing("instant"))
    launcher.run_dir().trace(0).rows                  # see tracefiles.py

    job = launcher.start(scenario("lifecycle", "paused_in_get", 10), ranks=2)
    job.wait_for_output("paused", count=2)
    job.signal_ranks(signal.SIGKILL)
    job.wait()
"""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections import namedtuple
from pathlib import Path

import pytest

from tracefiles import RunDir

SOURCE_DIR = Path(os.environ.get("PAK_SOURCE_DIR", Path(__file__).parent.parent)).resolve()
BUILD_DIR = Path(os.environ.get("PAK_BUILD_DIR", ".")).resolve()
MPIEXEC = shlex.split(os.environ.get("MPIEXEC") or "mpiexec")
MPICC = shlex.split(os.environ.get("MPICC") or "mpicc")

MODES = ["at_finalize", "instant", "live", "flight"]
# Those that write every row, whatever the ring's capacity.
STREAMING_MODES = ["instant", "live"]
# Those whose files follow the run, and so outlast SIGKILL.
UPDATING_MODES = [*STREAMING_MODES, "flight"]
TIMEOUT = 60

# Each launcher ignores the other's variables. The user's own values win.
MPI_DEFAULTS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    # One host only: looking for networks, devices and ssh takes most of a short job's time.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_plm_rsh_agent": "false",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "HWLOC_COMPONENTS": "-pci,-linuxio",
    "HWLOC_PLUGINS_PATH": "",
    "HYDRA_LAUNCHER": "fork",
    "UCX_TLS": "self,sm",
    "UCX_LOG_LEVEL": "error",
}

# The suite may itself run inside a batch job, whose id would name the runs.
FOREIGN_PREFIXES = ("YAC_PAK_", "PAK_TEST_TIME_", "SLURM_", "PBS_", "LSB_", "FLUX_")
RANK_VARIABLES = (b"OMPI_COMM_WORLD_RANK", b"PMI_RANK")

# One executable of an MPMD launch; `env` reaches its ranks only.
App = namedtuple("App", "command ranks env", defaults=(1, None))


def program(name):
    """The path of a test program from tests/mpi."""
    return BUILD_DIR / "tests" / "mpi" / name


def scenario(name, *words):
    """The command for a scenario of a test program: see tests/mpi/scenario.h."""
    return [program(name), *words]


def settings(**values):
    """settings(level="fine") is {"YAC_PAK_TRACE_LEVEL": "fine"}."""
    return {f"YAC_PAK_TRACE_{name.upper()}": str(value) for name, value in values.items()}


def tracing(mode=None, **values):
    """The variables that turn tracing on, with further settings."""
    if mode is not None:
        values["write_mode"] = mode
    return {"YAC_PAK_TRACE": "1", **settings(**values)}


def wait_until(condition, what="the condition", timeout=TIMEOUT):
    """Polls until condition() is true, and returns its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s in vain for {what}"
        time.sleep(0.01)
    return value


def succeeds(*command):
    """Whether this machine has, and allows, a command."""
    try:
        return subprocess.run(command, capture_output=True, timeout=TIMEOUT).returncode == 0
    except OSError:
        return False


def require_strace(*options):
    if not succeeds("strace", *options, "true"):
        pytest.skip("strace is missing or not allowed here")


def is_sanitized():
    libraries = subprocess.run(["ldd", program("scale")], capture_output=True).stdout
    return b"libasan" in libraries or b"libtsan" in libraries


def make(*words):
    """Runs make in the build directory."""
    # An enclosing make's job server is not passed on, so its flags must not be either.
    result = subprocess.run(["make", "-C", BUILD_DIR, *words], env={**os.environ, "MAKEFLAGS": ""},
                            capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result


Process = namedtuple("Process", "pid state parent group")


def process(pid):
    with open(f"/proc/{pid}/stat", "rb", buffering=0) as stat:
        state, parent, group, _ = stat.read(1024).rpartition(b")")[2].split(None, 3)
    return Process(pid, state.decode(), int(parent), int(group))


def processes():
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, ValueError):  # it has ended meanwhile
            yield process(int(name))


def _descendants(root):
    """Pids below root, parents first. Launchers give ranks process groups of their own."""
    children = {}
    for each in processes():
        children.setdefault(each.parent, []).append(each.pid)
    found = [root]
    for pid in found:
        found.extend(children.get(pid, []))
    return found[1:]


def _rank_of(pid):
    with contextlib.suppress(OSError):
        for entry in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
            name, _, value = entry.partition(b"=")
            if name in RANK_VARIABLES:
                return int(value)
    return None


def _send(pids, signum):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signum)


class Job:
    """A running or finished launch. Its output can be read at any time."""

    def __init__(self, argv, env, cwd):
        self.argv = [os.fspath(word) if isinstance(word, (bytes, Path)) else str(word)
                     for word in argv]
        # Short, for MPI's sockets, and private, as launchers race to create shared directories.
        self._scratch = Path(tempfile.mkdtemp(prefix="pak"))
        env = {"OMPI_MCA_orte_tmpdir_base": str(self._scratch),
               "OMPI_MCA_btl_vader_backing_directory": str(self._scratch), **env}
        with open(self._scratch / "out", "ab") as out, open(self._scratch / "err", "ab") as err:
            self.process = subprocess.Popen(self.argv, env=env, cwd=cwd, stdin=subprocess.DEVNULL,
                                            stdout=out, stderr=err, start_new_session=True)

    def __repr__(self):
        return (f"{self.argv} -> {self.returncode}\n"
                f"--- stdout\n{self.stdout[-4000:]}\n--- stderr\n{self.stderr[-4000:]}")

    @property
    def returncode(self):
        return self.process.poll()

    @property
    def stdout(self):
        return (self._scratch / "out").read_bytes().decode(errors="surrogateescape")

    @property
    def stderr(self):
        return (self._scratch / "err").read_bytes().decode(errors="surrogateescape")

    @property
    def messages(self):
        """The library's lines on stderr."""
        return [line for line in self.stderr.split("\n") if line.startswith("pak: ")]

    def wait(self, timeout=TIMEOUT):
        try:
            self.process.wait(timeout)
        except subprocess.TimeoutExpired:
            self.kill()
            raise AssertionError(f"still running after {timeout} s: {self}") from None
        return self

    def wait_for_output(self, text, count=1, timeout=TIMEOUT):
        def printed():
            ended = self.returncode is not None
            found = self.stdout.count(text) >= count
            assert found or not ended, f"ended without printing {text!r}: {self}"
            return found
        wait_until(printed, f"{text!r} from {self.argv}", timeout)

    def rank_pids(self):
        """{world rank: pid} of the ranks that are alive."""
        if self.returncode is not None:
            return {}
        pids = {}
        for pid in _descendants(self.process.pid):
            if (rank := _rank_of(pid)) is not None:
                pids.setdefault(rank, pid)
        return pids

    def signal_ranks(self, signum, ranks=None):
        """Signals the given ranks, or all, but not the launcher."""
        pids = self.rank_pids()
        assert pids, f"no rank is alive: {self}"
        _send([pids[rank] for rank in (pids if ranks is None else ranks)], signum)

    def kill(self):
        """SIGKILL for the ranks and the launcher."""
        if self.returncode is None:
            _send([*reversed(_descendants(self.process.pid)), self.process.pid], signal.SIGKILL)
            self.process.wait()

    def close(self):
        self.kill()
        shutil.rmtree(self._scratch, ignore_errors=True)


class Launcher:
    """Starts jobs in one working directory, and ends those that a test leaves running."""

    def __init__(self, cwd):
        self.cwd = Path(cwd)
        self._jobs = []

    def start(self, command, ranks=None, env=None, prefix=()):
        """Starts a job in the background.

        `command` is an argument list, or a list of App for an MPMD launch. Without `ranks` an
        argument list runs with no launcher. `prefix` is a command that wraps the whole launch.
        """
        if ranks is not None and not isinstance(command[0], App):
            command = [App(command, ranks)]
        if isinstance(command[0], App):
            command = self._mpiexec(command)
            # In a sanitized build, MPI's own leaks cannot be told from ours.
            env = {"LSAN_OPTIONS": "detect_leaks=0", **(env or {})}
        inherited = {name: value for name, value in os.environ.items()
                     if not name.startswith(FOREIGN_PREFIXES)}
        job = Job([*prefix, *command], {**MPI_DEFAULTS, **inherited, **(env or {})}, self.cwd)
        self._jobs.append(job)
        return job

    def run(self, command, ranks=None, env=None, prefix=(), status=0, timeout=TIMEOUT):
        """Runs a job to its end and checks its exit status, unless `status` is None."""
        job = self.start(command, ranks, env, prefix).wait(timeout)
        assert status is None or job.returncode == status, f"expected status {status}: {job}"
        return job

    def resume(self):
        """Releases the ranks that wait in pause_for_test."""
        (self.cwd / "resume").touch()

    def run_dir(self, path="pak_trace/latest"):
        return RunDir(self.cwd / path)

    def close(self):
        for job in self._jobs:
            job.close()

    @staticmethod
    def _mpiexec(apps):
        words = []
        for app in apps:
            assignments = [f"{name}={value}" for name, value in (app.env or {}).items()]
            words += [":", "-n", app.ranks, *(["env", *assignments] if app.env else []),
                      *app.command]
        return MPIEXEC + words[1:]
