"""What the traces of any correct MPI program must have in common."""

from collections import defaultdict, namedtuple

Checked = namedtuple("Checked", "messages collectives")


def _in_order(trace, *roles):
    return sorted((row for row in trace.rows if row.role in roles),
                  key=lambda row: (row.tstart, row.id))


def _members(text):
    """The ranks of a list such as 0-6/2+9."""
    ranks = []
    for part in text.split("+"):
        span, _, step = part.partition("/")
        first, _, last = span.partition("-")
        ranks += range(int(first), int(last or first) + 1, int(step or 1))
    return ranks


def check_messages(traces):
    """Each channel's receives have the sizes of its sends, in order. Gives their number."""
    sent, received = defaultdict(list), defaultdict(list)
    for rank, trace in traces.items():
        for row in _in_order(trace, "send", "isend"):
            sent[rank, row.peer, row.comm, row.tag].append(row.bytes)
        for row in _in_order(trace, "recv", "irecv"):
            received[row.peer, rank, row.comm, row.tag].append(row.bytes)
    for channel in {*sent, *received}:
        assert all(isinstance(part, int) for part in channel), f"unresolved: {channel}"
        assert None not in sent[channel], f"a send of unknown size: {channel}"
        assert sent[channel] == received[channel], f"(from, to, comm, tag) = {channel}"
    return sum(map(len, sent.values()))


def check_collectives(traces):
    """Each communicator's members made the same calls with the same roots. Gives their number."""
    calls, members = defaultdict(lambda: defaultdict(list)), {}
    for rank, trace in traces.items():
        for row in _in_order(trace, "collective", "icollective"):
            calls[row.comm][rank].append((row.seq, row.name, row.peer))
        for entry in trace.entries("comm").values():
            ranks = sorted(_members(entry["members"]))
            assert members.setdefault(int(entry["id"]), ranks) == ranks, entry
    assert None not in calls, "a collective on an unknown communicator"
    total = 0
    for comm, by_rank in calls.items():
        first, *others = by_rank.values()
        assert [seq for seq, _, _ in first] == list(range(len(first))), f"comm {comm}"
        assert all(other == first for other in others), f"comm {comm}"
        if comm in members:  # the totals forget those that were freed long ago
            assert sorted(by_rank) == members[comm], f"comm {comm}"
        total += len(first)
    return total


def check_run(run, ranks):
    traces = run.traces()
    assert sorted(traces) == list(range(ranks))
    for trace in traces.values():
        assert (trace.comments["state"], trace.comments["dropped"]) == ("finished", "0")
    return Checked(check_messages(traces), check_collectives(traces))
