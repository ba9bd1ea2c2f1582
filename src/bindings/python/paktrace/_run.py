"""A run as pandas frames. The tool reads the files, and this only the tool's tables."""

from __future__ import annotations

import collections
import io
import json
import os
import subprocess
import tempfile
import warnings
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Mapping, Sequence

from ._installation import Error, find_tool

if TYPE_CHECKING:
    import pandas

INTEGER = "Int64"  # It allows for empty cells.
STEP_TYPES = {"component": "str", "step": "int64", "datetime": "str",
              **dict.fromkeys(["tstart", "tend", "duration"], "float64")}
HISTORY_TYPES = {"rank": "int64", "pak": "int64", "component": "str", "memory": INTEGER,
                 **dict.fromkeys(["tstart", "tend", "mpi", "cpu", "waiting"], "float64")}
TIMER_TYPES = {**dict.fromkeys(["component", "path", "name"], "str"),
               **dict.fromkeys(["rank", "depth", "calls"], "int64")}
EVENT_TYPES = {
    **dict.fromkeys(["rank", "pak", "thread", "id", "depth"], "int64"),
    **dict.fromkeys(["component", "type", "name", "grid", "datetime", "role"], "str"),
    **dict.fromkeys(["put_idx", "action", "peer", "tag", "comm", "seq", "bytes", "polls"], INTEGER),
    "unfinished": "bool"}


class IncompleteWarning(UserWarning):
    """A frame lacks something, such as rows that the run dropped. The words are the tool's."""


def run_tool(arguments: Sequence[str], path: Path, out: IO[bytes]) -> list[str]:
    """Returns what it says beside its output."""
    result = subprocess.run([find_tool(), *arguments, "--", path], stdout=out,
                            stderr=subprocess.PIPE, encoding="utf-8", errors="replace")
    notes = [line.partition("pak: ")[2] or line for line in result.stderr.splitlines()]
    if result.returncode != 0:
        raise Error("\n".join(notes) or f"pak {arguments[0]} ended with {result.returncode}")
    out.seek(0)
    return notes


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") else cell


def read_table(table: IO[bytes], types: Mapping[str, str]) -> pandas.DataFrame:
    """Columns without a type are seconds. No text, such as "NA" or "007", becomes anything else."""
    import pandas

    texts = [name for name, kind in types.items() if kind == "str"]
    frame = pandas.read_csv(table, dtype=collections.defaultdict(lambda: "float64", types),
                            keep_default_na=False, na_values=[""])
    for name in texts:
        frame[name] = frame[name].fillna("").map(unguarded)
    return frame.rename(columns=unguarded)


class Run:
    """Each frame is read when it is first used. What it lacks is told in an IncompleteWarning, and
    stays in its `attrs["notes"]`."""

    def __init__(self, path: Path, summary: dict[str, Any], selection: Sequence[str]) -> None:
        self.path = path
        self.summary = summary
        """What `pak summary --json` prints."""
        self._selection = selection

    def __repr__(self) -> str:
        return f"<pak run {str(self.path)!r}, {self.lost_rows} rows lost>"

    @property
    def lost_rows(self) -> int:
        """How many events the whole run has dropped. `summary["coverage"]` says more."""
        return int(self.summary["coverage"]["dropped"])

    @cached_property
    def events(self) -> pandas.DataFrame:
        """A row for each region, put, get or MPI call that the files have."""
        return self._export("events", EVENT_TYPES)

    @cached_property
    def timers(self) -> pandas.DataFrame:
        """A row for each rank and call path."""
        return self._export("timers", TIMER_TYPES)

    @cached_property
    def steps(self) -> pandas.DataFrame:
        """A row for each component and time step, and a column for each timer."""
        return self._export("steps", STEP_TYPES)

    @cached_property
    def history(self) -> pandas.DataFrame:
        """A row for each rank and stretch of the run."""
        return self._export("history", HISTORY_TYPES)

    def _export(self, name: str, types: Mapping[str, str]) -> pandas.DataFrame:
        with tempfile.TemporaryFile() as table:
            try:
                notes = run_tool(["export", f"--format={name}", "--output=-", *self._selection],
                                 self.path, table)
                frame = read_table(table, types)
            except Error as why:
                if name != "history" or table.tell() > 0:  # Only that export may not be empty.
                    raise
                notes = str(why).splitlines()
                frame = read_table(io.BytesIO(",".join(types).encode()), types)
        frame.attrs["notes"] = notes
        if notes:
            warnings.warn("\n".join(notes), IncompleteWarning, stacklevel=4)
        return frame


def load(path: str | os.PathLike[str] = "pak_trace", *, ranks: str | None = None,
         start: float | None = None, end: float | None = None) -> Run:
    """Opens a run, finished or not. The keywords select as `pak export`'s --ranks, --from and --to.
    """
    given = Path(path).absolute()
    with tempfile.TemporaryFile() as out:
        run_tool(["summary", "--json"], given, out)
        summary = json.load(out)
    # All frames must come from this run, even if a later one becomes the latest.
    latest = given / summary["run_id"]
    selection = [f"--{option}={value}" for option, value in
                 (("ranks", ranks), ("from", start), ("to", end)) if value is not None]
    return Run((latest if latest.is_dir() else given).resolve(), summary, selection)
