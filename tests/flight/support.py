"""Long runs of random_mpi/player.c, and their files."""

import contextlib
import json
import subprocess

import pytest

from harness import BUILD_DIR, TIMEOUT, App, settings, wait_until
from pak_tool import PAK
from preload_hang.scripted import ScriptedJob
from random_mpi.programs import PLAYER

MAX_RANK_BYTES = 2_000_000
LIMIT = 200_000
each_way_to_keep_the_ends = pytest.mark.parametrize("options", [
    pytest.param({"write_mode": "flight"}, id="flight"),
    *(pytest.param({"write_mode": mode, "max_bytes": LIMIT}, id=mode)
      for mode in ("live", "instant"))])


def ping_pong(trips, endings=("finalize", "finalize")):
    """Two ranks' scripts. Tag 1 is in the start-up alone, and tag 3 in the last trip."""
    def script(first, second):
        return f"init {first}:1 loop {first}:2 {second}:2 again:{trips} {first}:3 {second}:3"
    return [f"{script('send:1', 'recv:1')} {endings[0]}",
            f"{script('recv:0', 'send:0')} {endings[1]}"]


def calls_of(trips):
    """A rank's finished calls before its ending."""
    return 2 * trips + 4


def rank_bytes(run, rank):
    return sum(path.stat().st_size for path in run.path.glob(f"*_{rank:06d}.csv"))


def ranks_with_files(directory):
    return sorted({int(path.stem[-6:]) for path in directory.glob("latest/*_[0-9]*.csv")})


def wait_for_file(launcher, rank, condition):
    """Returns the rank's open file, once it meets the condition."""
    def met():
        with contextlib.suppress(AssertionError, FileNotFoundError, UnicodeDecodeError):
            file = launcher.run_dir().open_file(rank)
            return condition(file) and file
    return wait_until(met, f"the open file of rank {rank}")


def dump(*words):
    done = subprocess.run([BUILD_DIR / "tests/cli/dump", *words], capture_output=True,
                          timeout=TIMEOUT)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class Crowd(ScriptedJob):
    """Many ranks with one script, and one rank with its own."""

    def __init__(self, launcher, size, script, odd_rank, odd_script, **options):
        self.dir = launcher.cwd / "pak_trace"
        self.job = launcher.start(
            [App([PAK, "run", "--mode", "flight", PLAYER, *steps.split()], count)
             for steps, count in ((script, odd_rank), (odd_script, 1),
                                  (script, size - odd_rank - 1))],
            env=settings(**options))
