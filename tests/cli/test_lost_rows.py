"""Whichever rows a rank has lost, exchanges are matched with their true numbers or not at all."""

import json
import random

import pytest

from exports import SECOND, Perfetto
from pak_tool import pak
from synthetic import Run

ROUNDS = 12


def stepping(path, **options):
    """Transfer N happens in second 10 N, within timers whose rows come later."""
    run = Run(path, {"air": 2, "sea": 1}, **options)
    for rank in run.ranks:
        with rank.timer("run"):
            for number in range(ROUNDS):
                rank.until(10 * number)
                with rank.timer("step"):
                    (rank.get if rank.component == "air" else rank.put)("sst", 1)
    return run


def matched_numbers(path):
    """Checks that each exchange has the time of its number."""
    field = json.loads(pak("summary", "--json", "--exchanges", path).stdout)["fields"][0]
    each = field["exchanges"]["each"]
    assert [(one["start"], one["jitter"]) for one in each] == [
        (10 * (one["number"] - 1), 0) for one in each]
    return [one["number"] - 1 for one in each]


@pytest.mark.parametrize("keep, numbers", [
    (slice(0, 8), [0, 1, 2, 3]),
    ([slice(0, 4), slice(20, None)], [0, 1, 10, 11]),
    ([slice(0, 4), slice(10, 14)], [0, 1]),
], ids=["newest lost", "middle lost", "both lost"])
def test_a_live_trace(tmp_path, keep, numbers):
    run = stepping(tmp_path / "run")
    run.ranks[1].keep = keep
    assert matched_numbers(run.write()) == numbers


def test_events_that_are_open_long_after_the_size_limit_spoil_nothing(tmp_path):
    run = stepping(tmp_path / "run")
    rank = run.ranks[1]
    rank.keep, rank.truncated = slice(0, 8), True
    rank.begin("GET", "sst")
    assert matched_numbers(run.write()) == [0, 1, 2, 3]


@pytest.mark.parametrize("seed", range(20))
def test_random_losses_give_no_wrong_match_or_arrow(tmp_path, seed):
    chance = random.Random(seed)
    mode = chance.choice(["live", "at_finalize"])
    run = stepping(tmp_path / "run", mode=mode)
    for rank in run.ranks:
        cuts = sorted(chance.sample(range(len(rank.rows)), 3))
        keeps_newest = mode == "at_finalize" or chance.random() < 0.5
        rank.keep = [slice(0, cuts[0]), slice(cuts[1], None if keeps_newest else cuts[2])]
    path = run.write()
    matched_numbers(path)
    assert all(start.start // SECOND == end.start // SECOND
               for start, end in Perfetto(path).between("field"))
