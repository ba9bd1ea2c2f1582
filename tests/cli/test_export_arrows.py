"""Which events `pak export` links, in constructed runs. Transfer N happens in second 10 N."""

import pytest

from exports import SECOND, Otf2, Perfetto
from synthetic import Run

LATER_ROWS = slice(-3, None)


def rounds(timeline, kind):
    """The rounds in which the arrows start and end."""
    return sorted((start.start // SECOND // 10, end.start // SECOND // 10)
                  for start, end in timeline.between(kind))


def straight(numbers):
    return [(number, number) for number in numbers]


def coupled(tmp_path, target_field="sst", **options):
    run = Run(tmp_path / "run", {"ocean": 1, "air": 1}, **options)
    for number in range(6):
        for rank in run.ranks:
            rank.until(10 * number)
        run.ranks[0].put("sst", 1, action=1)
        run.ranks[0].put("sst", 1)
        run.ranks[1].get(target_field, 3)
    return run


def test_puts_that_move_data_lead_to_gets(tmp_path):
    timeline = Perfetto(coupled(tmp_path).write())
    assert (rounds(timeline, "field"), timeline.messages) == (straight(range(6)), "")
    assert {(start.name, start.args.get("action"), end.name)
            for start, end in timeline.between("field")} == {("PUT sst", None, "GET sst")}


def test_other_names_need_a_declared_coupling(tmp_path):
    run = coupled(tmp_path, "temperature")
    timeline = Perfetto(run.write())
    assert timeline.arrows == [] and "6 of 6 received fields" in timeline.messages
    run.ranks[0].declare("ocean", "sst", "air", "temperature")
    assert rounds(Perfetto(run.write()), "field") == straight(range(6))


def test_two_possible_sources_give_no_arrow_until_one_is_declared(tmp_path):
    run = Run(tmp_path / "run", {"ocean": 1, "lake": 1, "air": 1})
    run.ranks[0].put("sst", 1)
    run.ranks[1].put("sst", 1)
    run.ranks[2].get("sst", 2)
    assert Perfetto(run.write()).arrows == []
    run.ranks[0].declare("lake", "sst", "air", "sst")
    assert [start.rank for start, _ in Perfetto(run.write()).between("field")] == [1]


def test_a_get_is_linked_to_the_last_put_before_its_end(tmp_path):
    run = Run(tmp_path / "run", {"ocean": 3, "air": 2})
    for rank, time in zip(run.ranks, (4, 1, 8)):
        rank.until(time)
        rank.put("sst", 1)
    run.ranks[3].get("sst", 5)
    run.ranks[4].get("sst", 9)
    assert sorted((start.rank, end.rank)
                  for start, end in Perfetto(run.write()).between("field")) == [(0, 3), (2, 4)]


@pytest.mark.parametrize("keep, numbers", [(slice(None), range(6)), (slice(-5, None), [3, 4, 5])])
def test_an_aget_arrives_in_its_wait(tmp_path, keep, numbers):
    run = Run(tmp_path / "run", {"ocean": 1, "air": 1}, mode="at_finalize")
    ocean, air = run.ranks
    air.event("AGET", "sst")
    for number in range(6):
        ocean.until(10 * number)
        ocean.put("sst", 1)
        air.until(10 * number)
        if number < 5:
            air.event("AGET", "sst", 1)  # two are in flight
        air.event("WAIT", "sst", 2)
    air.keep = keep
    timeline = Perfetto(run.write())
    assert rounds(timeline, "field") == straight(numbers)
    assert {end.name for _, end in timeline.between("field")} == {"WAIT sst"}


@pytest.mark.parametrize("ocean, air, numbers", [
    (slice(-4, None), slice(None), [4, 5]),
    (slice(None), LATER_ROWS, [3, 4, 5]),
    (slice(-9, None), [slice(0, 2), slice(-2, None)], [4, 5]),  # flushed once on the way
])
def test_fields_are_counted_back_past_dropped_rows(tmp_path, ocean, air, numbers):
    run = coupled(tmp_path, mode="at_finalize")
    run.ranks[0].keep, run.ranks[1].keep = ocean, air
    assert rounds(Perfetto(run.write()), "field") == straight(numbers)


def test_a_damaged_row_gives_no_arrow_rather_than_a_wrong_one(tmp_path):
    path = coupled(tmp_path).write()
    trace = path / "trace_air_000001.csv"
    trace.write_text(trace.read_text().replace("1,0,1,air,GET", "1,0,?,air,GET"))
    timeline = Perfetto(path)
    assert timeline.arrows == []
    assert timeline.messages.count("trace_air_000001.csv") == 1


def messages(tmp_path, **options):
    run = Run(tmp_path / "run", {"model": 2}, preloaded=True, **options)
    for number in range(6):
        for rank in run.ranks:
            rank.until(10 * number)
        run.ranks[0].send(1, 8, 1)
        run.ranks[1].recv(0, 8, 2)
    return run


def assert_messages(path, numbers, *options):
    assert rounds(Perfetto(path, *options), "message") == straight(numbers)
    assert [(each.sent // SECOND // 10, each.received // SECOND // 10)
            for each in Otf2(path, *options).transfers] == straight(numbers)


def test_messages_are_counted_back_only_if_all_arrived(tmp_path):
    run = messages(tmp_path, mode="at_finalize")
    run.ranks[1].keep = LATER_ROWS
    assert_messages(run.write(), [3, 4, 5])
    run.ranks[0].until(51)
    run.ranks[0].send(1, 8, 0.5)
    assert_messages(run.write(), [])


@pytest.mark.parametrize("keep, numbers", [
    (slice(0, 4), range(4)), ([slice(0, 2), slice(3, 5)], range(2))], ids=["limit", "stall"])
def test_a_truncated_trace_is_linked_up_to_its_first_gap(tmp_path, keep, numbers):
    run = Run(tmp_path / "run", {"model": 2}, preloaded=True)
    sender, receiver = run.ranks
    with receiver.timer("all"):  # which ends too late to have a row
        for number in range(6):
            sender.until(10 * number)
            sender.send(1, 8, 1)
            receiver.until(10 * number)
            receiver.recv(0, 8, 2)
    receiver.keep, receiver.truncated = keep, True
    assert_messages(run.write(), numbers)


def test_a_selection_keeps_whole_messages(tmp_path):
    path = messages(tmp_path).write()
    assert_messages(path, [2, 3], "--from", 11, "--to", 41)
    assert_messages(path, [], "--ranks", 1)


def test_a_pending_wildcard_may_have_taken_a_message(tmp_path):
    run = messages(tmp_path)
    run.ranks[1].until(25)
    run.ranks[1].begin("MPI", "MPI_Irecv", role="irecv", peer="any", tag=0, comm=0)
    run.ranks[1].until(60)
    assert_messages(run.write(), [0, 1, 2])


def test_requests_match_as_started_and_complete_in_their_wait(tmp_path):
    run = Run(tmp_path / "run", {"model": 2}, preloaded=True)
    sender, receiver = run.ranks
    sender.send(1, 8, 1)
    sender.send(1, 8, 1)
    for completed in (9, 5):
        receiver.mpi("MPI_Irecv", 1, role="irecv", peer=0, tag=0, comm=0, bytes=8, awaited_by=0,
                     completed=completed)
    receiver.rows.reverse()
    receiver.mpi("MPI_Wait", 3, role="wait_all")
    receiver.mpi("MPI_Wait", 4, role="wait_all")
    assert sorted((start.start / SECOND, end.track, end.end / SECOND)
                  for start, end in Perfetto(run.write()).between("message")) == [
        (0, "thread 0 requests 1", 9), (1, "thread 0 requests 2", 5)]
    assert Otf2(run.path).inside == {
        ("MpiSend", "MPI_Send"): 2, ("MpiIrecvRequest", "MPI_Irecv"): 2,
        ("MpiIrecv", "MPI_Wait"): 2}


def test_a_request_takes_the_first_free_track(tmp_path):
    run = Run(tmp_path / "run", {"model": 2}, preloaded=True)
    for completed in (20, 6, 20, 5, 20, 20, 20, 20):
        run.ranks[0].mpi("MPI_Irecv", 1, role="irecv", peer=1, tag=0, comm=0, bytes=8,
                         completed=completed)
    assert [int(each.track.split()[-1]) for each in Perfetto(run.write()).slices
            if "requests" in each.track] == [1, 2, 3, 4, 5, 4, 2, 6]


def test_collectives_are_kept_on_all_exported_ranks_or_none(tmp_path):
    run = Run(tmp_path / "run", {"model": 4}, preloaded=True, mode="at_finalize")
    for rank in run.ranks:
        rank.collective("MPI_Barrier", 1)
        rank.collective("MPI_Bcast", 1, size=8, root=3)
    run.ranks[1].keep = slice(1, None)
    archive = Otf2(run.write(), "--ranks", "1,3")
    assert archive.comms == {"MPI_COMM_WORLD": [1, 3]}
    assert archive.collectives["MPI_COMM_WORLD"] == {1: [("BCAST", 3, 0, 8)],
                                                     3: [("BCAST", 3, 16, 8)]}


def test_a_send_whose_request_was_freed_is_released(tmp_path):
    run = Run(tmp_path / "run", {"model": 2}, preloaded=True)
    run.ranks[0].mpi("MPI_Isend", 1, role="isend", peer=1, tag=0, comm=0, bytes=8)
    run.ranks[1].recv(0, 8, 2)
    assert Otf2(run.write()).inside == {
        ("MpiIsend", "MPI_Isend"): 1, ("MpiIsendComplete", "MPI_Isend"): 1,
        ("MpiRecv", "MPI_Recv"): 1}


def test_making_an_error_handler_is_no_collective(tmp_path):
    run = Run(tmp_path / "run", {"model": 1}, preloaded=True)
    run.ranks[0].mpi("MPI_Comm_create_errhandler", 1)
    (region,) = [line for line in Otf2(run.write()).text.split("\n")
                 if line.startswith("REGION ") and "errhandler" in line]
    assert "Role: FUNCTION" in region


def test_a_component_that_couples_to_itself(tmp_path):
    run = Run(tmp_path / "run", {"model": 2})
    for number in range(6):
        for rank in run.ranks:
            rank.until(10 * number)
        run.ranks[0].put("sst", 1)
        run.ranks[1].get("sst", 3)
    timeline = Perfetto(run.write())
    assert (rounds(timeline, "field"), timeline.messages) == (straight(range(6)), "")
    assert {(start.rank, end.rank) for start, end in timeline.between("field")} == {(0, 1)}


@pytest.mark.parametrize("other, numbers", [("idle", range(6)), ("gets", []), ("missing", [])])
def test_ranks_that_put_and_get_a_field_may_only_pass_it_on(tmp_path, other, numbers):
    run = Run(tmp_path / "run", {"model": 2, "other": 1})
    for number in range(6):
        for rank, calls in zip(run.ranks, [("put", "get"), ("get", "put")]):
            rank.until(10 * number)
            for call in calls:
                getattr(rank, call)("sst", 2)
        if other == "gets":
            run.ranks[2].until(10 * number)
            run.ranks[2].get("sst", 5)
    run.ranks[2].missing = other == "missing"
    within = [(start.start // SECOND // 10, end.start // SECOND // 10)
              for start, end in Perfetto(run.write()).between("field") if end.rank < 2]
    assert sorted(within) == straight(sorted(2 * list(numbers)))
