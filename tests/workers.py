"""How pytest-xdist's workers share the tests and the machine."""

import contextlib
import ctypes
import fcntl
import os
import threading

import pytest

MOST_WORKERS = 16


def count():
    """A test waits for about as long as it computes, so each core gets two workers."""
    return min(2 * len(os.sched_getaffinity(0)), MOST_WORKERS)


def runs_alone(item):
    return item.get_closest_marker("alone") is not None


def group_of(item):
    """The cases that share a module's fixture go to one worker, which sets it up once."""
    is_shared = any(definitions[-1].scope == "module"
                    for definitions in item._fixtureinfo.name2fixturedefs.values())
    if is_shared and not runs_alone(item):
        return f"{item.path.parent.name}.{item.path.stem}"
    return None


def turn_of(item):
    """Sorts the tests so that the workers seldom wait for one another.

    The installation is staged before much else runs. Groups are long, so they start early.
    The tests that run alone come last, one after another."""
    return runs_alone(item), "staged" not in item.fixturenames, group_of(item) is None


class PastTheTimeLimit(pytest.fail.Exception):
    pass


@contextlib.contextmanager
def time_limit(seconds):
    """Commands have their own time-outs, but pytest may take hours to explain how two long texts
    differ, and the tests that run alone would wait for it.

    A signal would not do, as a worker's tests need not run in its main thread."""
    test, ended = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def interrupt():
        while not ended.wait(seconds):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(test, ctypes.py_object(PastTheTimeLimit))

    threading.Thread(target=interrupt).start()
    try:
        yield
    finally:
        ended.set()


class Machine:
    """A lock that the running tests share, and that one of them can take for itself.

    `directory` is common to all workers."""

    def __init__(self, directory):
        self.directory = directory
        self._in_use = os.open(directory / "in-use.lock", os.O_RDWR | os.O_CREAT)
        self._queue = os.open(directory / "queue.lock", os.O_RDWR | os.O_CREAT)
        self._held = fcntl.LOCK_UN

    def _hold(self, kind):
        fcntl.flock(self._in_use, fcntl.LOCK_UN)
        if kind != fcntl.LOCK_UN:
            # Whoever waits holds the queue, or else new tests could overtake it for ever.
            fcntl.flock(self._queue, fcntl.LOCK_EX)
            fcntl.flock(self._in_use, kind)
            fcntl.flock(self._queue, fcntl.LOCK_UN)
        self._held = kind

    @contextlib.contextmanager
    def taken(self, alone):
        """With `alone` it waits for the other workers' tests to end, and holds back their next."""
        before = self._held
        self._hold(fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        try:
            yield
        finally:
            self._hold(before)
