"""Runs programs under `pak run`, and reduces their traces to what the tests compare."""

import functools
import re
import subprocess
import sys
from collections import Counter, namedtuple

import pytest

import harness
from pak_tool import PAK

LIBRARY = harness.BUILD_DIR / "src" / ".libs" / "libpak_mpi.so"
SOURCES = harness.SOURCE_DIR / "tests" / "preload"
LIFE_CYCLE = ("MPI_Init", "MPI_Init_thread", "MPI_Finalize")

Call = namedtuple("Call", "name role peer tag bytes", defaults=(None, None, None, None))


def program(name):
    return harness.BUILD_DIR / "tests" / "preload" / name


def pak_run(*command, options=()):
    return [PAK, "run", *options, *command]


def traced(name, *words, options=()):
    """The command for a scenario (see program.h) under `pak run`."""
    return pak_run(program(name), *words, options=options)


def run_quietly(launcher, command, ranks=2, **keywords):
    """Runs a correct program. Gives the job and its traces, checked for what always holds."""
    job = launcher.run(command, ranks=ranks, **keywords)
    assert job.messages == []
    run = launcher.run_dir()
    assert run.files("open_*") == []
    traces = run.traces()
    assert sorted(traces) == list(range(ranks))
    for trace in traces.values():
        assert (trace.comments["state"], trace.comments["dropped"]) == ("finished", "0")
    return job, traces


def in_order(trace):
    """The rows as they started."""
    return sorted(trace.rows, key=lambda row: (row.thread, row.id))


def calls(trace, without=()):
    """A Call for each row between MPI_Init and MPI_Finalize."""
    return [Call(row.name, row.role, row.peer, row.tag, row.bytes) for row in in_order(trace)
            if row.name not in (*LIFE_CYCLE, *without)]


def named(trace, name):
    return [row for row in in_order(trace) if row.name == name]


def message(name, role, peer, tag):
    """The programs' messages have as many ints as their tag says."""
    return Call(name, role, peer, tag, 4 * tag)


def assert_totals_match_rows(trace):
    """For a trace without loops of polls."""
    assert trace.mpi_totals() == Counter(row.name for row in trace.rows if row.type == "MPI")


def assert_every_send_is_received(traces):
    sent, received = Counter(), Counter()
    for rank, trace in traces.items():
        for row in trace.rows:
            if row.role in ("send", "isend"):
                sent[rank, row.peer, row.comm, row.tag, row.bytes] += 1
            elif row.role in ("recv", "irecv"):
                received[row.peer, rank, row.comm, row.tag, row.bytes] += 1
    assert sent and sent == received


def traffic(trace):
    """{peer: (sent, sent bytes, received, received bytes)} from the totals."""
    parts = ("sent", "sent_bytes", "received", "received_bytes")
    totals = {}
    for entry in trace.entries("peer").values():
        totals.setdefault(int(entry["rank"]), Counter()).update(
            {part: int(entry[part]) for part in parts})
    return {peer: tuple(total[part] for part in parts) for peer, total in totals.items()}


def wait_for_open_file(launcher, rank, condition):
    """The rank's open file, once it meets the condition."""
    seen = []

    def met():
        if list(launcher.cwd.glob(f"pak_trace/latest/open_*_{rank:06d}.csv")):
            seen[:] = [launcher.run_dir().running_open_file(rank)]
        return seen and condition(seen[0])
    try:
        harness.wait_until(met, "the open file", timeout=20)
    except AssertionError as error:
        raise AssertionError(f"{error}: {[file.data[:3000] for file in seen]}") from None
    return seen[0]


def build(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result


@functools.cache
def mpi_macros():
    header = subprocess.run([*harness.MPICC, "-E", "-dM", "-x", "c", "-"], text=True, check=True,
                            input="#include <mpi.h>\n", capture_output=True).stdout
    return dict(re.findall(r"#define (\w+) (.*)", header))


def require_mpi4py(launcher, python=sys.executable):
    """It has to be built for the MPI that pak is."""
    probe = subprocess.run([PAK, "run", "--dir", launcher.cwd / "probe", python, "-c",
                            "from mpi4py import MPI"], capture_output=True, timeout=harness.TIMEOUT)
    if b"No module named" in probe.stderr:
        pytest.skip("needs mpi4py")
    if b"untraced" in probe.stderr:
        pytest.skip("this MPI has no mpi4py")


def is_open_mpi():
    return "OPEN_MPI" in mpi_macros()


def has_mpi_4_calls():
    """Open MPI 5 has most of them, though it says version 3."""
    macros = mpi_macros()
    return int(macros["MPI_VERSION"]) >= 4 or int(macros.get("OMPI_MAJOR_VERSION", 0)) >= 5
