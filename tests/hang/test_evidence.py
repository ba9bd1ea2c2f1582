"""Diagnosis from less than all rows of all ranks, and from several paks."""

import pytest

from tracefiles import Trace

from . import models
from .generated import generated
from .runs import Run, killed


def remove_files(run, rank):
    paths = run.files(f"*_{rank:06d}.csv")
    assert paths
    for path in paths:
        path.unlink()


def test_traces_cut_off_by_max_bytes(launcher, mode):
    run = killed(launcher, models.lagging(steps=20), mode, max_bytes="1K")
    assert all(int(Trace(path).comments["dropped"]) > 0 for path in run.files("trace_*.csv"))
    assert run.diagnose().outcome == ("blocked", [1])


def test_ring_of_one_event(launcher, mode):
    run = killed(launcher, models.lagging(steps=20), mode, capacity=1)
    assert run.diagnose().outcome == ("blocked", [1])


def test_ranks_left_out_by_the_stride_are_not_missing(launcher, mode):
    diagnosis = killed(launcher, models.deadlocked(atmo=3), mode, stride=2).diagnose()
    assert diagnosis.outcome == ("deadlock", [0, 2, 3])
    assert diagnosis.absent == {}
    assert sorted(diagnosis.stacks) == [0, 2, 3]


def test_finished_with_a_stride(launcher):
    diagnosis = Run(launcher, models.finishing(atmo=3), stride=2).finish().diagnose()
    assert diagnosis.outcome == ("finished", [])
    assert diagnosis.absent == {}


def test_nobody_is_accused_in_place_of_a_rank_left_out(tmp_path):
    diagnosis = generated(tmp_path, models.lagging(), stride=2).diagnose()
    assert diagnosis.outcome == ("stalled", [])
    assert diagnosis.absent == {}


def test_deleted_files_are_missing(launcher):
    run = killed(launcher, models.deadlocked(atmo=3))
    for rank in 0, 2, 4:
        remove_files(run, rank)
    diagnosis = run.diagnose()
    assert diagnosis.absent == {"atmo": 2, "ocean": 1}
    assert diagnosis.outcome == ("deadlock", [1, 3])


def test_nobody_is_accused_in_place_of_a_missing_rank(tmp_path):
    run = generated(tmp_path, models.lagging())
    remove_files(run, 1)
    diagnosis = run.diagnose()
    assert diagnosis.absent == {"atmo": 1}
    assert diagnosis.outcome in [("stalled", []), ("blocked", [1])]


def lose(path):
    path.unlink()


def cut_to(fraction):
    def cut(path):
        path.write_bytes(path.read_bytes()[:int(fraction * path.stat().st_size)])
    return cut


@pytest.mark.parametrize("spoil", [lose, cut_to(0), cut_to(0.5), cut_to(0.95)],
                         ids=["missing", "empty", "rows_cut", "totals_cut"])
def test_rank_whose_files_are_still_being_copied_is_unknown(tmp_path, spoil):
    run = generated(tmp_path, models.deadlocked(atmo=1, ocean=1))
    spoil(*run.files("open_*_000001.csv"))
    if spoil is not lose:
        cut_to(0.5)(*run.files("trace_*_000001.csv"))
    diagnosis = run.diagnose()
    assert diagnosis.outcome == ("stalled", [])
    assert all(group["state"] == "unknown" for group in diagnosis.groups if 1 in group["ranks"])


def test_only_writers_count_as_missing(tmp_path):
    run = generated(tmp_path, models.deadlocked(atmo=3), stride=2)
    remove_files(run, 2)
    assert run.diagnose().absent == {"atmo": 1}


def test_run_with_a_missing_writer_is_not_called_finished(launcher):
    run = Run(launcher, models.finishing()).finish()
    remove_files(run, 3)
    diagnosis = run.diagnose()
    assert diagnosis.absent == {"ocean": 1}
    assert diagnosis.verdict != "finished" and diagnosis.culprits == []


@pytest.mark.parametrize("make, outcome", [(models.deadlocked, ("deadlock", [0, 1, 2, 3])),
                                           (models.lagging, ("blocked", [1]))])
def test_executables_with_a_pak_each(launcher, mode, make, outcome):
    model = make()
    model.has_pak_per_component = True
    run = killed(launcher, model, mode)
    assert len(run.files("trace_metadata.json")) == 2
    diagnosis = run.diagnose()
    assert diagnosis.outcome == outcome
    assert sorted(diagnosis.stacks) == list(range(len(model.scripts)))
    assert diagnosis.absent == {}
