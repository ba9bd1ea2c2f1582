"""Which ranks a wait leads to."""

import pytest

from . import models
from .generated import generated
from .models import STEPS
from .runs import Run, each_ending, killed, says_nobody_put
from .script import COUPLING, NONE, OUT_OF_BOUND, REDUCTION, Model, date


@each_ending
def test_one_lagging_rank_of_a_producer(launcher, mode, ending):
    diagnosis = killed(launcher, models.lagging(), mode, ending).diagnose()
    assert diagnosis.outcome == ("blocked", [1])
    assert [group["ranks"] for group in diagnosis.groups][0] == [1]
    assert sorted(group["ranks"] for group in diagnosis.groups) == [[0, 2], [1], [3, 4]]


def test_component_queued_behind_a_cycle_is_innocent(tmp_path):
    model = models.coupled(ice=1)
    atmo, ocean, ice = model.components
    ocean.put("current", ice, 0)
    ice.get("current", ocean, 0)
    ice.get("current", ocean, 1, hangs=True)
    atmo.get("sst", ocean, STEPS, hangs=True)
    ocean.get("flux", atmo, STEPS, hangs=True)
    diagnosis = generated(tmp_path, model).diagnose()
    assert diagnosis.outcome == ("deadlock", [0, 1, 2, 3])
    assert diagnosis.stacks[4][-1] == ("GET", "current")


@pytest.mark.parametrize("is_closed, outcome", [(True, ("deadlock", [0, 1, 2])),
                                                (False, ("blocked", [2]))])
def test_chain_of_three_components(tmp_path, is_closed, outcome):
    model = Model(atmo=1, ocean=1, ice=1)
    atmo, ocean, ice = model.components
    links = [(atmo, "sst", ocean), (ocean, "melt", ice), (ice, "wind", atmo)]
    for consumer, field, producer in links:
        producer.put(field, consumer, 0)
        consumer.get(field, producer, 0)
    for consumer, field, producer in links if is_closed else links[:2]:
        consumer.get(field, producer, 1, hangs=True)
    if not is_closed:
        ice.compute()
    assert generated(tmp_path, model).diagnose().outcome == outcome


def test_busy_io_server_hides_no_deadlock(launcher, mode):
    model = models.deadlocked(io=1)
    model.components[2].keep_busy("write_output")
    run = Run(launcher, model, mode).settle()
    if mode != "at_finalize":
        assert run.diagnose().outcome == ("deadlock", [0, 1, 2, 3])
    assert run.kill().diagnose().outcome == ("deadlock", [0, 1, 2, 3])


def test_idle_bystander_is_innocent(tmp_path):
    model = models.coupled(io=1)
    atmo, ocean, io = model.components
    atmo.compute()
    io.compute("idle")
    ocean.get("flux", atmo, STEPS, hangs=True)
    assert generated(tmp_path, model).diagnose().outcome == ("blocked", [0, 1])


@pytest.mark.parametrize("has_deleted", [False, True])
def test_producer_that_ends_a_step_early(launcher, has_deleted):
    model = models.coupled()
    atmo, ocean = model.components
    atmo.do("stop")
    if has_deleted:
        atmo.do("delete")
    else:
        atmo.enter("finalize", "FINALIZE")
    atmo.hold()
    ocean.get("flux", atmo, STEPS, hangs=True)
    assert killed(launcher, model).diagnose().outcome == ("blocked", [0, 1])


def test_producer_that_has_delivered_is_innocent(tmp_path):
    model = models.coupled()
    atmo, ocean = model.components
    atmo.put("flux", ocean, STEPS, to_field="astray")
    atmo.compute()
    ocean.get("flux", atmo, STEPS, hangs=True)
    assert generated(tmp_path, model).diagnose().outcome == ("stalled", [])


@pytest.mark.parametrize("is_declared", [False, True])
def test_field_with_another_name_on_each_side(launcher, mode, is_declared):
    model = Model(atmo=2, ocean=2)
    atmo, ocean = model.components
    if is_declared:
        ocean[1].declare(atmo, "flux_out", ocean, "flux_in")
        ocean[1].declare(ocean, "sst_out", atmo, "sst_in")
    atmo.put("flux_out", ocean, 0, to_field="flux_in")
    ocean.put("sst_out", atmo, 0, to_field="sst_in")
    for hour in 0, 1:
        atmo.get("sst_in", ocean, hour, hangs=hour == 1)
        ocean.get("flux_in", atmo, hour, hangs=hour == 1)
    run = killed(launcher, model, mode)
    if is_declared:
        assert run.diagnose().outcome == ("deadlock", [0, 1, 2, 3])
    else:
        assert run.diagnose().outcome == ("stalled", [])
        assert "pak_declare_coupling" in run.text()


@pytest.mark.parametrize("is_declared, outcome", [(False, ("stalled", [])),
                                                  (True, ("blocked", [4]))])
def test_field_that_was_never_put(tmp_path, is_declared, outcome):
    model = models.coupled(land=1)
    atmo, ocean, land = model.components
    if is_declared:
        atmo[0].declare(land, "runoff", ocean, "runoff")
    ocean.get("runoff", land, STEPS, hangs=True)
    atmo.get("sst", ocean, STEPS, hangs=True)
    land.compute()
    diagnosis = generated(tmp_path, model).diagnose()
    assert diagnosis.outcome == outcome
    assert says_nobody_put(diagnosis.reason, "runoff"), diagnosis.reason


@pytest.mark.parametrize("lag", [-3, 3])
def test_lagged_dates_are_shown_and_counts_decide(tmp_path, lag):
    model = Model(atmo=2, ocean=1)
    atmo, ocean = model.components
    for hour in 10, 11:
        atmo.put("flux", ocean, hour + lag)
        ocean.get("flux", atmo, hour)
    atmo[0].put("flux", ocean, 12 + lag)
    atmo.compute()
    ocean.get("flux", atmo, 12, hangs=True)
    diagnosis = generated(tmp_path, model).diagnose()
    assert diagnosis.outcome == ("blocked", [1])
    assert date(12)[:16] in diagnosis.reason
    assert f"{11 + lag:02d}:00" in diagnosis.reason


@pytest.mark.parametrize("idle_side", ["put", "get"])
def test_actions_that_move_no_data_do_not_count(tmp_path, idle_side):
    model = models.coupled()
    atmo, ocean = model.components
    for action in NONE, REDUCTION, OUT_OF_BOUND:
        if idle_side == "put":
            atmo.put("flux", ocean, STEPS, action=action)
        else:
            ocean.get("flux", atmo, STEPS, action=action)
    atmo[0].put("flux", ocean, STEPS)
    atmo.compute()
    ocean.get("flux", atmo, STEPS, hangs=True)
    assert generated(tmp_path, model).diagnose().outcome == ("blocked", [1])


def test_get_that_moves_no_data_waits_for_nobody(tmp_path):
    model = models.coupled()
    atmo, ocean = model.components
    atmo.compute()
    with ocean.inside("flux", "GET", hour=STEPS, action=NONE):
        ocean.hold()
    assert generated(tmp_path, model).diagnose().outcome == ("stalled", [])


def test_deadlock_in_wait(launcher):
    model = Model(atmo=1, ocean=1)
    atmo, ocean = model.components
    atmo.put("flux", ocean, 0)
    ocean.put("sst", atmo, 0)
    for hour in 0, 1:
        atmo.aget_and_wait("sst", ocean, hour, hangs=hour == 1)
        ocean.aget_and_wait("flux", atmo, hour, hangs=hour == 1)
    diagnosis = killed(launcher, model).diagnose()
    assert diagnosis.outcome == ("deadlock", [0, 1])
    assert diagnosis.stacks == {0: [("WAIT", "sst")], 1: [("WAIT", "flux")]}


def test_aget_and_its_wait_are_one_transfer(tmp_path):
    model = Model(atmo=2, ocean=1)
    atmo, ocean = model.components
    for hour in 0, 1:
        atmo.put("flux", ocean, hour)
        ocean.aget_and_wait("flux", atmo, hour)
    atmo[0].put("flux", ocean, 2)
    atmo.compute()
    ocean.aget_and_wait("flux", atmo, 2, hangs=True)
    assert generated(tmp_path, model).diagnose().outcome == ("blocked", [1])


def test_puts_to_two_targets_are_not_added_up(tmp_path):
    model = Model(atmo=2, ocean=1, ice=1)
    atmo, ocean, ice = model.components
    for hour in range(3):
        for put_idx, target in enumerate([ocean, ice]):
            (atmo if hour < 2 else atmo[0]).put("flux", target, hour, put_idx)
            target.get("flux", atmo, hour, hangs=hour == 2)
    atmo.compute()
    assert generated(tmp_path, model).diagnose().outcome == ("blocked", [1])


def test_declared_put_idx_picks_the_target(tmp_path):
    model = Model(atmo=2, ocean=1, ice=1)
    atmo, ocean, ice = model.components
    atmo[0].declare(atmo, "flux", ocean, "flux", put_idx=0)
    atmo[0].declare(atmo, "flux", ice, "flux", put_idx=1)
    atmo.put("flux", ocean, 0, put_idx=0)
    ocean.get("flux", atmo, 0)
    for hour in range(4):
        (atmo if hour < 3 else atmo[1]).put("flux", ice, hour, put_idx=1)
        ice.get("flux", atmo, hour, hangs=hour == 3)
    atmo.compute()
    ocean.compute()
    assert generated(tmp_path, model).diagnose().outcome == ("blocked", [0])


def runoff_to_river_and_lake(declared_idx=-1):
    """Only the river's coupling is declared; the lake goes by the field's name."""
    model = Model(land=1, river=1, lake=1)
    land, river, lake = model.components
    land.declare(land, "runoff", river, "inflow", declared_idx)
    for hour in range(2):
        with land.inside("runoff", "PUT", 0, hour, COUPLING):
            land.do("send", river.ranks[0], model.tag("inflow"))
            land.do("send", lake.ranks[0], model.tag("runoff"))
        river.get("inflow", land, hour)
        lake.get("runoff", land, hour)
    return model


def lake_stops_asking(declared_idx=-1):
    model = runoff_to_river_and_lake(declared_idx)
    land, river, lake = model.components
    river.get("inflow", land, 2, hangs=True)
    lake.compute()
    land.blocking_put("runoff", lake, 2)
    return model


def test_undeclared_target_beside_a_declared_one_holds_up_the_put(launcher):
    diagnosis = killed(launcher, lake_stops_asking()).diagnose()
    assert diagnosis.outcome == ("blocked", [2])
    assert "lake rank 2 last got it" in diagnosis.reason


@pytest.mark.parametrize("declared_idx", [-1, 0])
@pytest.mark.parametrize("idle", [("lake",), ("river",), ("river", "lake")])
def test_put_waits_for_whichever_targets_stopped_asking(tmp_path, declared_idx, idle):
    model = runoff_to_river_and_lake(declared_idx)
    land, river, lake = model.components
    for target, field in (river, "inflow"), (lake, "runoff"):
        if target.name in idle:
            target.compute()
        else:
            target.get(field, land, 2, hangs=True)
    land.blocking_put("runoff", lake, 2)
    culprits = [target.ranks[0] for target in (river, lake) if target.name in idle]
    assert generated(tmp_path, model).diagnose().outcome == ("blocked", culprits)


def test_field_of_that_name_from_another_source_holds_up_no_declared_put(tmp_path):
    model = Model(land=1, river=1, lake=1, glacier=1)
    land, river, lake, glacier = model.components
    land.declare(land, "runoff", river, "inflow")
    land.put("runoff", river, 0, to_field="inflow")
    river.get("inflow", land, 0)
    glacier.put("runoff", lake, 0)
    lake.get("runoff", glacier, 0)
    land.blocking_put("runoff", river, 1)
    for idle in river, lake, glacier:
        idle.compute()
    assert generated(tmp_path, model).diagnose().outcome == ("blocked", [1])


def test_one_target_is_not_given_the_name_that_another_uses(tmp_path):
    model = runoff_to_river_and_lake()
    land, river, lake = model.components
    river.compute()
    lake.compute()
    land.blocking_put("runoff", lake, 2)
    assert "ranks 1-2 have yet to get it" in generated(tmp_path, model).diagnose().reason
