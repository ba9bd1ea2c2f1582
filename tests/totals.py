"""Print "PASSED FAILED SKIPPED" for the last `make check`, counting test cases.

Usage, in the build directory: totals.py PYTEST_XML [UNIT_PROGRAM]...
A suite that left no results counts as one failure.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

CHECK_SUMMARY = re.compile(r"^\d+%: Checks: (\d+), Failures: (\d+), Errors: (\d+)$", re.MULTILINE)


def count_pytest(results: Path) -> Counter[str]:
    if not results.exists():
        return Counter(failed=1)
    counts: Counter[str] = Counter()
    for case in ElementTree.parse(results).iter("testcase"):
        tags = {child.tag for child in case}
        if tags & {"failure", "error"}:
            counts["failed"] += 1
        else:
            counts["skipped" if "skipped" in tags else "passed"] += 1
    return counts


def count_unit_program(program: str) -> Counter[str]:
    log, verdict = Path(program + ".log"), Path(program + ".trs")
    if not (log.exists() and verdict.exists()):
        return Counter(failed=1)
    result = verdict.read_text()
    if ":test-result: SKIP" in result:
        return Counter(skipped=1)
    counts: Counter[str] = Counter()
    for checks, failures, errors in CHECK_SUMMARY.findall(log.read_text(errors="replace")):
        failed = int(failures) + int(errors)
        counts.update(passed=int(checks) - failed, failed=failed)
    if ":test-result: PASS" not in result:
        counts["failed"] = max(counts["failed"], 1)
    return counts or Counter(passed=1)


def main() -> None:
    counts = sum(map(count_unit_program, sys.argv[2:]), count_pytest(Path(sys.argv[1])))
    print(counts["passed"], counts["failed"], counts["skipped"])


if __name__ == "__main__":
    main()
