"""Each figure of `pak summary`, on runs whose answers are known by construction."""

import itertools
import json

import pytest
from pytest import approx

from pak_tool import pak, report_data
from synthetic import ORIGIN, Run


@pytest.fixture
def new_run(tmp_path):
    return lambda components, **options: Run(tmp_path / "run", components, **options)


def summary(run, *options):
    return json.loads(pak("summary", "--json", *options, run.write()).stdout)


def component(result, name):
    (found,) = [each for each in result["components"] if each["name"] == name]
    return found


def field(result, owner, kind):
    (found,) = [each for each in result["fields"]
                if (each["component"], each["type"]) == (owner, kind)]
    return found


def waits(result, name):
    return [(wait["components"], wait["seconds"]) for wait in component(result, name)["waits_for"]]


def findings(result, kind):
    return " ".join(each["text"] for each in result["findings"] if each["kind"] == kind)


def couple(run, seconds, steps=10):
    """The two components compute side by side for so many seconds a step, and then exchange."""
    for name, other in itertools.permutations(seconds):
        for rank, _ in itertools.product(run.component(name), range(steps)):
            with rank.timer("step"):
                rank.timed("work", seconds[name])
                rank.put(f"from_{name}")
                rank.get(f"from_{other}", max(seconds.values()) - seconds[name])
    return run


def test_computing_waiting_cost_and_split(new_run):
    run = couple(new_run({"air": 4, "sea": 4}), {"air": 3, "sea": 1})
    result = summary(run)
    assert result["run_time"] == 30
    assert result["coverage"] == dict(complete=True, ranks=8, measured=8, left_out=0, missing=0,
                                      unfinished=0, rows=320, dropped=0, filtered=0, untotalled=0,
                                      damaged=0, only_totals=None)
    sea = component(result, "sea")
    assert (sea["computing"]["mean"], sea["waiting"]["mean"], sea["exact"]) == (10, 20, True)
    assert (waits(result, "sea"), waits(result, "air")) == ([(["air"], 20)], [])
    get = field(result, "sea", "GET")
    assert (get["ranks"], get["calls"], get["transfers"], get["longest"]) == (4, 40, 40, 2)
    assert result["coupling_cost"] == {"value": approx(1 - 160 / 240), "exact": True}
    split = result["split"]
    assert [each["advised_ranks"] for each in split["components"]] == [6, 2]
    assert (split["expected_run_time"], split["gain"]) == (20, approx(1 / 3))
    assert split["schedule"] == "side_by_side"
    assert result["mpi"] is result["traffic"] is None
    assert findings(result, "waiting") == (
        "sea waits 20 s (67 % of the run) for air. It spends 20 s of that in the GET of from_air.")
    assert not findings(result, "coverage")

    lines = [" ".join(line.split()) for line in pak("summary", run.path).stdout.splitlines()]
    assert "sea 4 30.000000 10.000000 20.000000 66.7 % air 20.000000" in lines
    assert "sea from_air GET 4 40 20.000000 20.000000 10 20.000000 0.000000" in lines
    assert "Give air 6 ranks (now 4), sea 2 ranks (now 4)." in " ".join(lines)


def test_a_wait_is_divided_among_its_fields_and_one_that_is_open_counts(new_run):
    run = new_run({"air": 1, "sea": 2})
    for name in "rain", "heat":
        run.ranks[0].put(name)
    for rank in run.component("sea"):
        rank.get("rain", 9000)
        rank.get("heat", 2)
    run.ranks[2].begin("GET", "heat")
    run.ranks[2].compute(30_000)
    result = summary(run)
    (wait,) = component(result, "sea")["waits_for"]
    assert [(part["type"], part["field"], part["seconds"], result["fields"][part["index"]]["open"])
            for part in wait["parts"]] == [("GET", "heat", 15_002, 1), ("GET", "rain", 9000, 0)]
    (finding,) = (each for each in result["findings"] if each["kind"] == "waiting")
    assert finding["text"] == (
        "sea waits about 24002 s (62 % of the run) for air. It spends 15002 s of that in the GET "
        "of heat, including a call that has not ended.")
    assert finding["place"] == dict(component="sea", rank=2, type="GET", field="heat", region=None,
                                    stretch=None)


def test_call_tree(new_run):
    run = new_run({"air": 3})
    for rank in run.ranks:
        with rank.timer("outer"):
            rank.compute(1)
            if rank.rank > 0:
                rank.timed("inner", 2 * rank.rank)
    run.ranks[1].timed("outer", 6, thread=1)
    result = summary(run)
    keys = "name parent calls ranks min mean max slowest_rank exclusive_mean".split()
    assert [[timer[key] for key in keys] for timer in result["timers"]["components"][0]["timers"]
            ] == [["outer", None, 4, 3, 1, 5, 9, 1, 3], ["inner", 0, 2, 2, 2, 3, 4, 2, 3]]
    assert result["coupling_cost"] is result["split"] is None


@pytest.mark.parametrize("in_turn", [False, True])
def test_split_is_the_best_of_all(new_run, in_turn):
    work, sizes = {"air": 360, "sea": 160, "ice": 40}, {"air": 4, "sea": 4, "ice": 4}
    combine = sum if in_turn else max
    run = new_run({**sizes, "server": 2})

    def time(split):
        return combine(each / size for each, size in zip(work.values(), split)) + 1

    for name in work:
        for rank in run.component(name):
            rank.compute(work[name] / sizes[name])
            rank.get("field", time(sizes.values()) - rank.now)
    best = min(((a, b, 12 - a - b) for a in range(1, 11) for b in range(1, 12 - a)), key=time)
    split = summary(run)["split"]
    assert [each["advised_ranks"] for each in split["components"]] == [*best, 2]
    assert split["expected_run_time"] == approx(time(best))
    assert split["schedule"] == ("in_turn" if in_turn else "side_by_side")


def test_a_balanced_split_stays(new_run):
    result = summary(couple(new_run({"air": 3, "sea": 2}), {"air": 1, "sea": 1}))
    assert result["split"]["gain"] == 0
    assert findings(result, "split").startswith("Keep the split")


def uneven_run(new_run, dated=False, **options):
    """In exchange n the ranks start 0, n and 2n late, and the last ends 3n after that."""
    run = new_run({"sea": 3}, **options)
    for rank in run.ranks:
        with rank.timer("loop"):
            for n in range(1, 11):
                rank.get("flux", action=0)
                rank.until(100 * n + rank.rank * n)
                rank.get("flux", (5, 1, 1)[rank.rank] * n, datetime=f"day {n}" * dated)
    return run


@pytest.mark.parametrize("mode", ["live", "at_finalize"])
@pytest.mark.parametrize("keeps, numbers", [
    ({}, range(1, 11)),
    ({0: slice(4, None), 2: slice(9, None)}, range(5, 11)),
    ({0: slice(9, None), 1: slice(4, None)}, range(5, 11)),
    ({1: [slice(4), slice(14, None)]}, [1, 2, 8, 9, 10]),
    ({0: [slice(4), slice(8, 12), slice(16, None)]}, [1, 2, 9, 10]),
    ({1: slice(0)}, []),
])
def test_exchanges_are_matched_whatever_was_dropped(new_run, mode, keeps, numbers):
    run = uneven_run(new_run, mode=mode)
    for rank, keep in keeps.items():
        run.ranks[rank].keep = keep
    result = summary(run, "--exchanges")
    get = field(result, "sea", "GET")
    assert (get["calls"], get["transfers"]) == (60, 30)
    assert get["seconds"] == dict(min=55, mean=approx(7 * 55 / 3), max=5 * 55, max_rank=0)
    assert component(result, "sea")["waiting"] == get["seconds"]
    assert get["exchanges"] == dict(
        count=10, matched=len(numbers),
        waiting=3 * sum(numbers) or None, longest_waiting=30 if numbers else None,
        jitter=2 * sum(numbers) or None, longest_jitter=20 if numbers else None,
        each=[dict(number=n, start=100 * n, waiting=3 * n, jitter=2 * n) for n in numbers])
    assert ("traces lack" in findings(result, "coverage")) == bool(keeps)
    assert result["coverage"]["complete"] == (not keeps)


def test_a_full_trace_lacks_its_newest_rows(new_run):
    run = uneven_run(new_run, mode="at_finalize")
    run.ranks[1].keep, run.ranks[1].truncated = slice(6), True
    exchanges = field(summary(run), "sea", "GET")["exchanges"]
    assert (exchanges["matched"], exchanges["waiting"], exchanges["jitter"]) == (3, 18, 12)
    assert " 3 of 10 " in pak("summary", run.path).stdout


def test_transfers_of_different_dates_are_not_one_exchange(new_run):
    run = uneven_run(new_run, dated=True)
    run.ranks[2].rows[1]["datetime"] = "day 0"
    result = summary(run)
    assert field(result, "sea", "GET")["exchanges"]["jitter"] == 2 * 54
    assert "(108 s over 9 of 10 exchanges)" in findings(result, "jitter")


def test_drift_is_not_jitter(new_run):
    run = new_run({"sea": 2})
    for rank, speed in zip(run.ranks, (1, 1.001)):
        rank.until(500 * speed)
        rank.get("flux", 100 * speed)
        rank.until(1000 * speed)
    run.ranks[1].clock_checks = [(1001, 1, 0)]
    result = summary(run)
    assert field(result, "sea", "GET")["exchanges"]["jitter"] == approx(0, abs=1e-6)
    assert result["run_time"] == approx(1000)


@pytest.mark.parametrize("drops", [False, True])
def test_overlapping_waits_count_once(new_run, drops):
    run = new_run({"air": 1, "sea": 1, "ice": 1})
    air, sea, ice = run.ranks
    sea.put("sst")
    ice.put("cover")
    for _ in range(2):
        air.compute(3)
        outer = air.begin("GET", "sst")
        air.compute(1)
        air.event("WAIT", "sst", 2)
        crossing = air.begin("GET", "cover", thread=1)
        air.compute(1)
        air.end(outer)
        air.compute(2)
        air.end(crossing)
        air.event("UPDATE", "sst", 1)
    air.keep = slice(4 * drops, None)
    result = summary(run)
    assert waits(result, "air") == [(["sea"], 8), (["ice"], 4)]
    assert component(result, "air")["computing"]["mean"] == 8
    assert component(result, "air")["exact"] == result["coupling_cost"]["exact"] == (not drops)


def test_declared_couplings_come_before_names(new_run):
    run = new_run({"air": 1, "sea": 1, "ice": 1})
    air, sea, ice = run.ranks
    air.put("heat", 1, put_idx=0)
    air.put("heat", 2, put_idx=1)
    air.get("nobodys", 3)
    sea.get("flux", 4)
    ice.put("flux")
    ice.get("warmth", 5)
    ice.declare("air", "heat", "sea", "flux", put_idx=0)
    ice.declare("air", "heat", "ice", "warmth", put_idx=1)
    result = summary(run)
    assert waits(result, "air") == [([], 3), (["ice"], 2), (["sea"], 1)]
    assert (waits(result, "sea"), waits(result, "ice")) == ([(["air"], 4)], [(["air"], 5)])
    assert field(result, "ice", "PUT")["partners"] == []


def test_ranks_left_out_make_estimates(new_run):
    run = couple(new_run({"air": 4, "sea": 4}, stride=2), {"air": 3, "sea": 1})
    run.ranks[6].missing = True
    result = summary(run)
    assert [result["coverage"][key] for key in ("measured", "left_out", "missing")] == [3, 4, 1]
    assert result["coupling_cost"] == {"value": approx(1 / 3), "exact": False}
    assert not result["split"]["exact"] and not component(result, "air")["exact"]
    assert "Only 3 of 8 ranks" in findings(result, "coverage")
    assert " 1 of 4 " in pak("summary", run.path).stdout


def test_an_absent_component_withholds_cost_and_split(new_run):
    run = couple(new_run({"air": 2, "sea": 2, "ice": 1}), {"air": 3, "sea": 1})
    run.ranks[4].missing = True
    result = summary(run)
    assert result["coupling_cost"] is result["split"] is None
    assert "unknown" in findings(result, "coupling_cost")


def test_a_wait_that_never_ended(new_run):
    run = couple(new_run({"air": 1, "sea": 1}), {"air": 3, "sea": 1})
    run.ranks[1].begin("GET", "from_air")
    run.ranks[1].compute(70)
    result = summary(run)
    assert (result["run_time"], waits(result, "sea")) == (100, [(["air"], 90)])
    assert field(result, "sea", "GET")["calls"] == 10
    assert not component(result, "sea")["exact"] and result["split"] is None
    assert "1 rank did not finish" in findings(result, "coverage")


def test_a_second_pak_adds_no_ranks(new_run, tmp_path):
    run, library = new_run({"air": 2}), Run(tmp_path / "run" / "pak-2", {"air": 2})
    for rank, later in zip(run.ranks, library.ranks):
        rank.get("flux", 6)
        later.header = {"origin": 1_700_000_004.0}
        later.get("rain", 6)
    library.write()
    result = summary(run)
    assert (result["coverage"]["ranks"], result["run_time"]) == (2, 10)
    assert component(result, "air")["waiting"]["mean"] == 10


def mpi_run(new_run):
    """U is 8, 6, 4 and 2 of 10 s. Rank r sends r + 1 messages of 100 bytes to the next."""
    run = new_run({"air": 2, "sea": 2}, preloaded=True)
    for rank in run.ranks:
        rank.compute(8 - 2 * rank.rank)
        for _ in range(rank.rank + 1):
            rank.send((rank.rank + 1) % 4, 100, 0.25)
        for _ in range((rank.rank - 1) % 4 + 1):
            rank.recv((rank.rank - 1) % 4, 100)
        rank.collective("MPI_Allreduce", 10 - rank.now, size=8)
        rank.keep = slice(-1, None)
    return run


def flows(result, kind):
    return [(flow["from"], flow["to"], flow["bytes"]) for flow in result["traffic"][kind]]


def test_efficiencies_and_traffic(new_run):
    result = summary(mpi_run(new_run))
    assert result["mpi"] == dict(
        ranks=4, exact=True, outside=dict(min=2, mean=5, max=8, max_rank=0), load_balance=5 / 8,
        communication_efficiency=0.8, parallel_efficiency=0.5)
    assert component(result, "sea")["mpi"]["load_balance"] == 3 / 4
    assert [result["traffic"][key] for key in ("messages", "bytes", "exact")] == [10, 1000, True]
    assert flows(result, "pairs") == [(3, 0, 400), (2, 3, 300), (1, 2, 200), (0, 1, 100)]
    assert flows(result, "components") == [("sea", "air", 400), ("sea", "sea", 300),
                                           ("air", "sea", 200), ("air", "air", 100)]


def test_the_efficiency_leads_to_the_rank_that_is_longest_outside_mpi(new_run):
    run = new_run({"air": 200}, preloaded=True)
    for rank in run.ranks:
        rank.compute(8 if rank.rank == 137 else 7.99)
        rank.collective("MPI_Allreduce", 10 - rank.now, size=8)
    for result in summary(run), report_data(run.write())["summary"]:
        assert [each["place"]["rank"] for each in result["findings"]
                if each["kind"] == "mpi"] == [137]


@pytest.mark.parametrize("keep", [slice(None), slice(0)])
def test_the_run_lies_between_init_and_finalize(new_run, keep):
    run = new_run({"air": 2}, preloaded=True)
    for rank, seconds in zip(run.ranks, (8, 4)):
        rank.mpi("MPI_Init_thread", 30)
        rank.compute(seconds)
        rank.mpi("MPI_Bcast", 2)
        rank.mpi("MPI_Finalize", 45 - rank.now)
        rank.keep = keep
    result = summary(run)
    assert (result["run_time"], result["mpi"]["parallel_efficiency"]) == (10, 0.6)


def test_mpi_figures_of_a_killed_run(new_run):
    run = mpi_run(new_run)
    run.ranks[3].missing = True
    run.ranks[0].begin("MPI", "MPI_Barrier", role="collective", comm=0, seq=1)
    run.ranks[0].compute(6)
    result = summary(run)
    assert (result["mpi"]["outside"]["mean"], result["mpi"]["communication_efficiency"]) == (6, .5)
    assert not result["mpi"]["exact"] and not result["traffic"]["exact"]
    assert flows(result, "components")[0] == (None, "air", 400)


def test_only_the_heaviest_pairs_unless_asked(new_run):
    run = new_run({"air": 4}, preloaded=True)
    for sender, receiver in itertools.permutations(run.ranks, 2):
        sender.send(receiver.rank, 8, 1)
    assert len(flows(summary(run), "pairs")) == 10
    assert len(flows(summary(run, "--pairs"), "pairs")) == 12
    assert "2 lighter pairs" in pak("summary", run.path).stdout


def test_short_regions(new_run):
    run = new_run({"air": 1})
    (rank,) = run.ranks
    for name, calls, seconds in [("tiny", 1500, 1e-6), ("rare", 999, 1e-6), ("long", 1000, 11e-6)]:
        for _ in range(calls):
            rank.timed(name, seconds)
    for _ in range(1000):
        rank.event("REGION", "no timer", 2e-6)
        rank.get("flux", 1e-6)
    rank.keep = slice(1400, None)
    assert summary(run)["short_regions"] == [
        dict(name="tiny", calls=1500, mean=1e-6, exact=True),
        dict(name="no timer", calls=1000, mean=2e-6, exact=False)]


def test_names_stay_text(new_run):
    name = '=a,"b"\n\x1b[31m%s'
    run = couple(new_run({name: 1, "sea": 1}), {name: 3, "sea": 1})
    assert waits(summary(run), "sea") == [([name], 20)]
    text = pak("summary", "--exchanges", run.path).stdout
    assert "\x1b" not in text and '"b"\n' not in text


def test_damage_and_bad_input(new_run, tmp_path):
    path = couple(new_run({"air": 1, "sea": 1}), {"air": 3, "sea": 1}).write()
    trace = path / "trace_sea_000001.csv"
    trace.write_text(trace.read_text().replace(",GET,", ",GET,,,", 1))
    done = pak("summary", "--json", path)
    result = json.loads(done.stdout)
    assert trace.name in done.stderr and result["coverage"]["damaged"] == 1
    assert waits(result, "sea") == [(["air"], 20)]

    kept = tmp_path / "kept"
    kept.write_text("mine")
    assert "File exists" in pak("summary", "--write-filter", kept, path, status=2).stderr
    assert kept.read_text() == "mine"
    for each in path.glob("*.csv"):
        each.unlink()
    assert "no rank" in pak("summary", path, status=2).stderr
    assert "nowhere" in pak("summary", tmp_path / "nowhere", status=2).stderr
    assert "--write-filter" in pak("summary", "--help").stdout


def test_a_process_with_two_paks_of_one_component_is_one_rank(tmp_path):
    for directory, seconds in ("run", 1), ("run/pak-2", 10):
        run = Run(tmp_path / directory, {"ocean": 2})
        for rank in run.ranks:
            rank.timed("solve", seconds * (rank.rank + 1))
        run.write()
    timers = json.loads(pak("summary", "--json", tmp_path / "run").stdout)["timers"]
    (ocean,) = timers["components"]
    (solve,) = ocean["timers"]
    assert (timers["size"], timers["ranks"], ocean["ranks"], ocean["cores"]) == (2, 2, 2, 2)
    assert ocean["elapsed"] == 20
    assert [solve[key] for key in ("ranks", "calls", "min", "max")] == [2, 4, 11, 22]


def test_exchanges_start_from_the_earliest_origin_of_any_pak(tmp_path):
    for directory, origin in ("run", ORIGIN + 5.0), ("run/pak-2", ORIGIN + 0.0):
        run = Run(tmp_path / directory, {"ocean": 1})
        run.ranks[0].header["origin"] = origin
        run.ranks[0].compute(1)
        run.ranks[0].get(directory, 1)
        run.write()
    result = json.loads(pak("summary", "--json", "--exchanges", tmp_path / "run").stdout)
    assert [each["exchanges"]["each"][0]["start"] for each in result["fields"]] == [6, 1]
    assert result["run_time"] == 7
