"""What the benchmarks in Python share: choosing cases, a place to run, and saying how they went."""

import argparse
import contextlib
import fnmatch
import sys
import tempfile

import harness


def require(condition, message):
    if not condition:
        sys.exit(f"bench: {message}")


def goal(text, is_met):
    print(f"  {text}: {'met' if is_met else 'MISSED'}", flush=True)


@contextlib.contextmanager
def new_launcher(parent):
    with tempfile.TemporaryDirectory(prefix="pak-bench-", dir=parent) as directory:
        with contextlib.closing(harness.Launcher(directory)) as launcher:
            yield launcher


def parser_for(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("patterns", nargs="*", default=["*"], help="the cases to run")
    parser.add_argument("--list", action="store_true", help="name the cases")
    parser.add_argument("--dir", default=".", help="where to write, about 100 bytes a row")
    parser.add_argument("--rounds", type=int, default=3)
    return parser


def run_cases(cases, options):
    for name, case in cases.items():
        if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns):
            print(name, flush=True)
            if not options.list:
                case(options)
