"""A busy flight rank keeps its call sites up, without holding up its other totals."""

import signal
import time

import pytest

from harness import settings
from pak_tool import pak
from preload.support import traced

from .support import wait_for_file
from .test_updates import written_bytes

INTERVAL = 0.02


def busy(launcher, size, interval=INTERVAL):
    job = launcher.start(traced("sites", "busy", size, options=("--mode", "flight")), ranks=1,
                         env=settings(interval=interval))
    wait_for_file(launcher, 0, lambda file: "MPI_Barrier" in file.mpi_totals())
    return job


def barriers(file):
    return sum(int(site["calls"]) for site in file.entries("site").values()
               if site["name"] == "MPI_Barrier")


def age(file, key):
    return float(file.comments["updated"]) - float(file.comments[key])


def test_a_small_program_that_is_killed_early_has_fresh_sites_and_bins(launcher):
    interval = 0.2
    job = busy(launcher, "small", interval)
    time.sleep(8 * interval)
    job.kill()
    file = launcher.run_dir().open_file()
    assert age(file, "sites_updated") < 2 * interval and barriers(file) > 0
    ends = sorted(float(each["end"]) for each in file.entries("history").values())
    assert ends[-1] - ends[-2] < 3 * interval


@pytest.mark.alone
def test_many_sites_cost_little_and_hold_up_nothing(launcher):
    job = busy(launcher, "large")
    pid = job.rank_pids()[0]
    time.sleep(60 * INTERVAL)
    before, began, files = written_bytes(pid), time.monotonic(), []
    while time.monotonic() < began + 400 * INTERVAL:
        files.append(launcher.run_dir().running_open_file())
        time.sleep(5 * INTERVAL)
    # What the start-up has left over may pay for writing the totals whole once more.
    written = written_bytes(pid) - before - len(files[-1].data)
    assert written / (time.monotonic() - began) * INTERVAL < 1000
    ages = sorted(age(file, "totals_updated") for file in files)
    assert ages[len(ages) * 3 // 4] < INTERVAL
    assert len({len(file.entries("history")) for file in files}) > 8
    assert len({barriers(file) for file in files}) > 2
    for file in files:
        assert len(file.entries("site")) == 1 + 512 + 20
        assert barriers(file) <= file.mpi_totals()["MPI_Barrier"]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_only_sigkill_leaves_older_sites_and_the_table_says_so(launcher, number):
    job = busy(launcher, "large", 0.1)
    wait_for_file(launcher, 0, lambda file: age(file, "sites_updated") > 0.3)
    job.signal_ranks(number)
    job.wait()
    file = launcher.run_dir().open_file()
    is_older = "older than the other totals" in pak("summary", cwd=launcher.cwd).stdout
    assert is_older == (number == signal.SIGKILL)
    assert (file.mpi_totals()["MPI_Barrier"] - barriers(file) > 100) == is_older
