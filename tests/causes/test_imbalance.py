"""Imbalance, slow hosts and binding in generated runs: who is late, and why."""

import random

import pytest

from pak_tool import pak

from .simulation import Simulation, assert_one


def solve(model, seconds, steps=100, region="physics"):
    for _ in model.steps(steps):
        with model.region("step"):
            model.work(region, seconds)
            model.meet("solver")
    return model


def late(*ranks, by=2):
    return lambda rank: by if rank in ranks else 1


def test_text_and_keys(tmp_path):
    model = solve(Simulation(tmp_path, {"ocean": 4}), late(1))
    (found,) = (each for each in model.summary()["findings"] if each["kind"] == "imbalance")
    advice = "Share that work more evenly, as by another decomposition."
    assert found == dict(
        kind="imbalance", component="ocean", ranks=[1], gain=75, advice=advice,
        text="Imbalance: rank 1 is late, with 200 s of work against the others' 100 s. 100 s more "
             "go to step > physics. The others pay for it in step > solver, at MPI_Allreduce in "
             f"model+0x1000. Likely gain: 75 s, 38 % of the run. {advice}",
        evidence=dict(seconds=100, factor=None, since=None, bytes_per_second=None, threads=None,
                      cores=None, free_cores=None, host=None, region="step > physics",
                      function=None, before_site="MPI_Allreduce in model+0x1000",
                      waiting_region="step > solver", waiting_site="MPI_Allreduce in model+0x1000"))
    assert "- Imbalance: rank 1 is late" in pak("summary", model.run.path).stdout


@pytest.mark.parametrize("size, ranks, gain",
                         [(2, [0], 50), (8, [2, 3, 7], 62.5), (40, [39], 97.5)])
def test_late_ranks_whatever_rows_were_dropped(tmp_path, size, ranks, gain):
    model = solve(Simulation(tmp_path, {"ocean": size}), late(*ranks))
    for rank in model.ranks:
        rank.keep = slice(0)
    assert_one(model, kind="imbalance", ranks=ranks, gain=gain, seconds=100)


@pytest.mark.parametrize("by, count", [(1.05, 0), (1.15, 1)])
def test_a_small_imbalance_is_no_finding(tmp_path, by, count):
    assert len(solve(Simulation(tmp_path, {"ocean": 4}), late(1, by=by)).causes()) == count


def test_work_spread_over_many_small_regions_goes_to_their_parent(tmp_path):
    model = Simulation(tmp_path, {"ocean": 2})
    for _ in model.steps(5):
        model.work("dynamics", 20)
        with model.region("physics"):
            for part in range(200):
                model.work(f"part {part}", lambda rank: 0.1 * late(1)(rank))
        model.meet("solver")
    assert_one(model, ranks=[1], region="physics", seconds=100)


@pytest.mark.parametrize("site", [None, "one wrapper"])
def test_ranks_that_are_late_in_turn_are_both_named(tmp_path, site):
    model = Simulation(tmp_path, {"ocean": 2})
    for _ in model.steps(100):
        model.work("ice", late(0, by=3))
        model.meet("halo", site=site, latency=2**-10)
        model.work("light", late(1, by=2.5))
        model.meet("solver", site=site, latency=2**-10)
    assert [(each["ranks"], each["region"], each["waiting_region"], each["gain"])
            for each in model.causes()] == [([0], "ice", "halo", 100), ([1], "light", "solver", 75)]


def test_work_that_evens_out_before_anyone_waits_is_no_finding(tmp_path):
    model = Simulation(tmp_path, {"ocean": 2})
    for _ in model.steps(100):
        model.work("day", late(0))
        model.work("night", late(1))
        model.meet("solver", latency=2)
    assert model.causes() == []


def test_even_ranks_with_different_tasks_are_no_finding(tmp_path):
    model = Simulation(tmp_path, {"both": 4})
    for _ in model.steps(100):
        for name, ranks in (("air", model.ranks[:2]), ("sea", model.ranks[2:])):
            model.work(name, 1, ranks)
            model.meet(f"{name} halo", ranks, latency=1)
    assert model.causes() == []


def test_serial_output_at_the_end(tmp_path):
    model = solve(Simulation(tmp_path, {"ocean": 4}), 1)
    model.work("restart", 40, model.ranks[:1])
    assert "others finish early" in assert_one(model, ranks=[0], region="restart", gain=30)["text"]


@pytest.mark.parametrize("air, gain", [(1, 50), (1.8, 20), (3, 0)])
def test_gain_ends_where_another_component_takes_as_long(tmp_path, air, gain):
    model = Simulation(tmp_path, {"sea": 2, "air": 1})
    for _ in model.steps(100):
        model.work("physics", lambda rank: [1, 2, air][rank])
        model.exchange("coupling")
    found = assert_one(model, component="sea", ranks=[1], waiting_region="coupling", gain=gain)
    assert "sea rank 1 is late" in found["text"]
    assert ("gains nothing" in found["text"]) == (gain == 0)


def test_without_mpi_calls_only_a_late_arrival_at_the_exchange_counts(tmp_path):
    model = Simulation(tmp_path, {"sea": 2, "air": 1}, preloaded=False)
    for _ in model.steps(100):
        model.work("physics", late(1))
        model.exchange("coupling")
    assert_one(model, ranks=[1], region="physics", waiting_region="coupling")

    model = Simulation(tmp_path / "hidden", {"sea": 2, "air": 1}, preloaded=False)
    for _ in model.steps(100):
        model.work("physics", 1)
        model.ranks[0].get("wind", 1)
        model.ranks[1].get("wind", 0)
        model.work("waits in an unseen barrier", 1, model.ranks[1:])
        model.ranks[2].put("wind")
    assert model.causes() == []


@pytest.mark.parametrize("computes, count", [(0, 1), (1, 0)])
def test_time_between_polls_is_waiting_unless_the_rank_computes(tmp_path, computes, count):
    model = solve(Simulation(tmp_path, {"ocean": 2}), 1)
    (site,) = model.ranks[0].totals["site"] = model.ranks[0]._site_totals()
    site.update(before=50.0, between_polls=50.0, computes=computes)
    assert [each["ranks"] for each in model.causes()] == [[1]] * count


@pytest.mark.parametrize("gaps, sites_updated", [
    pytest.param([dict(between_polls=50.0, computes=1), dict(between_polls=50.0)], 100.0,
                 id="one is taken to compute"),
    pytest.param([dict(between_polls=20.0), dict(between_polls=50.0)], 40.0, id="one is old")])
def test_polls_that_may_be_waiting_make_no_rank_late(tmp_path, gaps, sites_updated):
    model = solve(Simulation(tmp_path, {"ocean": 2}), 1)
    model.ranks[0].counts["sites_updated"] = sites_updated
    for rank, parts in zip(model.ranks, gaps):
        rank.totals["site"] = [{**rank._site_totals()[0], **parts}]
    assert model.causes() == []


def test_the_wait_for_a_rank_that_hangs_or_dies_is_no_imbalance(tmp_path):
    model = solve(Simulation(tmp_path, {"ocean": 3}), 1)
    for rank, still_for in zip(model.ranks, (60, 60, 0)):
        rank.begin(*(("MPI", "MPI_Allreduce") if rank.rank == 0 else ("REGION", "input")))
        rank.compute(still_for)
    assert model.causes() == []


def test_ranks_that_last_wrote_at_different_times_are_even(tmp_path):
    model = solve(Simulation(tmp_path, {"ocean": 2}), 1, steps=70)
    for _ in model.steps(30):
        model.work("physics", 1, model.ranks[:1])
    for rank in model.ranks:
        rank.state = "running"
    assert model.causes() == []


def test_rank_that_stopped_before_the_wait_of_its_step_is_not_late(tmp_path):
    model = Simulation(tmp_path, {"ocean": 2})
    for step in model.steps(2):
        model.work("physics", 10)
        model.meet("solver", model.ranks[step:], latency=10)
    for rank in model.ranks:
        rank.state = "running"
    assert model.causes() == []


def test_causes_come_after_caveats_and_by_their_gain(tmp_path):
    model = Simulation(tmp_path, {"small": 2, "large": 2, "unseen": 1})
    model.ranks[4].missing = True
    model.memory = lambda rank, time: 1e8 + 1e6 * time * (rank == 0)
    for _ in model.steps(100):
        model.work("physics", lambda rank: [1, 2, 3, 1, 1][rank])
        model.meet("solver")
    findings = model.summary()["findings"]
    assert [(each["kind"], each.get("ranks")) for each in findings[:4]] == [
        ("coverage", None), ("imbalance", [2]), ("imbalance", [1]), ("memory", [0])]


def test_names_stay_text(tmp_path):
    name = '%s \x1b[31m"<b>\n'
    model = solve(Simulation(tmp_path, {"ocean": 2}), late(1), region=name)
    assert_one(model, region=f"step > {name}")
    assert "\x1b" not in pak("summary", model.run.path).stdout


def test_a_rank_and_its_number_stay_on_one_line(tmp_path):
    for length in range(76, 84):
        model = Simulation(tmp_path / str(length), {"o" * length: 2, "ice": 1})
        output = pak("summary", solve(model, late(1), steps=3).run.write()).stdout
        assert "rank 1" in output.partition("Parallel")[0]


def two_phases(model, physics, dynamics):
    for _ in model.steps(60):
        model.work("physics", physics)
        model.work("dynamics", dynamics)
        model.meet("solver")
    return model


@pytest.mark.parametrize("ranks, names", [([4, 5], "node2"), ([0, 1, 6, 7], "node0, node3")])
def test_slow_host(tmp_path, ranks, names):
    slow = late(*ranks, by=1.5)
    found = assert_one(two_phases(Simulation(tmp_path, {"ocean": 8}, per_host=2), slow, slow),
                       kind="slow_host", ranks=ranks, factor=1.5, gain=60, host=names[:5])
    assert f"on {names}, ranks" in found["text"]


@pytest.mark.parametrize("per_host, physics, dynamics", [
    pytest.param(2, late(4, 5), 1, id="only one region"),
    pytest.param(2, late(4), late(4), id="only one of its ranks"),
    pytest.param(2, late(3, 4, 5), late(3, 4, 5), id="another host's rank too"),
    pytest.param(1, late(4), late(4), id="alone on its host"),
    pytest.param(4, lambda rank: 1 + rank / 4, lambda rank: 1 + rank / 4, id="a gradient"),
])
def test_more_work_is_no_slow_host(tmp_path, per_host, physics, dynamics):
    model = two_phases(Simulation(tmp_path, {"ocean": 8}, per_host=per_host), physics, dynamics)
    assert_one(model, kind="imbalance")


def test_more_calls_are_no_slow_host(tmp_path):
    model = Simulation(tmp_path, {"ocean": 4}, per_host=2)
    for _ in model.steps(60):
        model.work("block", 1)
        model.work("block", 1, model.ranks[2:])
        model.meet("solver")
    assert "unless their host node1 is slow" in assert_one(model, kind="imbalance")["advice"]


def test_imbalance_on_top_of_a_slow_host(tmp_path):
    def seconds(rank):
        return late(0, 1, 2, 3, by=2)(rank) * late(9, by=1.3)(rank)
    model = two_phases(Simulation(tmp_path, {"ocean": 16}, per_host=4), seconds, seconds)
    assert [(each["kind"], each["ranks"]) for each in model.causes()] == [
        ("slow_host", [0, 1, 2, 3]), ("imbalance", [9])]


def test_rank_without_a_core_is_not_blamed_for_its_work(tmp_path):
    model = Simulation(tmp_path, {"ocean": 4})
    model.queued = lambda rank: 0.5 * (rank == 2)
    found = assert_one(solve(model, late(2)), kind="binding", ranks=[2], seconds=100, gain=100)
    assert "rank 2 gets far less CPU" in found["text"]


@pytest.mark.parametrize("idle, words", [(600, "while 6 others are free"), (0, "Start fewer")])
def test_ranks_bound_to_the_same_cores(tmp_path, idle, words):
    model = Simulation(tmp_path, {"ocean": 4})
    model.queued = lambda rank: 0.5
    for rank in model.ranks:
        rank.records["cores"].update(allowed="4-5", idle_percent=idle)
    found = assert_one(solve(model, 2), kind="binding", ranks=[0, 1, 2, 3], threads=4, cores=2,
                       gain=100)
    assert words in found["text"]


def test_ranks_that_are_queued_only_while_they_wait_lack_no_core(tmp_path):
    model = solve(Simulation(tmp_path, {"ocean": 4}), late(1))
    for rank in model.ranks:
        rank.records["cores"]["allowed"] = 0
        for bin in rank.totals["history"]:
            bin.update(cpu=bin["mpi"] / 3, queued=2 * bin["mpi"] / 3)
    assert_one(model, kind="imbalance")


@pytest.mark.parametrize("seed", range(12))
def test_noisy_even_runs_have_no_cause(tmp_path, seed):
    rng = random.Random(seed)
    model = Simulation(tmp_path, {"ocean": rng.choice([2, 4, 12])}, per_host=2, interval=8)
    model.counts_steps = rng.random() < 0.5
    model.memory = lambda rank, time: rng.uniform(2e8, 3e8)
    model.work("input", rng.uniform(0, 40))
    regions, period = [None, "a", "b"][:rng.randint(1, 3)], rng.randint(10, 90)
    for step in model.steps(120):
        for region in regions:
            model.work(region, lambda rank: rng.uniform(0.8, 1.2) / len(regions))
            model.meet(region and f"halo {region}", latency=0.1)
        if step % period == period - 1:
            model.work("output", 10)
    model.work("restart", rng.uniform(0, 40))
    assert model.causes() == []
