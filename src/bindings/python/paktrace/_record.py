"""Timers, puts and gets, through libpak. pak.h says what each call does."""

from __future__ import annotations

import contextlib
import ctypes
import enum
import functools
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_void_p
from typing import TYPE_CHECKING, TextIO

from ._installation import Error, open_library

if TYPE_CHECKING:
    from mpi4py import MPI

GET, PUT = 5, 7
COARSE = 1


class Action(enum.IntEnum):
    """What a put or get did. NONE, REDUCTION and OUT_OF_BOUND move no data."""

    NOT_GIVEN = -1
    NONE = 0
    REDUCTION = 1
    COUPLING = 2
    GET_FOR_RESTART = 4
    PUT_FOR_RESTART = 5
    OUT_OF_BOUND = 8


@functools.lru_cache(maxsize=None)
def libraries() -> tuple[ctypes.CDLL, ctypes.PyDLL]:
    """Calls that may wait go through the first, which lets other Python threads run. The second
    keeps the interpreter's lock, as getting that back could take longer than what is timed."""
    waiting = open_library()
    waiting.pak_new.restype = waiting.pak_default.restype = c_void_p
    return waiting, ctypes.PyDLL(waiting._name, handle=waiting._handle)


def text(value: object) -> bytes | None:
    return None if value is None else str(value).encode(errors="backslashreplace")


def date_text(date: object) -> bytes | None:
    """Takes text, and the dates of datetime, cftime, pandas and NumPy."""
    return text(date.isoformat() if hasattr(date, "isoformat") else date)


def handle_of(comm: MPI.Comm) -> c_void_p:
    from mpi4py import MPI

    # Under `pak run` libpak may have no MPI of its own, but the program's.
    is_running = c_int(1)
    if ask := getattr(libraries()[0], "PMPI_Initialized", None):
        ask(byref(is_running))
    if MPI.Is_initialized() and not is_running:
        raise Error(f"mpi4py uses {MPI.get_vendor()[0]}, in another library than the one that pak "
                    "was built for; build pak with that MPI (configure MPICC=...), or mpi4py with "
                    "pak's")
    return c_void_p(MPI._handleof(comm))


class Pak:
    """Making one is collective over `comm`, and matches `pak_new` on ranks in other languages.

    As in C, a wrong call is a line on stderr and no exception, and a closed pak does nothing.
    """

    def __init__(self, comm: MPI.Comm, capacity: int = 0) -> None:
        pak = libraries()[0].pak_new(handle_of(comm), int(capacity))
        self._adopt(pak, is_owner=True)

    @classmethod
    def default(cls) -> Pak:
        """The pak of the model that embeds Python, which must outlive it and stays the model's.
        If there is none, the result does nothing."""
        borrowed = cls.__new__(cls)
        borrowed._adopt(libraries()[0].pak_default(), is_owner=False)
        return borrowed

    def _adopt(self, pak: int | None, is_owner: bool) -> None:
        self._waiting, self._quick = libraries()
        self._pak = c_void_p(pak)
        self._is_owner = is_owner

    def __enter__(self) -> Pak:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Writes the trace, and waits for no other rank. Without it that happens at exit."""
        pak, self._pak.value = self._pak.value, None
        if self._is_owner:
            self._waiting.pak_delete(c_void_p(pak))

    def set_component(self, name: str, comm: MPI.Comm) -> None:
        """Names the component that consists of the ranks of `comm`."""
        self._quick.pak_set_component(self._pak, text(name), comm.Get_rank(), comm.Get_size())

    def set_metadata(self, key: str, value: object) -> None:
        self._quick.pak_set_metadata(self._pak, text(key), text(value))

    def region(self, name: str) -> Region:
        """A timer, for `with` or as a decorator."""
        return Region(self, self._quick.pak_register(self._pak, text(name)))

    def add_time(self, name: str, seconds: float) -> None:
        """Counts a call that was measured elsewhere, as on a GPU."""
        self._quick.pak_add_time(self._pak, text(name), c_double(seconds))

    def put(self, field: str, datetime: object = None, *, grid: str | None = None,
            put_idx: int = -1) -> Exchange:
        """For `with`, around the sending of a field."""
        return Exchange(self, (text(field), None, text(grid), PUT, int(put_idx),
                               date_text(datetime)))

    def get(self, field: str, datetime: object = None, *, grid: str | None = None) -> Exchange:
        """For `with`, around the receiving of a field."""
        return Exchange(self, (text(field), None, text(grid), GET, -1, date_text(datetime)))

    def declare_coupling(self, source_component: str, source_field: str, target_component: str,
                         target_field: str, *, put_idx: int = -1) -> None:
        """Says which put feeds a get of another name."""
        self._quick.pak_declare_coupling(self._pak, text(source_component), text(source_field),
                                         int(put_idx), text(target_component), text(target_field))

    def step(self, datetime: object = None) -> None:
        """Ends a time step, at that model date."""
        self._quick.pak_step(self._pak, date_text(datetime))

    def flush(self) -> None:
        self._quick.pak_flush_trace(self._pak)

    def report(self, options: str = "", *, file: TextIO | None = None) -> None:
        """Collective. Rank 0 prints the timers of all ranks to `file`, or else to sys.stdout."""
        libc = ctypes.CDLL(None)
        libc.open_memstream.restype = c_void_p
        printed, length = c_char_p(), c_size_t()
        stream = c_void_p(libc.open_memstream(byref(printed), byref(length)))
        self._waiting.pak_report_with(self._pak, stream, text(options))
        if stream:
            libc.fclose(stream)
        report = (printed.value or b"").decode(errors="replace")
        libc.free(printed)
        print(report, end="", file=file, flush=True)


class Region(contextlib.ContextDecorator):
    """It may be entered again, also within itself and by several threads."""

    def __init__(self, owner: Pak, index: int) -> None:
        self._start, self._stop = owner._quick.pak_start, owner._quick.pak_stop
        self._pak = owner._pak
        self._index = max(index, -1)  # An error has been told already.

    def __enter__(self) -> None:
        self._start(self._pak, self._index)

    def __exit__(self, *exception: object) -> None:
        self._stop(self._pak, self._index)


class Exchange:
    """One put or get. Set `action` within the block if it may have moved no data."""

    def __init__(self, owner: Pak, description: tuple[bytes | int | None, ...]) -> None:
        self.action: int = Action.NOT_GIVEN
        self._owner = owner
        self._description = description
        self._handle = -1

    def __enter__(self) -> Exchange:
        self._handle = self._owner._quick.pak_trace_start_ex(
            self._owner._pak, *self._description, int(self.action), COARSE)
        return self

    def __exit__(self, error_type: object, *exception: object) -> None:
        # `pak hang` must not take a put that failed for one that was sent.
        action = Action.NONE if error_type else int(self.action)
        self._owner._quick.pak_trace_stop_as(self._owner._pak, max(self._handle, -1), action)
