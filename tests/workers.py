"""How pytest-xdist's workers share the tests and the machine."""

import contextlib
import fcntl
import os

MOST_WORKERS = 16


def count():
    """A test waits for about as long as it computes, so each core gets two workers."""
    return min(2 * len(os.sched_getaffinity(0)), MOST_WORKERS)


def group_of(item):
    """The cases that share a module's fixture go to one worker, which sets it up once."""
    is_shared = any(definitions[-1].scope == "module"
                    for definitions in item._fixtureinfo.name2fixturedefs.values())
    return f"{item.path.parent.name}.{item.path.stem}" if is_shared else None


class Machine:
    """A lock that the running tests share, and that one of them can take for itself.

    `directory` is common to all workers."""

    def __init__(self, directory):
        self.directory = directory
        self._in_use = os.open(directory / "in-use.lock", os.O_RDWR | os.O_CREAT)
        self._queue = os.open(directory / "queue.lock", os.O_RDWR | os.O_CREAT)

    def _take(self, kind):
        # Whoever waits holds the queue, or else new tests could overtake it for ever.
        fcntl.flock(self._in_use, fcntl.LOCK_UN)
        fcntl.flock(self._queue, fcntl.LOCK_EX)
        fcntl.flock(self._in_use, kind)
        fcntl.flock(self._queue, fcntl.LOCK_UN)

    @contextlib.contextmanager
    def shared(self):
        self._take(fcntl.LOCK_SH)
        try:
            yield
        finally:
            fcntl.flock(self._in_use, fcntl.LOCK_UN)

    @contextlib.contextmanager
    def alone(self):
        """Within shared(): waits for the other workers' tests to end, and holds back their next."""
        self._take(fcntl.LOCK_EX)
        try:
            yield
        finally:
            self._take(fcntl.LOCK_SH)
