"""`pak hang`, `pak summary` and `pak export` say the same of one run."""

import json
import random

import pytest

from exports import SECOND, Perfetto
from pak_tool import hang, pak, report_data
from synthetic import ORIGIN, Run

COMPONENTS = ["air", "sea", "ice", "land"]


def random_couplings(seed):
    """[(source, its field, target, its field)]. Each source has a name of its own, and each target
    is either declared under another name or goes by the source's."""
    chance = random.Random(seed)
    return [(source, f"{source}_out", target, chance.choice([f"{source}_out", f"{source}_in"]))
            for source in COMPONENTS for target in chance.sample(COMPONENTS, chance.randint(1, 3))]


def exchanging(path, couplings):
    """Each component puts on its first rank and gets on its second, three times."""
    run = Run(path, dict.fromkeys(COMPONENTS, 2))
    for source, sent, target, received in couplings:
        if sent != received:
            run.ranks[0].declare(source, sent, target, received)
    for number in range(3):
        for rank in run.ranks:
            rank.until(10 * number)
        for name in COMPONENTS:
            run.component(name)[0].put(f"{name}_out", 1)
        for _, _, target, received in couplings:
            run.component(target)[1].get(received, 2)
    return run


@pytest.mark.parametrize("seed", range(8))
def test_all_commands_find_the_same_couplings(tmp_path, seed):
    couplings = random_couplings(seed)
    pairs = {(source, target) for source, _, target, _ in couplings}
    path = exchanging(tmp_path / "whole", couplings).write()

    fields = json.loads(pak("summary", "--json", path).stdout)["fields"]
    ends = {kind: {(field["component"], partner) for field in fields if field["type"] == kind
                   for partner in field["partners"]} for kind in ("PUT", "GET")}
    assert ends["PUT"] == {pair[::-1] for pair in ends["GET"]} == pairs

    arrows = [(COMPONENTS[start.rank // 2], COMPONENTS[end.rank // 2])
              for start, end in Perfetto(path).between("field")]
    assert sorted(arrows) == sorted(3 * list(pairs))

    for number, (source, sent, target, received) in enumerate(couplings):
        for waits_in_get in True, False:
            run = exchanging(tmp_path / f"{number}-{waits_in_get}", couplings)
            putter, getter = run.component(source)[0], run.component(target)[1]
            if waits_in_get:
                getter.begin("GET", received)
            else:
                putter.begin("PUT", sent)
                for other_source, _, other, field in couplings:
                    if other_source == source and other != target:
                        run.component(other)[1].get(field)
            for rank in run.ranks:
                rank.state = "running"
                rank.until(1000)
            culprit = putter if waits_in_get else getter
            assert hang(run.write(), after=100).outcome == ("blocked", [culprit.rank])


@pytest.mark.parametrize("shift", [-2, 2])
def test_all_commands_count_from_the_earliest_origin(tmp_path, shift):
    first, second = Run(tmp_path / "run", {"air": 1}), Run(tmp_path / "run/pak-2", {"sea": 1})
    first.ranks[0].header = dict(world_size=2)
    second.ranks[0].header = dict(world_rank=1, world_size=2, origin=float(ORIGIN + shift))
    first.ranks[0].put("sst", 1)
    second.ranks[0].until(5)
    second.ranks[0].get("sst", 1)
    path = first.write()
    second.write()
    put, start = max(-shift, 0), 5 + max(shift, 0)

    fields = json.loads(pak("summary", "--json", "--exchanges", path).stdout)["fields"]
    assert [field["exchanges"]["each"][0]["start"] for field in fields] == [put, start]
    (_, get), = Perfetto(path).between("field")
    assert get.start == start * SECOND
    assert hang(path).elapsed == start + 1
    timeline = report_data(path)["timeline"]
    assert (timeline["begin"], timeline["end"]) == (put * SECOND, (start + 1) * SECOND)
