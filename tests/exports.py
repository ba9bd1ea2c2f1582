"""Runs `pak export` and reads the result back, checked for what always holds. Times are in ns."""

import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict, namedtuple
from decimal import Decimal
from pathlib import Path

import pytest

import harness
from pak_tool import pak

SECOND = 10**9
HAS_OTF2 = "#define HAVE_OTF2 1" in (harness.BUILD_DIR / "config.h").read_text()

Slice = namedtuple("Slice", "rank track name start end args")
Message = namedtuple("Message", "sender receiver comm tag size sent received")


def nanoseconds(seconds):
    return int(Decimal(str(seconds)) * SECOND)


class Perfetto:
    """`slices` and `marks`; `arrows` as (kind, Slice, Slice), bound the way a viewer binds them."""

    def __init__(self, run, *options, **keywords):
        result = pak("export", "--format", "perfetto", "-o", "-", *options, run, **keywords)
        self.messages = result.stderr
        document = json.loads(result.stdout, parse_float=Decimal)
        self.shift, self.uncertainty, self.estimate, self.early_receives = (
            document["otherData"][key] for key in (
                "time_shift_ns", "clock_uncertainty_ns", "clock_estimate_ns", "early_receives"))
        by_phase = defaultdict(list)
        for event in document["traceEvents"]:
            assert event.get("ts", 0) >= 0 and event.get("dur", 0) >= 0, event
            by_phase[event["ph"]].append(event)
        assert set(by_phase) <= set("MXisf")
        self.processes = {event["pid"]: event["args"]["name"] for event in by_phase["M"]
                          if event["name"] == "process_name"}
        self.statement = next((event["args"]["labels"] for event in by_phase["M"]
                               if event["name"] == "process_labels"), None)
        notes = [event["name"] for event in by_phase["i"] if event["s"] == "p"]
        assert notes == ([self.statement] if self.statement else [])
        names = [(event["tid"], event["args"]["name"]) for event in by_phase["M"]
                 if event["name"] == "thread_name"]
        self._names = dict(names)
        assert len(self._names) == len(names) and not set(self._names) & set(self.processes)
        self.marks = [self._slice(event) for event in by_phase["i"] if event["s"] == "t"]
        self.slices, self._tracks, self._arrivals = [], defaultdict(list), set()
        with_arrivals = defaultdict(list)
        for event in by_phase["X"]:
            each, track = self._slice(event), (event["pid"], event["tid"])
            if event["cat"] == "ARRIVAL":
                self._arrivals.add((*track, each.start))
            else:
                self.slices.append(each)
                self._tracks[track].append(each)
            with_arrivals[track].append(each)
        for track in self._tracks.values():
            self._check_nesting(track)
        for track in with_arrivals.values():
            self._check_nesting(sorted(track, key=lambda each: each.start))
        self.arrows = self._arrows(by_phase["s"], by_phase["f"])

    def _time(self, event):
        return int(event["ts"] * 1000) - self.shift

    def _slice(self, event):
        start = self._time(event)
        return Slice(event["pid"], self._names[event["tid"]], event["name"], start,
                     start + int(event.get("dur", 0) * 1000), event["args"])

    @staticmethod
    def _check_nesting(track):
        assert [each.start for each in track] == sorted(each.start for each in track)
        stack = []
        for each in track:
            while stack and stack[-1].end <= each.start:
                stack.pop()
            assert not stack or each.end <= stack[-1].end, (stack[-1], each)
            stack.append(each)

    def _enclosing(self, event):
        time = self._time(event)
        return [each for each in self._tracks[event["pid"], event["tid"]]
                if each.start <= time < max(each.end, each.start + 1)][-1]

    def _arrows(self, starts, ends):
        by_id = {event["id"]: event for event in ends}
        assert sorted(by_id) == sorted(event["id"] for event in starts)
        assert len(by_id) == len(ends)
        arrows = []
        for start in starts:
            end = by_id[start["id"]]
            assert start["ts"] < end["ts"] and end["bp"] == "e"
            assert (start["cat"], start["name"]) == (end["cat"], end["name"])
            sender, receiver = self._enclosing(start), self._enclosing(end)
            # From version 52 on, Perfetto points from the slice that starts first.
            has_arrival = (end["pid"], end["tid"], self._time(end)) in self._arrivals
            assert sender.start < (self._time(end) if has_arrival else receiver.start)
            arrows.append((start["cat"], sender, receiver))
        return arrows

    @property
    def calls(self):
        return [each for each in self.slices if "requests" not in each.track]

    def between(self, kind):
        return [(start, end) for own, start, end in self.arrows if own == kind]


class Otf2:
    """`calls` as Slice; `transfers` as Message, paired by counting as viewers do; `collectives`
    as {comm: {rank: [(operation, root's world rank, sent, received), ...]}}."""

    def __init__(self, run, *options, read=True):
        if not HAS_OTF2 or not shutil.which("otf2-print"):
            pytest.skip("needs a build with OTF2, and otf2-print")
        self._otf2 = pytest.importorskip("otf2")
        self.path = Path(tempfile.mkdtemp(dir=Path(run).parent)) / "archive"
        self.messages = pak("export", "--format", "otf2", "-o", self.path, *options, run).stderr
        anchor = self.path / "traces.otf2"
        printed = subprocess.run(["otf2-print", "-Werror", "--show-all", anchor],
                                 capture_output=True, timeout=harness.TIMEOUT)
        assert (printed.returncode, printed.stderr) == (0, b"")
        self.text = printed.stdout.decode()
        assert "INVALID" not in self.text
        self.statement = re.search(r"^Description +(.*)", self.text, re.M)[1]
        self.uncertainty, self.estimate, self.early_receives = (
            int(re.search(rf"PAK::{name}\nProperty value +(\d+)", self.text)[1])
            for name in ("CLOCK_UNCERTAINTY_NS", "CLOCK_ESTIMATE_NS", "EARLY_RECEIVES"))
        if read:
            with self._otf2.reader.open(str(anchor)) as trace:
                self._read(trace)

    @staticmethod
    def _rank(location):
        return int(location.group.name.rpartition(" ")[2])

    def _read(self, trace):
        self.clock = trace.definitions.clock_properties
        self.hosts = {group.name: group.system_tree_parent.name
                      for group in trace.definitions.location_groups}
        self.comms = {comm.name: [self._rank(member) for member in comm.group.members]
                      for comm in trace.definitions.comms}
        self.calls, self.inside = [], Counter()
        self.collectives = defaultdict(lambda: defaultdict(list))
        self._stacks, self._requests = defaultdict(list), {}
        self._sends, self._receives = defaultdict(list), defaultdict(list)
        counts, latest = Counter(), {}
        for location, event in trace.events:
            assert latest.get(location, self.clock.global_offset) <= event.time
            assert event.time <= self.clock.global_offset + self.clock.trace_length
            latest[location] = event.time
            counts[location] += 1
            self._take(location, event)
        assert not any(self._stacks.values())
        assert all(counts[each] == each.number_of_events for each in trace.definitions.locations)
        assert set(self._sends) == set(self._receives)
        self.transfers = []
        for channel, sends in self._sends.items():
            receives = sorted(self._receives[channel])
            assert [size for _, size in sends] == [size for _, _, size in receives]
            self.transfers += [Message(*channel, size, sent, received)
                               for (sent, size), (_, received, _) in zip(sends, receives)]
        for comm, ranks in self.collectives.items():
            assert sorted(ranks) == sorted(self.comms[comm])
            assert len({len(calls) for calls in ranks.values()}) == 1

    def _take(self, location, event):
        kind, rank, stack = type(event).__name__, self._rank(location), self._stacks[location]
        if kind == "Enter":
            stack.append(event)
        elif kind == "Leave":
            enter = stack.pop()
            assert enter.region == event.region
            args = {key.name: value for key, value in (enter.attributes or {}).items()}
            self.calls.append(Slice(rank, location.name, enter.region.name, enter.time, event.time,
                                    args))
        else:
            self.inside[kind, stack[-1].region.name if stack else None] += 1
            self._take_operation(kind, rank, event)

    def _take_operation(self, kind, rank, event):
        posted = (event.time, getattr(event, "request_id", 0))
        if kind in ("MpiIsend", "MpiIrecvRequest", "NonBlockingCollectiveRequest"):
            assert self._requests.setdefault((rank, event.request_id), posted) is posted
        elif hasattr(event, "request_id"):
            posted = self._requests.pop((rank, event.request_id))
        if not hasattr(event, "communicator"):
            return
        comm = event.communicator.name
        members = self.comms[comm]
        assert rank in members
        if kind in ("MpiSend", "MpiIsend"):
            self._sends[rank, members[event.receiver], comm, event.msg_tag].append(
                (event.time, event.msg_length))
        elif kind in ("MpiRecv", "MpiIrecv"):
            self._receives[members[event.sender], rank, comm, event.msg_tag].append(
                (posted, event.time, event.msg_length))
        else:
            root = members[event.root] if event.root < len(members) else None
            operation = str(event.collective_op).rpartition(".")[2]
            self.collectives[comm][rank].append(
                (operation, root, event.size_sent, event.size_received))
