"""A strict reader of pak's files, written from doc/formats.md and sharing no code with pak.

Whatever the format does not allow is an AssertionError, so each test also checks the format.
"""

import contextlib
import json
import re
import time
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, unquote_to_bytes

COLUMNS = ("rank,thread,id,component,type,name,grid,put_idx,datetime,action,depth,"
           "tstart,tend,duration").split(",")
HEADER_KEYS = set("format_version run_id rank size world_rank world_size component component_rank "
                  "component_size host pid mode stride interval origin clock clock_offset "
                  "clock_uncertainty".split())
TEXT_COLUMNS = ("component", "name", "grid", "datetime")
MPI_COLUMNS = "peer,tag,comm,seq,bytes,role,awaited_by,completed,polls,last_poll,site".split(",")
TYPES = ("INIT DEF_COMP SYNC_DEF ENDDEF FINALIZE GET AGET PUT REGION UPDATE WAIT STEP MPI "
         "MESSAGE").split()
ROLES = ("send recv collective isend irecv icollective probe wait_all wait_any wait_unknown "
         "sync").split()

_CELL = re.compile(rb'"((?:[^"]|"")*)"|([^,"#\r\n]*)')
_COMMENT = re.compile(rb"# ([a-z_]+(?:\.\d+)?)=([^\n]*)\n")
_VALUE = re.compile(r'(?:[^%,;"\x00-\x1f\x7f]|%[0-9A-Fa-f]{2})*')
_FORMULA_STARTS = tuple("=+-@'\t\r")


def checksum(data):
    h = 0
    for i in range(0, len(data), 8):
        h = (h ^ int.from_bytes(data[i:i + 8], "little")) * 0x9E3779B97F4A7C15 % 2**64
        h ^= h >> 32
    return h


def read_json(path):
    def reject(word):
        raise AssertionError(f"{path} holds {word}, which is not JSON")
    return json.loads(Path(path).read_bytes().decode(), parse_constant=reject)


def _text(column, cell):
    if cell.startswith("'"):
        assert cell[1:].startswith(_FORMULA_STARTS), f"needless guard in {cell!r}"
        return cell[1:]
    negative_year = column == "datetime" and re.match(r"-\d", cell)
    assert negative_year or not cell.startswith(_FORMULA_STARTS), f"unguarded cell {cell!r}"
    return cell


def _convert(column, cell):
    if column in TEXT_COLUMNS:
        return _text(column, cell)
    if column in ("put_idx", "action", "tend", "duration", *MPI_COLUMNS) and not cell:
        return None
    if column in ("peer", "tag") and cell == "any":
        return cell
    if column in ("rank", "thread", "id", "depth", "put_idx", "action",
                  "peer", "tag", "comm", "seq", "bytes", "awaited_by", "polls"):
        assert re.fullmatch(r"\d+", cell), f"{column} is {cell!r}"
        return int(cell)
    if column in ("tstart", "tend", "duration", "completed", "last_poll"):
        assert re.fullmatch(r"-?\d+\.\d{9}", cell), f"{column} is {cell!r}"
        return Decimal(cell)
    if column == "site":
        assert re.fullmatch(r"0x[0-9a-f]+", cell), f"site is {cell!r}"
        return int(cell, 16)
    assert column != "role" or cell in ROLES, f"role is {cell!r}"
    assert column != "type" or cell in TYPES, f"type is {cell!r}"
    return cell


def _parts(value):
    pairs = (part.split(":", 1) for part in value.split(" "))
    return {name: unquote(text) for name, text in pairs}


class CsvFile:
    """What both kinds share.

    header    {key: value} of the comments above the column names
    comments  {key: value} of those below; the last value of a key holds
    rows      objects with an attribute per column: int, str, Decimal (times) or None (empty)
    """

    def __init__(self, path, data=None):
        self.path = Path(path)
        self.data = self.path.read_bytes() if data is None else data
        self.columns = None
        self.rows = []
        self._body_start = None
        self._above, self._below = [], []
        try:
            self._parse()
            self.header = {key: unquote(value) for key, value, _, _ in self._above}
            self.comments = {key: unquote(value) for key, value, _, _ in self._below}
            self._check_header()
            self._check()
        except AssertionError as error:
            raise AssertionError(f"{self.path}: {error}") from None

    @property
    def names(self):
        return [row.name for row in self.rows]

    def entries(self, kind):
        """The parts of the comments `kind.N`, as {N: {part: value}}."""
        found = {}
        for key, value, _, _ in self._below:
            if key.startswith(kind + "."):
                found[int(key[len(kind) + 1:])] = _parts(value)
        return found

    @property
    def steps(self):
        """The parts of the comment `steps`, or None."""
        values = [value for key, value, _, _ in self._below if key == "steps"]
        return _parts(values[-1]) if values else None

    @property
    def metadata(self):
        """{key: value} of pak_set_metadata."""
        return {entry["key"]: entry["value"] for entry in self.entries("metadata").values()}

    def mpi_totals(self, part="calls"):
        """{function: calls, or bytes} from the totals, the threads added up."""
        totals = {}
        for entry in self.entries("mpi").values():
            totals[entry["name"]] = totals.get(entry["name"], 0) + int(entry[part])
        return totals

    def timer_calls(self):
        """{call path: calls} from the totals, the threads added up."""
        timers = self.entries("timer")

        def path(timer):
            return (path(timers[int(timer["parent"])]) if timer["parent"] else ()) + (
                timer["name"],)
        calls = {}
        for timer in timers.values():
            calls[path(timer)] = calls.get(path(timer), 0) + int(timer["calls"])
        return calls

    def _parse(self):
        at = 0
        while at < len(self.data):
            at = self._parse_comment(at) if self.data[at] == ord("#") else self._parse_record(at)

    def _parse_comment(self, at):
        match = _COMMENT.match(self.data, at)
        assert match, f"bad comment {self.data[at:at + 80]!r}"
        value = match[2].decode().rstrip(" ")
        assert _VALUE.fullmatch(value), f"badly escaped value {value!r}"
        comments = self._below if self.columns else self._above
        comments.append((match[1].decode(), value, at, match.end()))
        return match.end()

    def _parse_record(self, at):
        cells = []
        separator = b","
        while separator == b",":
            match = _CELL.match(self.data, at)
            cells.append((match[2] if match[1] is None else match[1].replace(b'""', b'"')).decode())
            separator, at = self.data[match.end():match.end() + 1], match.end() + 1
        assert separator == b"\n", f"bad row near {self.data[max(at - 80, 0):at + 20]!r}"
        if self.columns is None:
            self.columns, self._body_start = cells, at
            return at
        assert not self._below, f"row below a comment: {cells}"
        assert len(cells) == len(self.columns), f"wrong number of cells: {cells}"
        self.rows.append(SimpleNamespace(**{
            column: _convert(column, cell) for column, cell in zip(self.columns, cells)}))
        return at

    def _check_header(self):
        assert self.data.startswith(b"# format_version=1\n"), "no format version on line 1"
        assert self.columns and self.columns[:len(COLUMNS)] == COLUMNS, f"columns {self.columns}"
        if self.header.get("preloaded") == "1":
            assert set(MPI_COLUMNS) <= set(self.columns), f"columns {self.columns}"
        assert not HEADER_KEYS - set(self.header), f"lacks {HEADER_KEYS - set(self.header)}"
        assert all(row.rank == int(self.header["rank"]) for row in self.rows), "foreign row"
        ids = {(row.thread, row.id) for row in self.rows}
        assert len(ids) == len(self.rows), "a row is repeated"

    def _check(self):
        raise NotImplementedError


class Trace(CsvFile):
    """A trace_*.csv."""

    def _check(self):
        for row in self.rows:
            assert row.tend is not None and row.duration == row.tend - row.tstart >= 0, row
        keys = [key for key, _, _, _ in self._below]
        assert keys.count("state") <= 1, "more than one status block"


def _with_changes(data):
    match = re.search(rb"\n# checksum=\w+ *\n(.*)# totals_checksum=\w+\n"
                      rb"# totals_changes=(\w+)([^\n]*)\n\Z", data, re.DOTALL)
    if not match:
        return data
    old, new = match[1], b""
    for change in match[3].split():
        parts = re.fullmatch(rb"(\d+)(?:-(\d+))?:(.*)", change)
        assert parts, f"bad change {change!r}"
        kept, text = int(parts[1]), unquote_to_bytes(parts[3])
        new += old[:kept] + text
        old = old[kept + int(parts[2] or len(text)):]
    return data[:match.start(1)] + new + old + b"# totals_checksum=" + match[2] + b"\n"


class OpenFile(CsvFile):
    """An open_*.csv, with any `totals_changes` applied.

    Reading one that is being written may fail on its checksums.
    """

    def __init__(self, path, data=None):
        super().__init__(path, _with_changes(Path(path).read_bytes() if data is None else data))

    @property
    def last_rows(self):
        """The rows of the comment `last_rows`, oldest first."""
        rows = self.comments.get("last_rows", "").translate(str.maketrans(",|", "|,"))
        return Trace(self.path, self.data[:self._body_start] + rows.encode()).rows

    def _check(self):
        assert all(row.tend is None and row.duration is None for row in self.rows), "finished row"
        sums = [comment for comment in self._below if comment[0].endswith("checksum")]
        assert [key for key, _, _, _ in sums] == ["checksum", "totals_checksum"], sums
        start = self._body_start
        for key, value, line_start, line_end in sums:
            assert value == f"{checksum(self.data[start:line_start]):016x}", f"wrong {key}"
            start = line_end
        assert start == len(self.data), "bytes after the last checksum"


class Component:
    """One component of a report: its keys as attributes, `timers` as {call path: timer}."""

    def __init__(self, fields):
        vars(self).update(fields)
        paths = []
        for timer in fields["timers"]:
            parent = () if timer["parent"] is None else paths[timer["parent"]]
            assert timer["depth"] == len(parent), timer
            paths.append(parent + (timer["name"],))
        assert len(set(paths)) == len(paths), f"a call path is repeated: {paths}"
        self.timers = {path: SimpleNamespace(**timer)
                       for path, timer in zip(paths, fields["timers"])}

    @property
    def calls(self):
        """{call path: calls}, of the paths that were called."""
        return {path: timer.calls for path, timer in self.timers.items() if timer.calls}


class Report:
    """A timer_report.json: its keys as attributes, `components` as {name: Component}."""

    def __init__(self, path):
        fields = read_json(path)
        vars(self).update(fields)
        self.components = {each["name"]: Component(each) for each in fields["components"]}
        assert len(self.components) == len(fields["components"]), "a component is repeated"

    @property
    def component(self):
        """The only component."""
        (component,) = self.components.values()
        return component


class RunDir:
    """A RUN, or a pak-N within one."""

    def __init__(self, path):
        self.path = Path(path).resolve(strict=True)

    def files(self, pattern="*"):
        """Sorted names, hidden files aside."""
        return sorted(path.name for path in self.path.glob(pattern) if path.name[0] != ".")

    def trace(self, rank=0):
        return Trace(self._only(f"trace_*_{rank:06d}.csv"))

    def traces(self):
        """{rank: Trace}"""
        traces = [Trace(self.path / name) for name in self.files("trace_*.csv")]
        by_rank = {int(trace.header["rank"]): trace for trace in traces}
        assert len(by_rank) == len(traces), f"a rank has two traces: {self.files()}"
        return by_rank

    def open_file(self, rank=0):
        return OpenFile(self._only(f"open_*_{rank:06d}.csv"))

    def running_open_file(self, rank=0):
        """The open file of a rank that may be rewriting it: a read that raced is repeated."""
        for _ in range(50):
            with contextlib.suppress(AssertionError):
                return self.open_file(rank)
            time.sleep(0.002)
        return self.open_file(rank)

    def metadata(self):
        return read_json(self.path / "trace_metadata.json")

    def report(self):
        return Report(self.path / "timer_report.json")

    def _only(self, pattern):
        names = self.files(pattern)
        assert len(names) == 1, f"expected one {pattern} among {self.files()}"
        return self.path / names[0]
