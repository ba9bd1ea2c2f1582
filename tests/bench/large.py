"""Every command of the tool on a very large run, under limits. See doc/performance.md."""

import argparse
import fnmatch
import multiprocessing
import sys
import tempfile
from pathlib import Path

from large_run import CASES, LargeRun, Limits


def is_right(run, case, outcome):
    """In a process of its own, since a command's peak memory starts at that of its parent."""
    checker = multiprocessing.get_context("fork").Process(target=run.check, args=(case, outcome))
    checker.start()
    checker.join()
    return checker.exitcode == 0


def measure(run, name, case, limits):
    outcome = run.execute(case, limits)
    usage = outcome.usage
    written = sum(path.stat().st_size for path in (run.stdout, run.out, *run.out.glob("**/*"))
                  if path.is_file())
    result = is_right(run, case, outcome)
    print(f"{name:32}{outcome.seconds:8.1f}{usage.ru_utime:8.1f}{usage.ru_stime:8.1f}"
          f"{usage.ru_maxrss / 1024:9.0f}{written / 1e6:11.3f}  {'right' if result else 'FAILED'}",
          flush=True)
    run.remove_output()
    return result


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="the cases to run")
    parser.add_argument("--list", action="store_true", help="name the cases")
    parser.add_argument("--dir", default=".", help="where to write, about 80 KB a rank")
    parser.add_argument("--ranks", type=int, default=100_000)
    parser.add_argument("--steps", type=int, default=2)
    parser.add_argument("--timers", type=int, default=20)
    parser.add_argument("--descriptors", type=int, default=256, help="as ulimit -n")
    parser.add_argument("--megabytes", type=int, default=1024, help="as ulimit -v, in MiB")
    options = parser.parse_args()
    if options.ranks < 1004:
        parser.error("--ranks takes at least 1004")
    return options


def main():
    options = parse_options()
    limits = Limits(options.descriptors, options.megabytes)
    results = []
    for ending in "finished", "hung":
        cases = {name: case for case in CASES for name in [f"large-{ending}-{case.name}"]
                 if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns)}
        if options.list or not cases:
            sys.stdout.writelines(f"{name}\n" for name in cases)
            continue
        with tempfile.TemporaryDirectory(prefix="pak-bench-", dir=options.dir) as directory:
            run = LargeRun(Path(directory), options.ranks, ending == "hung", options.steps,
                           options.timers)
            run.generate()
            print(f"{f'{run.ranks} ranks, {run.rows} rows':32}  wall s  user s   sys s peak MiB"
                  "  output MB", flush=True)
            results += [measure(run, name, case, limits) for name, case in cases.items()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
