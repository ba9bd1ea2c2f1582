"""A file system that fails mid-run ends a rank's output, and says so once."""

import errno
import os
import signal

import pytest

from harness import STREAMING_MODES, wait_until

from . import faulty_disk

ERR_IO = -11
BEGIN = "new, events before 100, flush"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    return faulty_disk.build(tmp_path_factory.mktemp("server"))


@pytest.fixture
def disk(server, tmp_path):
    disk = faulty_disk.FaultyDisk(server, tmp_path)
    yield disk
    disk.close()


def check_told(disk, name, error, *counts):
    cause, *rest = disk.job.messages
    assert name in cause and os.strerror(error) in cause
    assert rest == [f"pak: rank 0: {count}" for count in counts]
    assert disk.run.files("*.tmp") == []


@pytest.mark.parametrize("operation, error", [
    ("write", errno.EIO), ("write", errno.ENOSPC), ("write", errno.EDQUOT),
    ("write", errno.ESTALE), ("truncate", errno.EIO)])
def test_the_trace_fails(disk, mode, operation, error):
    disk.start(mode, f"{BEGIN}, rule {operation} trace_* fail {error}, events during 50, flush, "
               "heal, events after 50, report, delete").finish()
    check_told(disk, "trace_unnamed_000000.csv", error, "100 rows were not written")
    assert (disk.calls()["flush"].result, disk.calls()["report"].result) == (ERR_IO, 0)
    assert disk.run.trace().names == ["before"] * 100
    comments = disk.run.open_file().comments
    assert (comments["write_error"], comments["dropped"]) == (str(error), "100")
    assert disk.run.report().component.failed_writers == 1


def test_the_trace_tells_that_the_open_file_has_failed(disk, mode):
    disk.start(mode, f"{BEGIN}, rule write open_* fail {errno.ESTALE}, flush, events after 50, "
               "delete").finish()
    check_told(disk, "open_unnamed_000000.csv", errno.ESTALE, "50 rows were not written")
    comments = disk.run.trace().comments
    assert [comments[key] for key in ("state", "write_error", "dropped")] == [
        "finished", str(errno.ESTALE), "50"]


def test_a_signal_after_a_failure_still_updates_the_count(disk, mode):
    disk.start(mode, f"{BEGIN}, rule write trace_* fail {errno.EIO}, flush, events after 50, "
               "fault SIGSEGV").finish(-signal.SIGSEGV)
    comments = disk.run.open_file().comments
    assert (comments["signal"], comments["dropped"]) == ("SIGSEGV", "50")


def test_short_reads_and_writes_lose_nothing(disk, mode):
    disk.start(mode, "rule * * short 37, new, events before 20, flush, component atm, steps 1, "
               "events after 20, report, delete").finish()
    assert disk.job.stderr == "" and any(hit.startswith("read") for hit in disk.hits)
    assert disk.run.trace().names == ["before"] * 20 + ["step"] + ["after"] * 20
    assert disk.run.metadata()["complete"] and disk.run.report().component.name == "atm"


@pytest.mark.parametrize("ending, status", [("delete", 0), ("exit 3", 3)])
def test_an_error_that_only_closing_reports(disk, mode, ending, status):
    disk.start(mode, f"new, rule write trace_unnamed* lose {errno.EDQUOT}, events lost 50, "
               f"{ending}", interval=600).finish(status)
    check_told(disk, "trace_unnamed_000000.csv", errno.EDQUOT,
               "the last 50 rows that were written may not have reached the disk")
    assert disk.run.open_file().comments["write_error"] == str(errno.EDQUOT)


@pytest.mark.alone
@pytest.mark.parametrize("mode", STREAMING_MODES)
def test_an_error_that_only_syncing_reports(disk, mode):
    """All 50 events must fall between two syncs."""
    disk.start(mode, f"{BEGIN}, rule sync trace_* slow 0, await, sleep 50, "
               f"rule write trace_* lose {errno.ENOSPC}, events lost 50, pause, "
               "events after 7, flush, delete")
    wait_until(lambda: disk.job.messages, "the next sync to fail")
    disk.launcher.resume()
    disk.finish()
    check_told(disk, "trace_unnamed_000000.csv", errno.ENOSPC, "7 rows were not written",
               "the last 50 rows that were written may not have reached the disk")
    assert disk.calls()["flush"].result == ERR_IO
    assert disk.run.open_file().comments["write_error"] == str(errno.ENOSPC)


def test_a_file_system_without_sync_is_no_failure(disk):
    disk.start("live", f"{BEGIN}, rule sync * fail {errno.EINVAL}, await, events after 50, delete")
    assert (len(disk.finish().run.trace().rows), disk.job.stderr) == (150, "")


@pytest.mark.parametrize("rule", ["create *.tmp fail", "read * fail", "write *.tmp fail",
                                  "write *.tmp lose", "rename trace_atm_* fail"])
def test_a_failed_renaming_keeps_the_rows(disk, rule):
    disk.start("live", f"{BEGIN}, rule {rule} {errno.EIO}, component atm, heal, events after 50, "
               "delete").finish()
    check_told(disk, "trace_unnamed_000000.csv", errno.EIO, "50 rows were not written")
    assert disk.run.trace().names == ["before"] * 100
    assert disk.run.open_file().comments["dropped"] == "50"


@pytest.mark.parametrize("rule", ["create trace_unnamed*", "create open_*", "rename open_*"])
def test_the_files_cannot_be_created(disk, rule):
    disk.start("live", f"rule {rule} fail {errno.EDQUOT}, new, events lost 50, delete").finish()
    check_told(disk, "_unnamed_000000.csv", errno.EDQUOT, "50 rows were not written")


@pytest.mark.parametrize("call", ["delete", "second atm"])
def test_a_file_that_cannot_be_removed(disk, call):
    disk.start("live", f"{BEGIN}, rule unlink open_* fail {errno.EIO}, {call}", stride=2).finish()
    check_told(disk, "cannot remove", errno.EIO)


@pytest.mark.parametrize("name", ["timer_report.json", "trace_metadata.json"])
@pytest.mark.parametrize("rule", ["create {}* fail", "write {}* lose", "rename {} fail"])
def test_a_json_file_keeps_its_old_contents_and_the_trace_goes_on(disk, name, rule):
    disk.start("live", f"{BEGIN}, report, rule {rule.format(name)} {errno.ENOSPC}, "
               "events after 50, report, delete").finish()
    check_told(disk, name, errno.ENOSPC)
    report_fails = name == "timer_report.json"
    assert disk.calls()["report"].result == (ERR_IO if report_fails else 0)
    assert (("after",) in disk.run.report().component.calls) != report_fails
    assert disk.run.metadata()["complete"] == report_fails
    assert len(disk.run.trace().rows) == 150


@pytest.mark.parametrize("rule, files", [
    ("create timer_stats* fail", 0), ("write timer_stats* fail", 0),
    ("write timer_stats* lose", 1)])
def test_the_steps_file_fails_and_the_trace_goes_on(disk, rule, files):
    disk.start("live", f"{BEGIN}, rule {rule} {errno.EDQUOT}, steps 3, delete").finish()
    check_told(disk, "timer_stats_unnamed.csv", errno.EDQUOT)
    assert (len(disk.run.trace().rows), len(disk.run.files("timer_stats*"))) == (103, files)


@pytest.mark.parametrize("rule", ["create timer_stats*.tmp fail", "write timer_stats*.tmp fail",
                                  "write timer_stats*.tmp lose", "rename timer_stats* fail"])
def test_a_failed_merging_keeps_the_steps_and_says_that_the_rest_is_missing(disk, rule):
    disk.start("instant", f"new, rule {rule} {errno.EDQUOT}, steps 200, delete", max_bytes="4K")
    disk.finish()
    cause = disk.job.messages[0]
    assert "timer_stats_unnamed.csv" in cause and os.strerror(errno.EDQUOT) in cause
    *lines, last = (disk.run.path / "timer_stats_unnamed.csv").read_text().splitlines()
    steps = [int(line.split(",")[0]) for line in lines if line[0].isdigit()]
    assert len(steps) > 80 and steps == list(range(1, len(steps) + 1))
    assert (last, disk.run.files("*.tmp")) == ("# truncated=max_bytes", [])
