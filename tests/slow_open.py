"""The tool with a delay on each open. For tests/bench/opens.py and tests/cli/test_slow_opens.py."""

import os
from collections import Counter

from harness import BUILD_DIR

LIBRARY = BUILD_DIR / "tests" / "bench" / ".libs" / "slow_open.so"


def environment(log, microseconds, threads=None):
    """With `threads`, only so many can be started."""
    return {"LD_PRELOAD": str(LIBRARY), "SLOW_OPEN_LOG": str(log),
            "SLOW_OPEN_US": str(microseconds),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            **({} if threads is None else {"SLOW_OPEN_THREADS": str(threads)})}


def opens_in(log):
    """How often each name was opened by the main thread, and by the others."""
    opens = {"main": Counter(), "ahead": Counter()}
    for line in log.read_text().splitlines():
        who, name = line.split(" ", 1)
        opens[who][name] += 1
    return opens["main"], opens["ahead"]
