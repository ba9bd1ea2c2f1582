"""`pak export` on real runs: what is read back is what the traces hold."""

import re
import signal
from collections import Counter

import pytest

import harness
from exports import Otf2, Perfetto, nanoseconds
from pak_tool import PAK, hang

DEMO = harness.BUILD_DIR / "tools" / "demo" / "pak-demo"
BARE_TYPES = ("REGION", "MPI", "STEP")


def rows_of(launcher):
    return [(rank, row) for rank, trace in launcher.run_dir().traces().items()
            for row in trace.rows]


def export_both(launcher, **options):
    path = (launcher.cwd / "pak_trace" / "latest").resolve()
    return Perfetto(path), Otf2(path, **options)


def assert_same_events(rows, *slice_lists):
    def title(row):
        return row.name if row.type in BARE_TYPES else f"{row.type} {row.name}"

    expected = sorted((rank, title(row), nanoseconds(row.duration)) for rank, row in rows
                      if row.type != "MESSAGE")
    for slices in slice_lists:
        found = sorted((each.rank, each.name, each.end - each.start) for each in slices)
        assert [each[:2] for each in found] == [each[:2] for each in expected]
        # Taking out a clock's drift may stretch them a little.
        assert [each[2] for each in found] == pytest.approx([each[2] for each in expected],
                                                            rel=1e-3, abs=2)


def assert_same_messages(rows, timeline, archive):
    """Each side's own account, in world ranks."""
    received = Counter((row.peer, rank, row.tag, row.bytes) for rank, row in rows
                       if getattr(row, "role", None) in ("recv", "irecv"))
    assert received == Counter((each.sender, each.receiver, each.tag, each.size)
                               for each in archive.transfers)
    assert received == Counter((start.rank, end.rank, start.args["tag"], end.args["bytes"])
                               for start, end in timeline.between("message"))


def assert_fields_share_dates(timeline):
    arrows = timeline.between("field")
    assert {(start.name, end.name) for start, end in arrows} == {
        ("PUT sea_surface_temperature", "GET sea_surface_temperature"),
        ("PUT heat_flux", "WAIT heat_flux")}
    assert all(start.args["datetime"] == end.args["datetime"] for start, end in arrows)
    return arrows


@pytest.mark.parametrize("prefix", [[], [PAK, "run"]], ids=["plain", "preloaded"])
def test_demo(launcher, prefix):
    launcher.run([*prefix, DEMO, "--steps", 6], ranks=4, env=harness.tracing("live"))
    rows = rows_of(launcher)
    timeline, archive = export_both(launcher)
    assert timeline.messages == archive.messages == ""
    assert_same_events(rows, timeline.calls + timeline.marks, archive.calls)
    assert len(assert_fields_share_dates(timeline)) == 4 * 3
    assert_same_messages(rows, timeline, archive)
    if prefix:
        assert [0, 1] in archive.comms.values() and [2, 3] in archive.comms.values()
        assert sum(row.role == "collective" for _, row in rows) == sum(
            len(calls) for ranks in archive.collectives.values() for calls in ranks.values())


def test_demo_with_a_small_ring(launcher):
    launcher.run([PAK, "run", DEMO, "--steps", 20, "--atmosphere-work", 2, "--ocean-work", 1],
                 ranks=2, env=harness.tracing("at_finalize", capacity=200))
    timeline, archive = export_both(launcher)
    assert "the run dropped" in timeline.messages
    assert 0 < len(assert_fields_share_dates(timeline)) < 20
    assert len(archive.transfers) == len(timeline.between("message")) > 0


@pytest.mark.parametrize("prefix", [[], [PAK, "run"]], ids=["plain", "preloaded"])
def test_hung_demo(launcher, prefix):
    job = launcher.start([*prefix, DEMO, "--steps", 8, "--deadlock"], ranks=2,
                         env=harness.tracing("instant", interval=0.1))
    harness.wait_until(lambda: len(list(launcher.cwd.glob("pak_trace/latest/open_[ao]*"))) == 2)
    harness.wait_until(lambda: hang(launcher.cwd / "pak_trace", after=0.3).verdict == "deadlock")
    job.signal_ranks(signal.SIGKILL)
    job.wait()
    timeline, archive = export_both(launcher)
    for calls, remark in ((timeline.calls, " (unfinished)"), (archive.calls, "")):
        unfinished = {(each.rank, each.name) for each in calls if each.args.get("unfinished")}
        assert unfinished >= {(0, "GET sea_surface_temperature" + remark),
                              (1, "GET heat_flux" + remark), (1, "time_step" + remark)}
    assert len(assert_fields_share_dates(timeline)) == 4
    assert_same_messages(rows_of(launcher), timeline, archive)


def run_scenario(launcher, program, scenario, ranks):
    launcher.run([PAK, "run", harness.BUILD_DIR / "tests" / "preload" / program,
                  *scenario.split()], ranks=ranks)
    return rows_of(launcher)


@pytest.mark.parametrize("program, scenario, ranks", [
    ("messages", "persistent_sends", 2), ("messages", "exchanges", 2),
    ("requests", "completion MPI_Testany", 2), ("collectives", "all", 2)])
def test_mpi_calls(launcher, program, scenario, ranks):
    rows = run_scenario(launcher, program, scenario, ranks)
    timeline, archive = export_both(launcher)
    assert_same_events(rows, timeline.calls, archive.calls)
    assert_same_messages(rows, timeline, archive)
    assert archive.inside and all(call and call.startswith("MPI_") for _, call in archive.inside)
    assert sum(row.role in ("collective", "icollective") for _, row in rows) == sum(
        len(calls) for ranks in archive.collectives.values() for calls in ranks.values())


def test_intercommunicators(launcher):
    rows = run_scenario(launcher, "communicators", "intercommunicators", 4)
    _, archive = export_both(launcher, read=False)
    assert "\nINTER_COMM " in archive.text and '"all ranks"' not in archive.text
    sends = [line for line in archive.text.split("\n")
             if line.startswith(("MPI_SEND ", "MPI_ISEND "))]
    # A rank has one location here, so their numbers are the world ranks.
    assert sends and sorted((int(line.split()[1]), int(line.split("<")[1].split(">")[0]))
                            for line in sends) == sorted(
        (rank, row.peer) for rank, row in rows if row.role in ("send", "isend"))
    # The first reduction is of one byte, between one rank and three.
    reductions = re.findall(r"^MPI_COLLECTIVE_END +(\d+) .*ALLREDUCE.*Sent: (\d+)", archive.text,
                            re.M)
    assert dict(reversed(reductions)) == {"0": "3", "1": "1", "2": "1", "3": "1"}
