"""Builds the libraries for soak.c, runs it, and checks its counts.

    python3 -m stacks.soak COUNT
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BUILD_DIR, TIMEOUT

THROWER = """#include <stdexcept>
#include <string>
static int fall(int depth)
{
    std::string cleaned_up(40, 'x');
    if (depth == 0)
        throw std::runtime_error(cleaned_up);
    return fall(depth - 1) + 1;
}
extern "C" int work(int depth)
{
    try {
        fall(depth);
    } catch (std::exception const &) {
        return depth;
    }
    return -1;
}
"""
SLOWEST_RATE = 20  # stacks a second


def soak(directory: Path, count: int, prefix: tuple[str, ...] = ()) -> dict[str, int]:
    libraries = [directory / f"libwork{level}.so" for level in ("-O2", "-O0", "-O1")]
    for library in libraries:
        subprocess.run(["g++", "-shared", "-fPIC", library.stem[-3:], "-x", "c++", "-", "-o",
                        library], input=THROWER, text=True, check=True, timeout=TIMEOUT)
    counts: dict[str, int] = json.loads(subprocess.check_output(
        [*prefix, BUILD_DIR / "tests" / "stacks" / "soak", str(count), *libraries],
        timeout=TIMEOUT + count / SLOWEST_RATE))
    assert counts["samples"] >= count and all(counts.values()), counts
    return counts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(soak(Path(scratch), int(sys.argv[1])))
