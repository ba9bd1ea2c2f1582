"""The first kills of `make soak`, and proof that its checks can fail."""

import pytest

from soak.evidence import check_rank
from soak.kills import plan, run_trial, run_until_killed


@pytest.mark.parametrize("number", range(30))
def test_kill_at_a_random_moment(tmp_path, number):
    run_trial(plan(1, number), tmp_path)


@pytest.mark.parametrize("damage, complaint", [
    (lambda lines, row: lines[:row] + lines[row - 1:], "repeat"),
    (lambda lines, row: lines[:row] + lines[row + 1:], "gap"),
    (lambda lines, row: lines[:row], r"has \d+ of \d+ rows"),
    (lambda lines, row: lines[:row] + [lines[row][5:]] + lines[row + 1:], "unreadable row"),
    (lambda lines, row: [], "no format version"),
])
def test_damage_is_noticed(launcher, damage, complaint):
    trial = plan(1, 1)._replace(mode="instant", signal="SIGKILL", threads=1, early=False, delay=0.1,
                                max_bytes=0)
    (ledger,) = run_until_killed(trial, launcher)
    run = launcher.cwd / "pak_trace" / "run"
    (path,) = run.glob("trace_*.csv")
    lines = path.read_bytes().split(b"\n")[:-1]
    row = next(i for i, line in enumerate(lines) if b",day2," in line)
    path.write_bytes(b"".join(line + b"\n" for line in damage(lines, row)))
    with pytest.raises(AssertionError, match=complaint):
        check_rank(trial, run, 0, ledger)
