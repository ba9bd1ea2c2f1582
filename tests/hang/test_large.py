"""The shapes of hang that could cost a large job its stack, descriptors or memory."""

import json
import os
import shutil
import subprocess

import pytest

import synthetic
from harness import TIMEOUT
from pak_tool import PAK, hang

RANKS = 3000
STILL = 100  # seconds for which the ranks have stood still


def write(run):
    for rank in run.ranks:
        rank.state = "running"
        rank.until(STILL)
    return run.write()


def hang_within(limits, path):
    result = subprocess.run(["sh", "-c", f'{limits} && exec "$@"', "sh",
                             PAK, "hang", "--json", path],
                            capture_output=True, text=True, timeout=TIMEOUT)
    assert result.returncode == 1, result
    return json.loads(result.stdout)


def receive(rank, peer, **columns):
    rank.begin("MPI", "MPI_Recv", **{**dict(role="recv", peer=peer, tag=1, comm=0), **columns})


@pytest.mark.parametrize("verdict", ["deadlock", "blocked"])
def test_one_cycle_or_chain_of_ranks_each_in_its_own_place(tmp_path, verdict):
    run = synthetic.Run(tmp_path, {"model": RANKS}, preloaded=True)
    for rank in run.ranks[:RANKS if verdict == "deadlock" else -1]:
        rank.begin("REGION", f"place {rank.rank}")
        receive(rank, (rank.rank + 1) % RANKS)
    answer = hang_within("ulimit -s 256 && ulimit -n 16", write(run))
    assert answer["verdict"] == verdict
    assert answer["culprits"] == (list(range(RANKS)) if verdict == "deadlock" else [RANKS - 1])
    assert len(answer["groups"]) == RANKS


def test_each_rank_has_its_own_copy_of_the_binary(tmp_path):
    run = synthetic.Run(tmp_path / "run", {"model": 40}, preloaded=True)
    binary = shutil.which("true")
    notes = subprocess.run(["readelf", "-n", binary], capture_output=True, text=True).stdout
    for rank in run.ranks:
        rank.totals["module"] = [dict(
            path=shutil.copy(binary, tmp_path / f"copy{rank.rank}"), base="0x0", begin="0x1000",
            end="0x9000", build_id=notes.partition("Build ID: ")[2].partition("\n")[0])]
        receive(rank, (rank.rank + 1) % 40, site="0x2001")
    answer = hang_within("ulimit -n 32", write(run))
    assert not any("cannot be opened" in note for note in answer["notes"]), answer["notes"]
    assert len(answer["groups"]) == 1


def peak_memory(path):
    process = subprocess.Popen([PAK, "hang", path], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 1
    return usage.ru_maxrss


@pytest.mark.slow
def test_waits_for_different_transfers_share_their_edges(tmp_path):
    def total(type, transfers):
        return [dict(type=type, name="flux", calls=transfers, transfers=transfers)]

    run = synthetic.Run(tmp_path / "run", {"source": RANKS, "target": RANKS})
    for rank in run.component("source"):
        rank.totals["field"] = total("PUT", 2 * RANKS)
    for rank in run.component("target"):
        rank.totals["field"] = total("GET", rank.component_rank)
        rank.begin("GET", "flux")
    path = write(run)
    assert hang(path).outcome == ("stalled", [])
    small = write(synthetic.Run(tmp_path / "small", {"model": 1}))
    assert peak_memory(path) - peak_memory(small) < 150_000  # KiB; an edge per pair takes 280 MiB


@pytest.mark.parametrize("peer, tag, verdict", [
    ("any", 7, "stalled"), ("any", "any", "stalled"), (1, "any", "stalled"), (1, 7, "stalled"),
    ("any", 8, "deadlock"), (1, 6, "deadlock")])
def test_send_and_receive_that_match_are_no_deadlock(tmp_path, peer, tag, verdict):
    run = synthetic.Run(tmp_path, {"model": 2}, preloaded=True)
    receiver, sender = run.ranks
    receiver.begin("MPI", "MPI_Waitall", role="wait_all")
    for idle in (5, 9):
        receiver.begin("MPI", "MPI_Irecv", role="irecv", peer="any", tag=idle, comm=0)
    receiver.begin("MPI", "MPI_Irecv", role="irecv", peer=peer, tag=tag, comm=0, awaited_by=0)
    sender.begin("MPI", "MPI_Ssend", role="send", peer=0, tag=7, comm=0)
    assert hang(write(run)).verdict == verdict
