"""Builds run directories whose right answers are known by construction.

    run = Run(tmp_path / "run", {"ocean": 2, "ice": 1})     # world ranks 0-1 and 2
    for rank in run.component("ocean"):
        with rank.timer("step"):
            rank.compute(3)                                 # each rank has a clock: rank.now
            rank.get("flux", 1)
        rank.step("2000-01-02T00:00:00")
    run.ranks[2].begin("GET", "sst")                        # never ended: in the open file
    run.ranks[2].keep = slice(-5, None)                     # the other rows were dropped
    pak("summary", run.write())

An MPI row with a `site`, such as site="0x1010", also has the totals of that site. Their addresses
lie in `rank.module`, by default a binary that does not exist.

Times are seconds. The totals always agree with the events, whatever rows are kept.
"""

import contextlib
import json
import re
from collections import namedtuple
from decimal import Decimal
from pathlib import Path
from urllib.parse import quote

from tracefiles import COLUMNS, MPI_COLUMNS, TEXT_COLUMNS, checksum

ORIGIN = 1_700_000_000
EXCHANGES = ("GET", "AGET", "PUT", "UPDATE", "WAIT")
TIME_COLUMNS = ("tstart", "tend", "duration", "completed", "last_poll")

# `offset` is that of the byte after one in the instruction; `start` may be None.
Frame = namedtuple("Frame", "binary build_id offset start")


def _time(seconds):
    return f"{seconds:.9f}"


def _value(value):
    if isinstance(value, float):
        return _time(value)
    return "" if value is None else quote(str(value), safe=":/+@")


def _comments(**values):
    return "".join(f"# {key}={_value(value)}\n" for key, value in values.items())


def _entry(key, parts):
    return f"# {key}=" + " ".join(f"{name}:{_value(parts[name])}" for name in parts) + "\n"


def _cell(column, value):
    if value is None:
        return ""
    if column in TIME_COLUMNS:
        return _time(value)
    if column == "site" and isinstance(value, int):
        return hex(value)
    if column not in (*TEXT_COLUMNS, "timer"):
        return str(value)
    text = "'" + value if value.startswith(tuple("=+-@'\t\r")) else value
    return '"' + text.replace('"', '""') + '"' if re.search('[,"#\r\n]', text) else text


def _moves_data(row):
    return row.get("action") not in (0, 1, 8)


def _waits(row):
    return row["type"] in EXCHANGES and row["type"] != "UPDATE" and _moves_data(row)


class Rank:
    """One process. Set any of the attributes in the first group before Run.write."""

    def __init__(self, run, rank, component, component_rank, component_size):
        self.now = 0.0  # also when the rank ends
        self.state = None  # finished, or running if events are open
        self.status = {}  # further keys of the status, such as {"exit_status": 3}
        self.keep = slice(None)  # which rows the trace has: a slice or a list of them
        self.truncated = False  # by YAC_PAK_TRACE_MAX_BYTES
        self.missing = False  # leaves no files
        self.metadata = {}
        self.clock_checks = []  # (time, ahead, uncertainty)
        self.anchors = []  # (time, the wall clock's seconds since ORIGIN)
        self.header = {}  # overrides
        self.counts = {}  # further keys of the totals, such as {"catches_sigterm": 0}
        self.totals = {}  # overrides, such as {"field": [{part: value}]}
        self.records = {}  # further totals without a number, such as {"look": {part: value}}
        self.module = dict(path="/nowhere/model", base="0x0", begin="0x1", end=hex(2**47),
                           build_id="")
        self.sampling = {}  # overrides of what `sample` adds up to, such as {"lost": 1.0}

        self.run, self.rank, self.component = run, rank, component
        self.component_rank, self.component_size = component_rank, component_size
        self.rows, self.open, self.steps = [], [], []
        self.merged_steps = []  # how many steps each of the first rows of the steps file sums
        self._ids, self._paths, self._timers, self._couplings = {}, {}, {}, []
        self._step_start, self._in_step = 0.0, {}
        self._samples, self._binaries, self._within = {}, {}, {}

    def compute(self, seconds):
        self.now += seconds

    def until(self, time):
        self.now = float(time)

    def begin(self, type, name, thread=0, **columns):
        """Opens an event now, and returns its row. Takes any column."""
        self._ids[thread] = self._ids.get(thread, -1) + 1
        row = {"rank": self.rank, "thread": thread, "id": self._ids[thread], "type": type,
               "component": self.component, "name": name, "tstart": self.now,
               "depth": sum(each["thread"] == thread for each in self.open), **columns}
        self.open.append(row)
        return row

    def end(self, row):
        self.open.remove(row)
        row.update(tend=self.now, duration=self.now - row["tstart"])
        self.rows.append(row)
        part = "mpi" if row["type"] == "MPI" else "exchanges" if _waits(row) else None
        if part and len(path := self._paths.get(row["thread"], ())) > 1:
            self._within[path][part] = self._within[path].get(part, 0.0) + row["duration"]
        return row

    def event(self, type, name, seconds=0, **columns):
        row = self.begin(type, name, **columns)
        self.compute(seconds)
        return self.end(row)

    def get(self, field, seconds=0, **columns):
        return self.event("GET", field, seconds, **columns)

    def put(self, field, seconds=0, **columns):
        return self.event("PUT", field, seconds, **columns)

    def mpi(self, function, seconds=0, **columns):
        return self.event("MPI", function, seconds, **columns)

    def send(self, peer, size, seconds=0, tag=0):
        return self.mpi("MPI_Send", seconds, role="send", peer=peer, tag=tag, comm=0, bytes=size)

    def recv(self, peer, size, seconds=0, tag=0):
        return self.mpi("MPI_Recv", seconds, role="recv", peer=peer, tag=tag, comm=0, bytes=size)

    def collective(self, function, seconds=0, size=0, root=None):
        """On MPI_COMM_WORLD."""
        return self.mpi(function, seconds, role="collective", comm=0, bytes=size, peer=root,
                        seq=sum(row.get("role") == "collective" for row in self.rows))

    @contextlib.contextmanager
    def timer(self, name, thread=0):
        """A REGION row that also has totals."""
        outer = self._paths.get(thread, (thread,))
        path = self._paths[thread] = (*outer, name)
        self._timers.setdefault(path, [0, 0.0, 0.0])
        self._within.setdefault(path, {"mpi": 0.0} if self.run.preloaded else {})
        row = self.begin("REGION", name, thread)
        yield row
        seconds = self.end(row)["duration"]
        self._paths[thread] = outer
        for table, own, parent in ((self._timers, path, outer), (self._in_step, name, outer[-1])):
            calls, inclusive, exclusive = table.get(own, (0, 0.0, 0.0))
            table[own] = [calls + 1, inclusive + seconds, exclusive + seconds]
            if len(outer) > 1:
                table.setdefault(parent, [0, 0.0, 0.0])[2] -= seconds

    def timed(self, name, seconds, thread=0):
        with self.timer(name, thread):
            self.compute(seconds)

    def step(self, datetime=""):
        """Call it outside all timers."""
        self.event("STEP", "step", datetime=datetime)
        self.steps.append((datetime, self._step_start, self.now, self._in_step))
        self._step_start, self._in_step = self.now, {}

    def declare(self, source_component, source_field, target_component, target_field,
                put_idx=None):
        self._couplings.append(dict(
            source_component=source_component, source_field=source_field, put_idx=put_idx,
            target_component=target_component, target_field=target_field))

    def sample(self, seconds, *frames):
        """CPU time in a stack of Frames, outermost first. None stands for unknown callers."""
        parent = None
        for frame in frames:
            _, node = self._samples.setdefault((parent, frame), (len(self._samples), {}))
            node.update(parent=parent, **(self._frame_parts(frame) if frame else {}))
            parent = self._samples[parent, frame][0]
        node["self"] = node.get("self", 0.0) + seconds

    def _frame_parts(self, frame):
        binary = str(frame.binary), frame.build_id
        number = self._binaries.setdefault(binary, len(self._binaries)) if frame.binary else ""
        start = {} if frame.start is None else {"start": hex(frame.start)}
        return {"frame": f"{number}@{frame.offset:#x}", **start}

    def _sampling(self):
        cpu = float(sum(node.get("self", 0) for _, node in self._samples.values()))
        return {**dict(hertz=100, count=round(100 * cpu), cpu=cpu, lost=0.0), **self.sampling}

    def _timer_totals(self):
        numbers = {path: number for number, path in enumerate(self._timers)}
        return [dict(name=path[-1], parent=numbers.get(path[:-1]), thread=path[0], calls=calls,
                     inclusive=inclusive, exclusive=exclusive, running=0, **self._within[path])
                for path, (calls, inclusive, exclusive) in self._timers.items()]

    def _groups(self, types, *columns):
        groups = {}
        for row in self.rows:
            if row["type"] in types:
                groups.setdefault(tuple(map(row.get, columns)), []).append(row)
        return [(dict(zip(columns, key)), rows) for key, rows in groups.items()]

    @staticmethod
    def _sums(rows):
        durations = [float(row["duration"]) for row in rows]
        return dict(calls=len(rows), seconds=sum(durations), longest=max(durations))

    def _field_totals(self):
        totals = []
        for key, rows in self._groups(EXCHANGES, "thread", "type", "name", "component", "grid",
                                      "put_idx"):
            del key["thread"]
            dates = [row.get("datetime") for row in rows if _moves_data(row)]
            totals.append(dict(**key, **self._sums(rows), transfers=len(dates),
                               date=dates[-1] if dates else None))
        return totals

    def _site_totals(self):
        """In order of first use. A row with `polls` counts as one call, like any other."""
        sites, last_end = {}, {}
        calls = [row for row in self.rows + self.open if row["type"] == "MPI"]
        for row in sorted(calls, key=lambda row: (row["thread"], row["id"])):
            thread, address = row["thread"], row.get("site")
            previous = last_end.get(thread, row["tstart"])
            last_end[thread] = row.get("tend", row["tstart"])
            if address is None:
                continue
            address = hex(address) if isinstance(address, int) else address
            site = sites.setdefault((thread, row["name"], address), dict(
                name=row["name"], address=address, thread=thread, calls=0, seconds=0.0, bytes=0,
                before=0.0))
            if "tend" in row:
                site["calls"] += 1
                site["seconds"] += row["duration"]
                site["bytes"] += row.get("bytes") or 0
                site["before"] += max(row["tstart"] - previous, 0)
        return list(sites.values())

    def _peer_totals(self):
        totals = []
        for key, rows in self._groups(("MPI", "MESSAGE"), "peer"):
            sent, received = ([row["bytes"] for row in rows if row.get("role") in roles]
                              for roles in (("send", "isend"), ("recv", "irecv")))
            if sent or received:
                totals.append(dict(rank=key["peer"], sent=len(sent), sent_bytes=sum(sent),
                                   received=len(received), received_bytes=sum(received)))
        return totals

    def _world(self):
        size = len(self.run.ranks)
        return dict(id=0, kind="intra", size=size, rank=self.rank, freed=0,
                    members=f"0-{size - 1}" if size > 1 else "0",
                    collectives=sum(row.get("role") == "collective" for row in self.rows))

    def _totals(self, row_count):
        sites = self._site_totals()
        lists = {
            "metadata": [dict(key=key, value=value) for key, value in self.metadata.items()],
            "timer": self._timer_totals(),
            "field": self._field_totals(),
            "coupling": self._couplings,
            "clock_check": [dict(zip(("time", "ahead", "uncertainty"), map(float, check)))
                            for check in self.clock_checks],
            "wall_clock": [dict(time=float(time), unix=f"{ORIGIN + Decimal(str(wall)):.9f}")
                           for time, wall in self.anchors],
            "mpi": [dict(**key, **self._sums(rows), bytes=sum(r.get("bytes") or 0 for r in rows))
                    for key, rows in self._groups(("MPI",), "name", "thread")],
            "peer": self._peer_totals(),
            "site": sites,
            "module": [self.module] if sites else [],
            "comm": [self._world()] if self.run.preloaded else [],
            "sample": [node for _, node in self._samples.values()],
            "binary": [dict(path=path, build_id=its_id) for path, its_id in self._binaries],
            **self.totals,
        }
        text = _comments(totals_updated=self.now, rows=row_count, filtered=0, refused=0,
                         untotalled=0, **self.counts)
        if self.steps:
            text += _entry("steps", dict(count=len(self.steps), cores=1))
        text += "".join(_entry(key, parts) for key, parts in self.records.items())
        if self._samples or self.sampling:
            text += _entry("sampling", self._sampling())
        return text + "".join(_entry(f"{kind}.{number}", parts) for kind in lists
                              for number, parts in enumerate(lists[kind]))

    def _head(self):
        size = len(self.run.ranks)
        return _comments(**{**dict(
            format_version=1, run_id=self.run.path.name, rank=self.rank, size=size,
            world_rank=self.rank, world_size=size, component=self.component,
            component_rank=self.component_rank, component_size=self.component_size,
            host=f"node{self.rank // 4}", pid=1000 + self.rank, mode=self.run.mode,
            stride=self.run.stride, interval=1.0, origin=float(ORIGIN), clock="monotonic",
            clock_offset=0.0, clock_uncertainty=0.0,
            **({"preloaded": 1} if self.run.preloaded else {})), **self.header,
        }) + ",".join(self.run.columns) + "\n"

    def _lines(self, rows):
        return "".join(",".join(_cell(column, row.get(column)) for column in self.run.columns)
                       + "\n" for row in rows)

    def _step_file(self):
        text = _comments(format_version=1, run_id=self.run.path.name, rank=self.rank,
                         world_rank=self.rank, component=self.component)
        merged = self.merged_steps
        text += _comments(merged="max_bytes") if merged else ""
        text += "step,datetime,tstart,tend,timer,calls,inclusive,exclusive"
        text += ",step_count,first_step,longest_step\n" if merged else "\n"
        first = 1
        for count in merged + [1] * (len(self.steps) - sum(merged)):
            dates, starts, ends, tables = zip(*self.steps[first - 1:first - 1 + count])
            step = (f"{first + count - 1},{_cell('datetime', dates[-1])},{_time(starts[0])},"
                    f"{_time(ends[-1])}")
            for name in dict.fromkeys(name for table in tables for name in table):
                calls, inclusive, exclusive = map(
                    sum, zip(*(table[name] for table in tables if name in table)))
                text += f"{step},{_cell('timer', name)},{calls},{_time(inclusive)},"
                text += _time(exclusive) + (f",{count},,\n" if merged else "\n")
            longest = max(end - start for start, end in zip(starts, ends))
            text += f"{step},,,{_time(ends[-1] - starts[0])},"
            text += f",{count},{first},{_time(longest)}\n" if merged else "\n"
            first += count
        return text

    def write(self):
        slices = self.keep if isinstance(self.keep, list) else [self.keep]
        rows = [row for each in slices for row in self.rows[each]]
        state = self.state or ("running" if self.open else "finished")
        status = _comments(**{**dict(state=state, updated=self.now, unchanged_for=0.0,
                                     progress=2 * len(self.rows) + len(self.open),
                                     dropped=len(self.rows) - len(rows)), **self.status})
        totals = self._totals(len(rows))
        stem = re.sub(r"[^A-Za-z0-9._-]", "_", self.component)[:64]
        trace = self._head() + self._lines(rows) + "# truncated=max_bytes\n" * self.truncated
        files = {f"trace_{stem}_{self.rank:06d}.csv":
                 trace + ("" if state == "running" else status + totals)}
        if state != "finished" or self.open:
            first = self._lines(self.open) + status
            files[f"open_{stem}_{self.rank:06d}.csv"] = (
                f"{self._head()}{first}# checksum={checksum(first.encode()):016x}\n"
                f"{totals}# totals_checksum={checksum(totals.encode()):016x}\n")
        if self.steps and self.component_rank == 0:
            files[f"timer_stats_{stem}.csv"] = self._step_file()
        for name, text in files.items():
            (self.run.path / name).write_bytes(text.encode())


class Run:
    """`components` is {name: size}, in order of world rank. MPI rows need `preloaded`."""

    def __init__(self, path, components, preloaded=False, stride=1, mode="live", metadata=None):
        self.path, self.preloaded, self.stride, self.mode = Path(path), preloaded, stride, mode
        self.columns = COLUMNS + (MPI_COLUMNS if preloaded else [])
        self.overrides = {}  # of trace_metadata.json's keys
        self.ranks = []
        for name, size in components.items():
            for component_rank in range(size):
                self.ranks.append(Rank(self, len(self.ranks), name, component_rank, size))
                self.ranks[-1].metadata = dict(metadata or {})

    def component(self, name):
        return [rank for rank in self.ranks if rank.component == name]

    def write(self):
        """Returns the run's directory."""
        self.path.mkdir(parents=True, exist_ok=True)
        for rank in self.ranks:
            if not rank.missing and rank.component_rank % self.stride == 0:
                rank.write()
        first = self.ranks[0]
        (self.path / "trace_metadata.json").write_text(json.dumps({**dict(
            format_version=1, run_id=self.path.name, size=len(self.ranks),
            world_size=len(self.ranks), start_time="2023-11-14T22:13:20Z", columns=self.columns,
            settings=dict(trace=True, stride=self.stride, write_mode=self.mode),
            complete=not first.open and first.state in (None, "finished"),
            command_line=["model"], library_version="0", mpi_version="none", job_id=None,
            host="node0", clock="monotonic", metadata=first.metadata,
            **(dict(preloaded=True, clock_aligned=True) if self.preloaded else {})),
            **self.overrides}))
        return self.path
