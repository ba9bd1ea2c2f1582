"""The tool with 1 ms for each open, with threads against without. See doc/performance.md."""

import hashlib
import statistics
import tempfile
from pathlib import Path

import slow_open
from bench.cases import goal, parser_for, require, run_cases
from large_run import CASES, LargeRun, Limits

LIMITS = Limits(descriptors=256, megabytes=1024)
DELAY_US, SPEEDUP = 1000, 8
NAMES = "hang", "summary", "diff", "report", "export-hatchet", "export-perfetto"


def measure(run, case, threads):
    """The outcome, the number of opens, and a digest of all that the command wrote."""
    log = run.out.parent / "opens"
    outcome = run.execute(case, LIMITS, env=slow_open.environment(log, DELAY_US, threads))
    run.check(case, outcome)
    main, ahead = slow_open.opens_in(log)
    require(len(main + ahead) >= 2 * run.ranks, "the opens were not delayed")
    digest = hashlib.sha256(outcome.messages.encode())
    for path in filter(Path.exists, (run.stdout, run.out)):
        digest.update(path.read_bytes())
    return outcome, sum((main + ahead).values()), digest.digest()


def compare(case):
    def bench(options):
        with tempfile.TemporaryDirectory(prefix="pak-bench-", dir=options.dir) as directory:
            run = LargeRun(Path(directory), options.ranks, is_hung=True)
            run.generate()
            serial, serial_opens, expected = measure(run, case, threads=0)
            rounds = [measure(run, case, threads=None) for _ in range(options.rounds)]
        outcomes, opens, digests = zip(*rounds)
        require(set(digests) == {expected}, "the output differs with threads")
        require(set(opens) == {opens[0]} and opens[0] <= serial_opens, "threads open more files")
        seconds = statistics.median(each.seconds for each in outcomes)
        busy = statistics.median(each.usage.ru_utime + each.usage.ru_stime for each in outcomes)
        print(f"  {run.ranks} ranks: {seconds:.2f} s ({busy:.2f} s of processor), "
              f"{opens[0]} opens; without threads {serial.seconds:.2f} s, {serial_opens} opens")
        goal(f"{serial.seconds / seconds:.1f} times as fast, at least {SPEEDUP}",
             serial.seconds >= SPEEDUP * seconds)
    return bench


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--ranks", type=int, default=2000, help="at least 1004")
    run_cases({f"opens-{case.name}": compare(case) for case in CASES if case.name in NAMES},
              parser.parse_args())
