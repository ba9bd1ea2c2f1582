"""Waiting in MPI for another component, in runs whose right answers are known by construction."""

import json
import random

import pytest

from pak_tool import pak
from synthetic import Run


def pair(tmp_path, air=1, sea=1, **options):
    return Run(tmp_path / "run", {"air": air, "sea": sea, **options.pop("more", {})},
               preloaded=True, **options)


def summary(run):
    return json.loads(pak("summary", "--json", run.write()).stdout)


def waits(run, name="sea"):
    """{the components waited for: seconds}"""
    (component,) = (each for each in summary(run)["components"] if each["name"] == name)
    found = {"+".join(wait["components"]): wait["seconds"] for wait in component["waits_for"]}
    assert sum(found.values()) == pytest.approx(component["waiting"]["mean"])
    return pytest.approx(found)


def end_together(run):
    end = max(rank.now for rank in run.ranks)
    for rank in run.ranks:
        rank.until(end)
    return run


def request(rank, peer, completed, role="irecv", thread=0, **columns):
    return rank.mpi(f"MPI_{role.capitalize()}", role=role, peer=peer, comm=0, bytes=8,
                    awaited_by=thread, completed=completed, **columns)


def test_receive_gives_the_table_the_finding_and_the_advice(tmp_path):
    run = pair(tmp_path, 4, 4)
    for air, sea in zip(run.component("air"), run.component("sea")):
        air.compute(30)
        air.send(sea.rank, 8)
        sea.compute(10)
        sea.recv(air.rank, 8, 20)
    assert waits(run) == {"air": 20}
    findings = {each["kind"]: each["text"] for each in summary(run)["findings"]}
    assert findings["waiting"] == "sea waits 20 s (67 % of the run) for air."
    assert findings["split"].startswith("Give air 6 ranks (now 4), sea 2 ranks (now 4). The run "
                                        "should then take 20 s")


def test_waiting_for_the_own_component_is_computing(tmp_path):
    run = pair(tmp_path, 1, 2)
    run.ranks[1].recv(2, 8, 5)
    assert waits(end_together(run)) == {}
    assert "split" not in [each["kind"] for each in summary(run)["findings"]]


@pytest.mark.parametrize("role", ["send", "probe", "sync"])
def test_any_call_that_blocks_on_a_peer(tmp_path, role):
    run = pair(tmp_path)
    run.ranks[1].mpi("MPI_Any", 3, role=role, peer=0, comm=0, bytes=8)
    assert waits(end_together(run)) == {"air": 3}


def test_wait_is_divided_among_its_requests_as_they_complete(tmp_path):
    run = pair(tmp_path, 1, 2, more={"ice": 1})
    for sea, neighbour in zip(run.component("sea"), (2, 1)):
        request(sea, neighbour, 1.0)
        request(sea, 3, 2.0)
        request(sea, 0, 7.0)
        request(sea, neighbour, 9.0, "isend")
        sea.mpi("MPI_Waitall", 9, role="wait_all")
    assert waits(end_together(run)) == {"ice": 2, "air": 5}


def test_sendrecv_waits_for_its_source(tmp_path):
    run = pair(tmp_path, more={"ice": 1})
    run.ranks[1].event("MESSAGE", "MPI_Sendrecv", role="irecv", peer=2, comm=0, bytes=8,
                       awaited_by=0, completed=4.0)
    run.ranks[1].mpi("MPI_Sendrecv", 4, role="send", peer=0, comm=0, bytes=8)
    assert waits(end_together(run)) == {"ice": 4}


def test_collective_waits_only_until_the_other_component_has_come(tmp_path):
    run = pair(tmp_path, 2, 2)
    for rank, arrival in zip(run.ranks, (0, 10, 2, 4)):
        rank.until(arrival)
        rank.collective("MPI_Barrier", 10 - arrival)
    assert waits(run, "air") == {"sea": (4 + 0) / 2}
    assert waits(run, "sea") == {"air": (8 + 6) / 2}


def test_broadcast_waits_for_its_root_alone(tmp_path):
    run = pair(tmp_path, 1, 2)
    for rank, (arrival, end) in zip(run.ranks, [(9, 9), (5, 5), (0, 5)]):
        rank.until(arrival)
        rank.collective("MPI_Bcast", end - arrival, root=1)
    assert waits(end_together(run)) == {}


def test_nonblocking_collective_counts_only_within_its_wait(tmp_path):
    run = pair(tmp_path)
    for rank, arrival in zip(run.ranks, (6, 0)):
        rank.until(arrival)
        rank.mpi("MPI_Ibarrier", role="icollective", comm=0, seq=0, awaited_by=0, completed=7.0)
        rank.until(max(arrival, 2))
        rank.mpi("MPI_Wait", 7 - rank.now, role="wait_all")
    assert (waits(run, "sea"), waits(run, "air")) == ({"air": 4}, {})


@pytest.mark.parametrize("is_cut, expected", [(False, {"air": 3}), (True, {})])
def test_loop_of_polls_waits_unless_the_thread_was_found_computing(tmp_path, is_cut, expected):
    run = pair(tmp_path)
    sea = run.ranks[1]
    if is_cut:
        sea.mpi("MPI_Test", 0.1, role="wait_any", polls=50)
    request(sea, 0, sea.now + 3)
    sea.mpi("MPI_Test", 3, role="wait_any", polls=50)
    assert waits(end_together(run)) == expected


@pytest.mark.parametrize("seed", range(8))
def test_no_moment_counts_twice(tmp_path, seed):
    """Gets with a call inside, and bare calls, overlap at random on three threads."""
    generator, run, covered = random.Random(seed), pair(tmp_path), set()
    sea = run.ranks[1]
    run.ranks[0].put("flux")
    for thread in range(3):
        times = sorted(generator.sample(range(60), 12))
        for start, end in zip(times[::2], times[1::2]):
            sea.until(start)
            get = generator.random() < 0.5 and sea.begin("GET", "flux", thread)
            sea.mpi("MPI_Recv", end - start, thread=thread, role="recv", peer=0, comm=0, bytes=8)
            if get:
                sea.end(get)
            covered.update(range(start, end))
    sea.until(60)
    assert waits(run) == {"air": len(covered)}


@pytest.mark.parametrize("keep", [slice(-7, None), slice(7)])
@pytest.mark.parametrize("has_gets", [False, True])
def test_dropped_rows_give_an_estimate_with_nothing_twice(tmp_path, keep, has_gets):
    run = pair(tmp_path)
    sea = run.ranks[1]
    run.ranks[0].put("flux")
    for _ in range(100):
        sea.compute(1)
        get = has_gets and sea.begin("GET", "flux")
        sea.recv(0, 8, 2)
        if get:
            sea.end(get)
    sea.keep = keep
    assert waits(run) == {"air": 200}
    assert summary(run)["components"][1]["exact"] is False


@pytest.mark.parametrize("keep, expected", [(slice(-7, None), {"air": 200}),
                                            (slice(7), {"air": 200}), (slice(0), {})])
def test_collectives_that_the_other_component_dropped_give_an_estimate(tmp_path, keep, expected):
    run = pair(tmp_path)
    air, sea = run.ranks
    for _ in range(100):
        air.compute(2)
        air.collective("MPI_Barrier", 0)
        sea.collective("MPI_Barrier", 2)
    air.keep = keep
    assert waits(run) == expected
    assert summary(run)["components"][1]["exact"] is False


def test_requests_of_a_thread_that_has_no_calls_do_not_slow_the_others(tmp_path):
    run = pair(tmp_path)
    sea = run.ranks[1]
    for _ in range(80000):
        request(sea, 0, sea.now + 1, thread=7)
        sea.recv(0, 8, 1)
    assert waits(run) == {"air": 80000}


@pytest.mark.parametrize("is_renamed", [False, True])
def test_members_of_an_ensemble_keep_their_own_partners(tmp_path, is_renamed):
    """Of the second pair --component may have renamed both, and sea3 has no files."""
    run = Run(tmp_path / "run", {f"{name}{member}": 1 for member in (1, 2, 3)
                                 for name in ("air", "sea")}, preloaded=True)
    for rank in run.ranks:
        is_source, member = rank.component.startswith("air"), rank.component[-1]
        far = "other" if is_renamed and member == "2" else ("sea" if is_source else "air") + member
        rank.missing = rank.component == "sea3" or (is_renamed and member == "3")
        rank.counts["coupler"] = "YAC"
        rank.totals["coupling"] = [dict(
            source_component="" if is_source else far, target_component=far if is_source else "",
            source_field="A", target_field="O", end="source" if is_source else "target", entry=0)]
        rank.put("A", action=2) if is_source else rank.get("O", 1, action=2)
    partners = {field["component"]: field["partners"] for field in summary(run)["fields"]}
    assert [partners[name] for name in ("air1", "sea1", "air2", "sea2")] == [
        ["sea1"], ["air1"], ["sea2"], ["air2"]]


def test_wait_that_never_ended_counts_and_gives_no_advice(tmp_path):
    run = pair(tmp_path, 2, 1)
    sea = run.ranks[2]
    sea.begin("MPI", "MPI_Irecv", role="irecv", peer=0, comm=0, awaited_by=0)
    sea.begin("MPI", "MPI_Wait", role="wait_all")
    sea.compute(8)
    assert waits(end_together(run)) == {"air": 8}
    assert "split" not in [each["kind"] for each in summary(run)["findings"]]


def test_program_that_was_not_traced_is_an_unknown_component(tmp_path):
    run = pair(tmp_path)
    run.ranks[0].missing = True
    run.ranks[1].recv(0, 8, 3)
    assert waits(run) == {"": 3}


def test_rank_that_the_stride_left_out_is_known_only_within_a_block(tmp_path):
    run = pair(tmp_path, 4, 4, stride=2)
    for sea in run.component("sea"):
        sea.recv(1, 8, 2)
        sea.recv(3, 8, 5)
        sea.recv(5, 8, 11)
    assert waits(end_together(run)) == {"air": 2}


def test_couplers_call_that_moves_no_data_is_computing(tmp_path):
    run = pair(tmp_path)
    run.ranks[0].put("flux")
    sea = run.ranks[1]
    sea.counts["coupler"] = "YAC"
    sea.get("flux", 2, action=2)
    sea.get("flux", 5, action=0)
    assert waits(end_together(run)) == {"air": 2}
    sea.keep = slice(0)
    sea.totals["field"] = [dict(type="GET", name="flux", calls=2, transfers=1, seconds=7.0,
                                longest=5.0, local_seconds=5.0)]
    assert waits(run) == {"air": 2}


def test_damage_counts_once_though_the_files_are_read_twice(tmp_path):
    def damaged(name, components):
        run = Run(tmp_path / name, components, preloaded=True)
        for rank in run.ranks:
            rank.send(0, 8)
        for path in run.write().glob("trace_*.csv"):
            path.write_text(path.read_text().replace(",MPI,", ",NONSENSE,"))
        return json.loads(pak("summary", "--json", run.path).stdout)["coverage"]["damaged"]
    assert damaged("twice", {"air": 12, "sea": 1}) == damaged("once", {"air": 13}) >= 13
