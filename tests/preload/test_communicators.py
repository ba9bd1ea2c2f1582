"""All members of a communicator give it one id, which no other has, without a message."""

from .support import assert_every_send_is_received, named, run_quietly, traced

ALL = [[0, 1, 2, 3]]
EVEN_AND_ODD = [[0, 2], [1, 3]]


def run(launcher, scenario):
    return run_quietly(launcher, traced("communicators", scenario), ranks=4)[1]


def members_by_label(traces):
    """{label: the ranks that agree on an id, for each id}"""
    ranks = {}
    for rank, trace in sorted(traces.items()):
        for row in named(trace, "MPI_Allreduce"):
            assert row.comm is not None, row
            ranks.setdefault((row.bytes, row.comm), []).append(rank)
    assert len({comm for _, comm in ranks}) == len(ranks), f"an id is used twice: {ranks}"
    labels = {}
    for (label, _), members in ranks.items():
        labels.setdefault(label, []).append(members)
    return labels


def assert_members_agree_on_sequence(traces):
    sequences = {}
    for trace in traces.values():
        own = {}
        for row in trace.rows:
            if row.seq is not None:
                own.setdefault(row.comm, []).append((row.seq, row.name))
        for comm, sequence in own.items():
            assert sorted(sequence) == sequences.setdefault(comm, sorted(sequence))
            assert [seq for seq, _ in sequences[comm]] == list(range(len(sequence)))


def expand(members):
    ranks = []
    for piece in members.split("+"):
        span, _, step = piece.partition("/")
        first, _, last = span.partition("-")
        direction = -1 if int(last or first) < int(first) else 1
        ranks += range(int(first), int(last or first) + direction, direction * abs(int(step or 1)))
    return ranks


def entry_of(trace, label):
    (comm,) = [row.comm for row in named(trace, "MPI_Allreduce") if row.bytes == label]
    (entry,) = [entry for entry in trace.entries("comm").values() if int(entry["id"]) == comm]
    return entry


def test_copies_and_splits(launcher):
    traces = run(launcher, "copies_and_splits")
    assert members_by_label(traces) == {
        1: ALL, 2: ALL, 3: ALL, 4: EVEN_AND_ODD, 5: [[0, 2]], 6: [[1, 2, 3]], 7: ALL, 8: ALL,
        9: [[0], [1], [2], [3]], 10: ALL, 11: EVEN_AND_ODD}
    assert_members_agree_on_sequence(traces)
    assert entry_of(traces[1], 1)["id"] == "0"
    assert [entry_of(traces[1], label)["freed"] for label in (2, 3, 4)] == ["1", "1", "0"]
    assert expand(entry_of(traces[1], 4)["members"]) == [3, 1]
    assert [row.role for row in named(traces[1], "MPI_Comm_idup")] == 2 * ["icollective"]


def test_groups_and_topologies(launcher):
    traces = run(launcher, "groups_and_topologies")
    assert members_by_label(traces) == {
        1: [[1, 3]], 2: [[0, 1]], 3: [[1, 2]], 4: [[1, 2]], 5: ALL, 6: [[0, 1], [2, 3]],
        7: [[0, 1]], 8: ALL, 9: ALL, 10: ALL}
    assert_members_agree_on_sequence(traces)


def test_intercommunicators(launcher):
    traces = run(launcher, "intercommunicators")
    assert members_by_label(traces) == {1: ALL, 2: ALL, 3: ALL, 4: ALL, 5: [[0, 1, 3]]}
    assert_members_agree_on_sequence(traces)
    assert_every_send_is_received(traces)
    assert [row.peer for row in named(traces[0], "MPI_Recv")] == [1]
    assert [named(traces[rank], "MPI_Bcast")[0].peer for rank in range(4)] == [3, None, None, 3]
    bridge, merged = entry_of(traces[0], 2), entry_of(traces[0], 4)
    assert (bridge["kind"], bridge["size"], bridge["remote_size"]) == ("inter", "1", "3")
    assert expand(bridge["remote_members"]) == [3, 2, 1]
    assert (merged["kind"], expand(merged["members"])) == ("intra", [3, 2, 1, 0])


def test_groups_with_different_tags_may_be_made_in_any_order(launcher):
    ids = []
    for order in ("forwards", "backwards"):
        trace = run_quietly(launcher, traced("communicators", "tagged_groups", order))[1][0]
        ids.append([entry_of(trace, label)["id"] for label in (1, 2)])
    assert ids[0] == ids[1] and len(set(ids[0])) == 2
