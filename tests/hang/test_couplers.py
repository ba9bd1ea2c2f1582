"""What `pak hang` says of a traced coupler and of communicators, on generated runs."""

import pytest

from pak_tool import hang
from synthetic import Run

COMM, OTHER_COMM = 183746574839201, 183749999999999


def diagnosis_of(run):
    for rank in run.ranks:
        rank.until(10)
        rank.state, rank.status = "signal", {"signal": "SIGTERM", "signal_source": "other"}
    diagnosis = hang(run.write(), after=1)
    diagnosis.reason = " ".join(diagnosis.reason.split())
    return diagnosis


def receive(rank, peer, comm=COMM):
    rank.begin("MPI", "MPI_Recv", role="recv", peer=peer, tag=7, comm=comm)


def coupled(tmp_path, air=1):
    """Each rank declares its own end of air's FLUX to sea's HEAT, as under OASIS3-MCT."""
    run = Run(tmp_path / "run", {"air": air, "sea": 1}, preloaded=True)
    for rank in run.ranks:
        rank.mpi("MPI_Init")
        rank.counts["coupler"] = "OASIS3-MCT"
        rank.totals["coupling"] = [dict(
            source_component="", source_field="FLUX", target_component="", target_field="HEAT",
            end="source" if rank.component == "air" else "target", entry=0, period="3600 s",
            source_lag="900 s", target_lag="")]
    return run


def test_times_are_compared_as_numbers(tmp_path):
    run = coupled(tmp_path)
    air, sea = run.ranks
    air.put("FLUX", datetime="9900 s", action=2)
    air.get("OTHER", datetime="10800 s", action=2)
    sea.get("HEAT", datetime="10800 s", action=2)
    sea.begin("GET", "HEAT", datetime="14400 s")
    receive(sea, 0)
    assert ("sea rank 1 waits in GET `HEAT` for 14400 s; air rank 0 last put it, as `FLUX`, for "
            "9900 s and has reached 10800 s (period 3600 s, lag 900 s, so the put is due at "
            "13500 s).") in diagnosis_of(run).reason


def test_put_with_the_awaited_date_that_fed_an_earlier_get_is_counted(tmp_path):
    run = coupled(tmp_path)
    air, sea = run.ranks
    air.put("FLUX", datetime="3600 s", action=2)
    sea.get("HEAT", datetime="0 s", action=2)
    sea.begin("GET", "HEAT", datetime="3600 s")
    receive(sea, 0)
    assert ("last put it, as `FLUX`, for 3600 s, but only 1 of 2 times, and has reached 3600 s"
            in diagnosis_of(run).reason)


def test_source_without_files_is_known_by_its_field(tmp_path):
    run = coupled(tmp_path)
    air, sea = run.ranks
    air.missing = True
    sea.begin("GET", "HEAT", datetime="0 s")
    receive(sea, 0)
    diagnosis = diagnosis_of(run)
    assert diagnosis.verdict == "stalled"
    assert "no usable files show who puts it as `FLUX`" in diagnosis.reason


def test_put_that_waits_for_a_rank_of_its_own_names_the_call(tmp_path):
    run = coupled(tmp_path, air=2)
    run.ranks[0].begin("PUT", "FLUX", datetime="2700 s")
    receive(run.ranks[0], 1)
    run.ranks[2].begin("GET", "HEAT", datetime="3600 s")
    receive(run.ranks[2], 0)
    diagnosis = diagnosis_of(run)
    assert diagnosis.outcome == ("blocked", [1])
    assert "The PUT waits in MPI_Recv for a message from rank 1" in diagnosis.reason


@pytest.mark.parametrize("type, name", [("GET", "HEAT"), ("ENDDEF", "oasis_enddef")])
def test_couplers_call_that_is_not_in_mpi_waits_for_nobody(tmp_path, type, name):
    run = coupled(tmp_path)
    air, sea = run.ranks
    sea.begin(type, name)
    receive(air, 1)
    assert diagnosis_of(run).outcome == ("blocked", [1])


@pytest.mark.parametrize("comms, names", [
    ((COMM, COMM), []),
    ((COMM, 92233720368547), ["1837", "9223"]),
    ((COMM, OTHER_COMM), ["183746", "183749"]),
])
def test_communicator_is_named_briefly_and_only_beside_another(tmp_path, comms, names):
    run = Run(tmp_path / "run", {"air": 1, "sea": 1}, preloaded=True)
    for rank, comm in zip(run.ranks, comms):
        receive(rank, 1 - rank.rank, comm)
    words = diagnosis_of(run).reason.replace(".", "").split()
    assert [name for word, name in zip(words, words[1:]) if word == "communicator"] == names
