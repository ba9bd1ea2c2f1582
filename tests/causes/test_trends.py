"""Slowdowns and growing memory in generated runs: what lasts, and what only looks so."""

import pytest

from pak_tool import hang, pak

from .simulation import BASE_MEMORY, Simulation, assert_one


def simulate(model, seconds, steps=200, region="physics", latency=lambda step: 0):
    """`seconds` is a function of the step and the rank."""
    for step in model.steps(steps):
        model.work(region, lambda rank: seconds(step, rank))
        model.meet(region and "solver", latency=latency(step))
    return model


def slows(at, *ranks, by=2):
    return lambda step, rank: by if step >= at and rank in ranks else 1


@pytest.mark.parametrize("beat", ["steps", "timer", "site"])
@pytest.mark.parametrize("at, by", [(100, 2), (63, 1.3), (175, 4)])
def test_slowdown(tmp_path, beat, at, by):
    model = Simulation(tmp_path, {"ocean": 3})
    model.counts_steps = beat == "steps"
    region = None if beat == "site" else "physics"
    found = assert_one(simulate(model, slows(at, 2, by=by), region=region), kind="slowdown",
                       ranks=[2], since=at, factor=by, gain=(200 - at) * (by - 1), region=region)
    assert f"from {at} s on" in found["text"] and "rank 2" in found["text"]
    assert ("of it in physics" if region else "of it before MPI_Allreduce") in found["text"]


def test_slowdown_that_creeps_in(tmp_path):
    model = simulate(Simulation(tmp_path, {"ocean": 2}, interval=12),
                     lambda step, rank: 1 + max(step - 80, 0) / 60)
    (found,) = model.causes()
    assert (found["kind"], found["ranks"]) == ("slowdown", [0, 1])
    assert found["gain"] == pytest.approx(119, rel=0.1) and 75 < found["since"] < 115


def test_slowdown_is_put_down_to_the_component_whose_work_grew(tmp_path):
    model = Simulation(tmp_path, {"air": 2, "sea": 2})
    for step in model.steps(200):
        model.work("physics", lambda rank: 1 if rank < 2 else 2 if step >= 100 else 0.5)
        model.exchange("coupling")
    assert_one(model, kind="slowdown", component="sea", ranks=[2, 3], gain=100, seconds=150)


def test_region_that_only_enters_the_checkpoints_is_not_blamed(tmp_path):
    model = Simulation(tmp_path, {"ocean": 1})
    for step in model.steps(200):
        model.work("grows", 1 + 0.8 * (step >= 100))
        for name in "abcd":
            model.work(name, 0.9 + 0.2 * (name == "d") * (step >= 100))
    assert_one(model, kind="slowdown", region="grows")


def test_slowdown_in_mpi_blames_no_rank(tmp_path):
    model = simulate(Simulation(tmp_path, {"ocean": 2}), slows(0), latency=lambda step: step // 100)
    found = assert_one(model, kind="slowdown", ranks=[0, 1], gain=100, region=None,
                       waiting_site="MPI_Allreduce in model+0x1000")
    assert "network" in found["advice"]


def test_solver_that_needs_more_iterations(tmp_path):
    model = Simulation(tmp_path, {"ocean": 1})
    for step in model.steps(200):
        with model.region("step"):
            for _ in range(2 if step < 100 else 4):
                model.work("iteration", 0.5)
    assert_one(model, kind="slowdown", region="step > iteration", gain=100)


@pytest.mark.parametrize("seconds", [
    pytest.param(lambda step, rank: 2 if step < 100 else 1, id="it gets faster"),
    pytest.param(lambda step, rank: 1.08 if step >= 100 else 1, id="hardly"),
    *(pytest.param(lambda step, rank, at=at: 60 if step == at else 1, id=f"a pause at {at}")
      for at in (0, 30, 100, 170, 185, 195, 198, 199)),
    pytest.param(lambda step, rank: 2 if 80 <= step < 120 else 1, id="for a while"),
    pytest.param(lambda step, rank: 20 if step % 45 == 44 else 1, id="regular output"),
    pytest.param(lambda step, rank: 0.01 if step < 50 else 1, id="a quick start"),
])
def test_no_slowdown(tmp_path, seconds):
    assert simulate(Simulation(tmp_path, {"ocean": 2}), seconds).causes() == []


@pytest.mark.parametrize("region", ["physics", None])
def test_another_phase_or_a_hang_at_the_end_is_no_slowdown(tmp_path, region):
    model = simulate(Simulation(tmp_path, {"ocean": 2}), slows(0), steps=100, region=region)
    for _ in model.steps(50):
        model.work(region and "analysis", 3)
        model.meet(site="another")
    for _ in model.steps(10):
        model.work(None, 10)
    assert model.causes() == []


def test_site_that_is_called_less_often_is_no_slowdown(tmp_path):
    model = Simulation(tmp_path, {"ocean": 2})
    for step in model.steps(200):
        model.work(None, 1)
        model.meet(site="halo")
        if step < 100 or step % 3 == 0:
            model.meet(site="sort")
    assert model.causes() == []


def test_timers_that_are_paused_more_and_more_are_no_slowdown(tmp_path):
    model = Simulation(tmp_path, {"ocean": 2})
    for rank in model.ranks:
        rank.counts["paused"] = 50.0
    for step in model.steps(200):
        model.work("physics" if step < 100 or step % 2 else None, 1)
        model.meet(site="halo")
    assert model.causes() == []


def with_memory(tmp_path, memory, **options):
    model = Simulation(tmp_path, {"ocean": 3}, interval=4, **options)
    model.memory = lambda rank, time: BASE_MEMORY + (memory(time) if rank == 1 else 0)
    return simulate(model, slows(0))


@pytest.mark.parametrize("memory", [
    pytest.param(lambda time: 1e6 * time, id="steady"),
    pytest.param(lambda time: 1e6 * time + 1e9 * (time > 20), id="after the start-up"),
    pytest.param(lambda time: 1e6 * max(time - 110, 0), id="from late on"),
    pytest.param(lambda time: 8e6 * (time // 8), id="in steps"),
    pytest.param(lambda time: 1e6 * time + 1e9 * (time > 197), id="and a final leap"),
])
def test_memory_that_keeps_growing(tmp_path, memory):
    (found,) = with_memory(tmp_path, memory).causes()
    assert (found["kind"], found["ranks"], found["gain"]) == ("memory", [1], None)
    assert found["bytes_per_second"] == pytest.approx(1e6, rel=0.1)
    assert "rank 1 keeps growing by" in found["text"]


@pytest.mark.parametrize("memory", [
    pytest.param(lambda time: 1e7 * min(time, 100), id="then flat"),
    pytest.param(lambda time: 1e9 * (time > 150), id="a leap"),
    pytest.param(lambda time: 1e7 * (time % 45), id="a saw"),
    pytest.param(lambda time: 1e6 * time * (time < 180), id="then freed"),
    pytest.param(lambda time: 3e4 * time, id="a trickle"),
    pytest.param(lambda time: 1e9 * (1 - 0.97**time), id="levelling off"),
])
def test_memory_that_does_not(tmp_path, memory):
    assert with_memory(tmp_path, memory).causes() == []


def test_pages_of_a_mapped_file_are_no_leak(tmp_path):
    model = with_memory(tmp_path, lambda time: 1e6 * time)
    for bin in model.ranks[1].totals["history"]:
        bin["mapped"] = bin["memory"] - BASE_MEMORY
    assert model.causes() == []


@pytest.mark.parametrize("still_for, count", [(60, 1), (2000, 0)])
def test_growth_long_before_the_end_of_a_hang_is_no_finding(tmp_path, still_for, count):
    model = with_memory(tmp_path, lambda time: 1e6 * min(time, 200))
    for _ in model.steps(still_for // 20):
        model.work(None, 20)
    for rank in model.ranks:
        rank.state, rank.status = "running", dict(unchanged_for=float(still_for))
    assert len(model.causes()) == count


@pytest.mark.parametrize("survivors, key", [("signal", "reason"), ("running", "notes")])
def test_hang_tells_of_a_killed_ranks_memory(tmp_path, survivors, key):
    model = with_memory(tmp_path, lambda time: 2e6 * time)
    for rank in model.ranks:
        rank.state = "running" if rank.rank == 1 else survivors
        rank.status = {"signal": "SIGTERM"} if rank.state == "signal" else {}
    diagnosis = hang(model.run.write())
    assert "memory of rank 1 had kept growing by 2 MB a second" in str(getattr(diagnosis, key))


@pytest.mark.parametrize("part", [
    dict(timers="1/2"), dict(timers="1/2/3+"), dict(before="-1/2/3"), dict(sites=f"0/1/{2**63}"),
    dict(timers="+".join(f"{n}/{10**17}/{10**12}" for n in range(50))), dict(time=0.0),
    dict(steps=2**63 - 1, waited=-1e9)])
def test_damaged_checkpoint_leaves_the_others_in_use(tmp_path, part):
    model = simulate(Simulation(tmp_path, {"ocean": 2}), slows(100, 1))
    for rank in model.ranks:
        rank.totals["checkpoint"][4].update(part)
    assert "Slowdown: from 100 s on" in pak("summary", model.run.write()).stdout
