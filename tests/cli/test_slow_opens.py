"""Where opens are slow, threads do them ahead of the reader, and no result changes.

A test with "memory" in its name is kept from the sanitizers and their huge mappings."""

import os
import resource
import shutil
import subprocess
from collections import namedtuple

import pytest

import slow_open
from harness import TIMEOUT
from large_run import HAS_OTF2, MAKE_RUN
from pak_tool import PAK
from synthetic import Run

RANKS = 200
DELAY_US = 100  # enough to count as slow

Reading = namedtuple("Reading", "output main ahead")


@pytest.fixture(scope="module")
def hung(tmp_path_factory):
    directory = tmp_path_factory.mktemp("hung")
    subprocess.run([MAKE_RUN, "--mpi", f"--ranks={RANKS}", "--steps=1", "--timers=2",
                    "--ending=straggler", "--straggler=30", directory], check=True)
    return (directory / "latest").resolve()


@pytest.fixture
def read(tmp_path):
    def read(words, run, threads=None, limits=(), inherited=()):
        def restrict():
            for fd in inherited:
                os.dup2(1, fd)
            for kind, limit in limits:
                resource.setrlimit(kind, (limit, limit))

        log, out = tmp_path / "opens", tmp_path / "out"
        result = subprocess.run(
            [PAK, *({"RUN": run, "OUT": out}.get(word, word) for word in words.split())],
            env={**os.environ, **slow_open.environment(log, DELAY_US, threads)}, timeout=TIMEOUT,
            capture_output=True, preexec_fn=restrict, close_fds=not inherited)
        assert result.returncode in (0, 1), result
        files = sorted(out.glob("traces/*.evt")) if out.is_dir() else filter(os.path.exists, [out])
        written = [path.read_bytes() for path in files]
        shutil.rmtree(out) if out.is_dir() else out.unlink(missing_ok=True)
        return Reading((result.returncode, result.stdout, result.stderr, written),
                       *slow_open.opens_in(log))
    return read


def compare(read, words, run, **conditions):
    """Returns the reading with threads, which must give what one without gives."""
    serial, threaded = read(words, run, threads=0), read(words, run, **conditions)
    assert not serial.ahead
    assert threaded.output == serial.output
    return threaded, serial


def share_ahead(reading):
    return sum(reading.ahead.values()) / sum((reading.main + reading.ahead).values())


@pytest.mark.parametrize("words", [
    "hang RUN", "summary --json RUN", "diff --json RUN RUN", "report -o OUT RUN",
    "export --format hatchet --from 0.001 -o OUT RUN", "export --format perfetto -o OUT RUN",
    *["export --format otf2 -o OUT RUN"] * HAS_OTF2])
def test_every_walk_opens_ahead_and_no_file_more_often(read, hung, words):
    threaded, serial = compare(read, words, hung)
    assert share_ahead(threaded) > 0.9
    assert not (threaded.main + threaded.ahead) - serial.main


def test_traces_that_are_not_selected_are_not_opened_again(read, hung):
    threaded, serial = compare(read, "export --format perfetto --ranks 0-198:2 -o OUT RUN", hung)
    assert share_ahead(threaded) > 0.9
    assert threaded.main + threaded.ahead == serial.main


def test_each_pak_of_a_process_is_opened_ahead(read, tmp_path):
    for directory in "run", "run/pak-2":
        run = Run(tmp_path / directory, {"ocean": RANKS})
        for rank in run.ranks:
            rank.timed(directory, 1 + rank.rank)
        run.write()
    threaded, _ = compare(read, "summary --json RUN", tmp_path / "run")
    assert share_ahead(threaded) > 0.9


@pytest.mark.parametrize("command", ["hang", "summary"])
def test_bad_files_are_reported_alike_and_a_torn_one_is_opened_afresh(read, hung, tmp_path,
                                                                      command):
    run = shutil.copytree(hung, tmp_path / "run")
    torn, pipe, dangling, loop, empty = sorted(run.glob("open_ocean_*.csv"))[10:60:10]
    torn.write_bytes(torn.read_bytes().replace(b"MPI_", b"mpi_"))
    empty.write_bytes(b"")
    for path in pipe, dangling, loop:
        path.unlink()
    os.mkfifo(pipe)
    dangling.symlink_to("nowhere")
    loop.symlink_to(loop.name)
    threaded, serial = compare(read, f"{command} RUN", run)
    for path in torn, pipe, loop, empty:
        assert threaded.ahead[path.name] > 0 and path.name.encode() in threaded.output[2]
    assert threaded.main[torn.name] == serial.main[torn.name] - threaded.ahead[torn.name] > 0


@pytest.mark.parametrize("threads", [1, 3])
def test_fewer_threads_than_asked_for_will_do(read, hung, threads):
    threaded, _ = compare(read, "hang RUN", hung, threads=threads)
    assert share_ahead(threaded) > 0.9


@pytest.mark.parametrize("descriptors, has_threads", [(8, False), (32, False), (48, True)])
def test_threads_take_only_spare_descriptors(read, hung, descriptors, has_threads):
    threaded, _ = compare(read, "summary RUN", hung,
                          limits=[(resource.RLIMIT_NOFILE, descriptors)])
    assert bool(threaded.ahead) == has_threads


def test_inherited_descriptors_are_not_spare(read, hung):
    threaded, _ = compare(read, "summary RUN", hung, limits=[(resource.RLIMIT_NOFILE, 256)],
                          inherited=range(3, 250))
    assert not threaded.ahead


def test_threads_fit_in_little_memory(read, hung):
    threaded, _ = compare(read, "hang RUN", hung, limits=[(resource.RLIMIT_AS, 16 << 20)])
    assert share_ahead(threaded) > 0.9
