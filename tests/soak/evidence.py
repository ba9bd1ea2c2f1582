"""Checks the files that a killed writer.c left, against its ledger."""

import json
import re
from collections import Counter

from pak_tool import hang, pak
from tracefiles import OpenFile, Trace, checksum

FIELDS = [b"sst", b'"wind, ""10 m"""', b"'=flux"]
ROW = re.compile(rb"(\d+),(\d+),(\d+),(?:atm|unnamed|),PUT,(.+),writer(\d),(\d),day(\d+),2,1,"
                 rb"(\d+)\.(\d{9}),(\d+)\.(\d{9}),(\d+)\.(\d{9})")
STRICTLY_READ_ROWS = 20
# The kernel gives up a write for a kill only between pages.
PAGE = 4096


def _counts_by_writer(lines, rank):
    """{writer: the counts of its rows}. Checks each cell, much faster than Trace would."""
    counts, threads = {}, {}
    for line in lines:
        match = ROW.fullmatch(line)
        assert match, f"unreadable row {line[:200]!r}"
        row_rank, thread, row_id, name, writer, put_idx, count, *times = match.groups()
        count = int(count)
        assert (int(row_rank), int(row_id), name, int(put_idx), thread) == (
            rank, count + 1, FIELDS[count % 3], count % 4, threads.setdefault(writer, thread)), line
        assert int(times[2] + times[3]) - int(times[0] + times[1]) == int(times[4] + times[5]), line
        counts.setdefault(int(writer), []).append(count)
    return counts


def _read_trace(path, rank, notes):
    data = path.read_bytes()
    *lines, torn = data.split(b"\n")
    if torn:
        assert len(data) % PAGE == 0, f"{path} ends in {torn!r}, not at a page boundary"
        notes["torn last lines"] += 1
    first = next((i + 1 for i, line in enumerate(lines) if line.startswith(b"rank,")), 0)
    end = len(lines)
    while end > first and lines[end - 1].startswith(b"#"):
        end -= 1
    sample = lines[:first] + lines[max(first, end - STRICTLY_READ_ROWS):]
    notes["rows"] += end - first
    return Trace(path, b"\n".join([*sample, b""])), _counts_by_writer(lines[first:end], rank)


def _read_open_file(path, notes):
    """The first section is within one page, so only the totals can be cut short."""
    data = path.read_bytes()
    try:
        return OpenFile(path, data)
    except AssertionError:
        if len(data) < PAGE:
            raise
    notes["torn totals"] += 1
    first_section = re.match(rb"(?s).*?\n# checksum=[^\n]*\n", data)
    assert first_section, f"{path} has no checksum"
    return OpenFile(path, first_section[0] + b"# totals_checksum=%016x\n" % checksum(b""))


def _check_rows(trial, counts, ledger, is_saved):
    for writer, finished in enumerate(ledger.finished):
        found = counts.get(writer, [])
        assert all(a < b for a, b in zip(found, found[1:])), f"writer {writer} repeats a row"
        assert not found or found[-1] <= finished, f"writer {writer} has a row that never was"
        if trial.mode == "at_finalize":
            continue
        if trial.mode == "flight" or trial.max_bytes:
            first_rows = found[:min(len(found), 31)]
            assert trial.max_bytes or first_rows == list(range(len(first_rows))), "no start"
            continue
        assert not found or found[-1] == len(found) - 1, f"writer {writer} has a gap"
        promised = (finished if trial.mode == "instant" else
                    ledger.finished_before_kill[writer] if is_saved else 0)
        assert len(found) >= promised, f"writer {writer} has {len(found)} of {promised} rows"


def check_rank(trial, directory, rank, ledger):
    """Returns a Counter of what was seen."""
    notes = Counter()
    traces, open_files = (list(directory.glob(f"{kind}_*_{rank:06d}.csv"))
                          for kind in ("trace", "open"))
    assert ledger.has_pak <= len(traces) <= 1, f"traces: {traces}"
    assert ledger.has_pak <= len(open_files) <= 1, f"open files: {open_files}"
    # A launcher may follow up with SIGKILL at once.
    is_saved = trial.signal == "SIGTERM" and not trial.ranks and ledger.had_pak_before_kill
    for path in open_files:
        still_open = _read_open_file(path, notes)
        assert {row.type for row in still_open.rows} <= {"REGION", "PUT"}
        last_rows = still_open.comments.get("last_rows", "").translate(str.maketrans(",|", "|,"))
        for writer, counts in _counts_by_writer(last_rows.encode().splitlines(), rank).items():
            assert max(counts) <= ledger.finished[writer], "a last row that never was"
            notes["last rows"] += len(counts)
        assert not is_saved or still_open.comments.get("signal") == "SIGTERM", "open file unsaved"
        if trial.mode == "instant":
            assert still_open.names.count("loop") >= sum(map(bool, ledger.finished))
    for path in traces:
        trace, counts = _read_trace(path, rank, notes)
        _check_rows(trial, counts, ledger, is_saved)
        notes["traces with newest rows"] += "newest_rows" in trace.comments
        if is_saved:
            assert not notes["torn last lines"] + notes["torn totals"], "died in mid-write"
            assert trace.comments.get("signal") == "SIGTERM", "the trace has no status"
            assert notes["rows"] + int(trace.comments["dropped"]) >= sum(
                ledger.finished_before_kill), "rows are neither written nor counted"
    notes["ranks killed inside pak_new"] += not ledger.has_pak
    return notes


def check_tool(directory, notes):
    """The tool must find the rows that were checked, and no damage but what a kill explains."""
    summary = pak("summary", "--json", directory, status=None)
    if notes["rows"] or "no rank has left any figures" not in summary.stderr:
        coverage = json.loads(summary.stdout)["coverage"]
        assert coverage["rows"] == notes["rows"], f"the tool reads {coverage['rows']} rows"
        assert coverage["damaged"] <= notes["torn totals"], "the tool finds damage"
    assert hang(directory).verdict != "finished", "the tool takes the run for finished"
