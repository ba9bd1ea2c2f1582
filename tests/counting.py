"""Counts what each rank does in each phase of a scenario of tests/mpi/scale.c.

Messages and heap come from the program's own log (see tests/mpi/watch.h), file operations from
strace, and what MPI's collectives send from Open MPI's monitoring.
"""

import math
import re
import tempfile
from collections import Counter, defaultdict, deque
from pathlib import Path

import harness

WRITES = ("write", "writev", "pwrite64", "pwritev")
READS = ("read", "pread64")
SYNCS = ("fsync", "fdatasync")
# Beside all calls that take a path.
ON_DESCRIPTORS = (*WRITES, *READS, *SYNCS, "close", "ftruncate", "fstat", "getdents64")
CHANGES_DIRECTORY = re.compile(r"(mkdir|rename|unlink|rmdir|symlink|link)\w*\(|open.*O_CREAT")

# Each rank has a strace of its own.
STRACE = ["sh", "-c", 'exec strace -o "calls.${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}" "$@"', "sh",
          "-f", "-y", "-qq", "-s0", "--seccomp-bpf", "--signal=none",
          "--trace=%file," + ",".join(ON_DESCRIPTORS)]

MONITORING = {"OMPI_MCA_pml": "ob1,monitoring", "OMPI_MCA_pml_monitoring_enable": "1",
              "OMPI_MCA_pml_monitoring_enable_output": "3",
              "OMPI_MCA_pml_monitoring_filename": "./wire"}


def why_not_watchable():
    """None if the programs with watch.h can run."""
    return "they replace malloc, as the sanitizer does" if harness.is_sanitized() else None


def why_not_countable():
    if not harness.succeeds("strace", "--seccomp-bpf", "-f", "-e", "trace=none", "true"):
        return "strace is missing or not allowed here"
    return why_not_watchable()


def depth_of(ranks):
    """The levels of a tree over that many ranks."""
    return math.ceil(math.log2(ranks))


def _rounds(calls_by_rank):
    """Replays one phase with logical clocks. A rank sends or receives one message a round, so a
    root that serves all in turn takes P rounds. A collective counts as a tree's depth."""
    size = len(calls_by_rank)
    pending = [deque(calls) for calls in calls_by_rank]
    clocks = [0] * size
    in_flight = defaultdict(deque)
    while any(pending):
        before = sum(map(len, pending))
        for rank, calls in enumerate(pending):
            while calls:
                what, peer = calls[0]
                if what == "send":
                    in_flight[rank, peer].append(clocks[rank])
                elif what == "receive" and in_flight[peer, rank]:
                    clocks[rank] = max(clocks[rank], in_flight[peer, rank].popleft())
                else:
                    break
                clocks[rank] += 1
                calls.popleft()
        if all(calls and calls[0][0] == "collective" for calls in pending):
            clocks = [max(clocks) + depth_of(size)] * size
            for calls in pending:
                calls.popleft()
        assert sum(map(len, pending)) < before, "the logs of the ranks do not match"
    return max(clocks)


def _system_calls(path):
    """strace's lines, with those that another thread's call cut in two made whole."""
    unfinished = {}
    for line in path.read_text(errors="replace").splitlines():
        thread, call = line.split(None, 1)
        if call.endswith("<unfinished ...>"):
            unfinished[thread] = call
        else:
            yield unfinished.pop(thread, "") + call if call.startswith("<...") else call


class Counts:
    """`phases[name][rank]` is a Counter. What precedes the first phase is the phase `start`."""

    def __init__(self, directory, ranks, is_alone):
        self.directory = directory
        self.phases = defaultdict(lambda: [Counter() for _ in range(ranks)])
        self.wire = [Counter() for _ in range(ranks)]
        self._calls = defaultdict(lambda: [[] for _ in range(ranks)])
        for rank in range(ranks):
            self._read_system_calls(rank)
            self._read_monitoring(rank)
            if not is_alone:
                self._read_messages(rank)

    def most(self, phase, key):
        return max(counts[key] for counts in self.phases[phase])

    def of_rank(self, rank, key):
        return sum(ranks[rank][key] for ranks in self.phases.values())

    def total(self, key):
        return sum(counts[key] for ranks in self.phases.values() for counts in ranks)

    def rounds(self, phase):
        return _rounds(self._calls[phase])

    def _read_messages(self, rank):
        phase = "start"
        for line in (self.directory / f"messages.{rank}").read_text().splitlines():
            what, peer, amount = line.split()
            if what.startswith("@"):
                phase = what[1:]
            elif what == "heap":
                self.phases[phase][rank]["heap"] = int(amount)
            else:
                self._calls[phase][rank].append((what, int(peer)))
                kind = "collectives" if what == "collective" else "messages"
                self.phases[phase][rank].update({kind: 1, "bytes": int(amount)})

    def _read_system_calls(self, rank):
        phase = "start"
        for call in _system_calls(self.directory / f"calls.{rank}"):
            if marker := re.search(r'"@(\w+)"', call):
                phase = marker[1]
            if "pak_trace" not in call:
                continue
            counts, name = self.phases[phase][rank], call.partition("(")[0]
            if name in WRITES:
                counts.update(writes=1, written=int(call.rpartition("= ")[2].split()[0]))
            elif name in SYNCS:
                counts["syncs"] += 1
            elif name not in READS:
                counts["changes" if CHANGES_DIRECTORY.match(call) else "lookups"] += 1
                counts["drafts"] += name.startswith("mkdir") and ".draft" in call

    def _read_monitoring(self, rank):
        path = self.directory / f"wire.{rank}.prof"
        text = path.read_text() if path.exists() else ""
        for size, count in re.findall(r"^[EI]\t\d+\t\d+\t(\d+) bytes\t(\d+) msgs", text, re.M):
            self.wire[rank].update(bytes=int(size), messages=int(count))


def count(parent, words, ranks, env, wrapper=(), is_alone=False, mkdir_delay=None,
          timeout=harness.TIMEOUT):
    """Runs a scenario in a new directory. With `is_alone` the ranks' messages are not read.
    A `mkdir_delay` stands in for a busy metadata server."""
    delay = [f"--inject=/^mkdir:delay_enter={mkdir_delay}"] if mkdir_delay else []
    directory = Path(tempfile.mkdtemp(dir=parent))
    launcher = harness.Launcher(directory)
    # On a crowded host mpiexec may see a rank end before it has heard of its MPI_Finalize.
    env = {"OMPI_MCA_orte_allowed_exit_without_sync": "1", **env}
    try:
        job = launcher.run([*STRACE, *delay, *wrapper, *harness.scenario("scale", *words)],
                           ranks, env, timeout=timeout)
        assert not job.messages, job
    finally:
        launcher.close()
    return Counts(directory, ranks or 1, is_alone)
