"""When the trace cannot be written, the model finishes with one clear message."""

import errno
import re

import pytest

from harness import scenario, succeeds, tracing

STEPS = 3000
MODEL = scenario("failures", "model", STEPS)

# The mount vanishes with the namespace, so its files are copied out.
ON_SMALL_DISK = """
mount -t tmpfs -o size=64k small disk || exit
head -c "$0" /dev/zero > disk/ballast
"$@" || exit
cp -a disk saved
"""


def explanations(job):
    """The lines on stderr, apart from the counts that pak_delete adds."""
    count = re.compile(r"pak: rank \d+: (\d+ rows were not written|.*: \d+ times in all)")
    return [line for line in job.stderr.splitlines() if not count.fullmatch(line)]


def check_finished(job, ranks, stopped):
    for rank in range(ranks):
        assert f"rank {rank} finished, output {'stopped' if rank in stopped else 'fine'}" in (
            job.stdout)
    assert "step" in job.stdout


@pytest.fixture
def small_disk(launcher):
    """Gives a command prefix under which `disk` holds 64 KiB, less some ballast."""
    (launcher.cwd / "disk").mkdir()
    for unshare in (["unshare", "--mount"], ["unshare", "--mount", "--map-root-user"]):
        if succeeds(*unshare, "mount", "-t", "tmpfs", "small", launcher.cwd / "disk"):
            return lambda ballast: [*unshare, "sh", "-c", ON_SMALL_DISK, ballast]
    pytest.skip("mounting a tmpfs is not allowed here")


def test_directory_cannot_be_made(launcher, mode):
    (launcher.cwd / "file").write_text("mine")
    job = launcher.run(MODEL, 3, tracing(mode, dir="file/traces"))
    assert job.stdout.count("finished") == 3 and "step" in job.stdout
    (message,) = job.stderr.splitlines()
    assert "file/traces" in message and "Not a directory" in message
    assert "YAC_PAK_TRACE_DIR" in message
    assert (launcher.cwd / "file").read_text() == "mine"


def test_report_that_cannot_be_printed_is_not_blamed_on_the_trace(launcher):
    (launcher.cwd / "file").touch()
    job = launcher.run(MODEL, env=tracing(dir="file/traces"),
                       prefix=["sh", "-c", '"$@" >/dev/full', "sh"])
    of_trace, of_report = job.stderr.splitlines()
    assert "YAC_PAK_TRACE_DIR" in of_trace
    assert "pak_report" in of_report and "No space" in of_report and "YAC_PAK" not in of_report


def test_disk_fills_up(launcher, mode, small_disk):
    job = launcher.run(MODEL, 1, tracing(mode, dir="disk"), prefix=small_disk(0))
    check_finished(job, 1, stopped=[0])
    (message,) = explanations(job)
    assert "No space left on device" in message
    run = launcher.run_dir("saved/latest")
    trace = run.trace()
    assert [row.id for row in trace.rows] == list(range(len(trace.rows)))
    assert len(trace.rows) + int(run.open_file().comments["dropped"]) == STEPS
    assert run.metadata()["size"] == 1


def test_disk_fills_up_before_a_crash(launcher, mode, small_disk):
    crash = scenario("scripted", "alone", "new", f"events step {STEPS}", "flush", "events step 50",
                     "fault SIGSEGV")
    launcher.run(["sh", "-c", '"$@"; test $? = 139', "sh", *crash], env=tracing(mode, dir="disk"),
                 prefix=small_disk(0))
    run = launcher.run_dir("saved/latest")
    comments = run.open_file().comments
    assert (comments["signal"], comments["write_error"]) == ("SIGSEGV", str(errno.ENOSPC))
    assert len(run.trace().rows) + int(comments["dropped"]) == STEPS + 50


def test_disk_is_full_from_the_start(launcher, mode, small_disk):
    job = launcher.run(MODEL, 2, tracing(mode, dir="disk"), prefix=small_disk(65536))
    assert job.stdout.count("finished") == 2 and "step" in job.stdout
    assert 1 <= job.stderr.count("No space left on device") == len(explanations(job)) <= 2


def test_file_size_limit_on_one_rank(launcher, mode):
    job = launcher.run(scenario("failures", "limited_file_size", STEPS, 1, 20000), 3, tracing(mode))
    check_finished(job, 3, stopped=[1])
    (message,) = explanations(job)
    assert "rank 1" in message and "trace_atm_000001.csv" in message
    run = launcher.run_dir()
    component = run.report().component
    assert (component.calls, component.failed_writers) == ({("step",): 3 * STEPS}, 1)
    assert len(run.trace(0).rows) == len(run.trace(2).rows) == STEPS
    assert component.dropped == STEPS - len(run.trace(1).rows) > 0
    assert int(run.open_file(1).comments["dropped"]) == component.dropped
    assert "dropped" in job.stdout
    assert f"{component.dropped} rows were not written" in job.stderr


@pytest.mark.parametrize("limit", [0, 100, 600])
def test_file_size_limit_too_small_for_anything(launcher, mode, limit):
    job = launcher.run(scenario("failures", "limited_file_size", STEPS, 0, limit), 2, tracing(mode))
    assert job.stdout.count("finished") == 2 and "step" in job.stdout
    (message,) = explanations(job)
    assert "File too large" in message
