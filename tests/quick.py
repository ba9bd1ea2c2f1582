"""What `make check-quick` runs: one case of every test that is marked neither `slow` nor `alone`.

So a new test is in it without being listed. suite/test_quick.py checks what it covers.
"""

import zlib
from collections import defaultdict


def select(items):
    """A test's name picks its case, so that the tests share out the write modes among them, and
    a new test changes no other's choice."""
    cases = defaultdict(list)
    for item in items:
        if not (item.get_closest_marker("slow") or item.get_closest_marker("alone")):
            cases[item.path, item.originalname].append(item)
    return {its_cases[zlib.crc32(name.encode()) % len(its_cases)]
            for (_, name), its_cases in cases.items()}
