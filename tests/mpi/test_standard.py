"""The library under an MPI that takes every liberty that the standard gives it: see watch.h."""

import re

import pytest

import counting
from harness import scenario, tracing


@pytest.fixture(autouse=True)
def watchable():
    if why := counting.why_not_watchable():
        pytest.skip(why)


def standard(*words):
    return scenario("standard", *words)


def test_callbacks_of_the_models_attributes_are_not_run(launcher):
    assert "2 ranks" in launcher.run(standard("with_attribute"), 2).stdout


@pytest.mark.slow
def test_running_out_of_communicators_does_not_abort(launcher):
    job = launcher.run(standard("no_communicator_left"))
    if "no limit" in job.stdout:
        pytest.skip("this MPI has communicators to spare")
    (message,) = job.messages
    assert "cannot use the communicator" in message and "step" in job.stdout


def test_intercommunicator_gives_each_rank_its_own_run(launcher):
    job = launcher.run(standard("intercommunicator"), 2)
    assert job.stdout.count("pak timer report: 1 rank") == 2
    assert ["intracommunicator" in message for message in job.messages] == [True, True]


def test_delete_waits_for_nobody_and_communicators_do_not_pile_up(launcher):
    assert launcher.run(standard("many_paks"), 4, timeout=30).stderr == ""


def test_other_threads_make_no_mpi_call(launcher):
    launcher.run(standard("off_the_main_thread"), 2, tracing())
    assert sorted(launcher.run_dir(f"pak_trace/latest/{name}").trace().header["world_rank"]
                  for name in ("pak-2", "pak-3")) == ["0", "1"]


def test_new_is_all_or_none_whichever_allocation_fails(launcher):
    (launcher.cwd / "filter").write_text("")
    job = launcher.run(standard("starved_new"), 2, tracing(filter="filter"))
    assert {re.search(r"rank \d", line)[0] for line in job.messages
            if "nothing will be timed" in line} == {"rank 0", "rank 1"}
    assert any("YAC_PAK_TRACE_FILTER" in line and "a rank" in line for line in job.messages)


@pytest.mark.parametrize("view", ["tree", "flat"])
def test_report_ends_and_admits_its_gaps_whichever_allocation_fails(launcher, view):
    job = launcher.run(standard("starved_report", view), 4)
    reports = re.findall(r"(.*?)status (-?\d+)\n", job.stdout, re.S)
    whole = 0
    for text, status in reports:
        if re.search(r"^outer +4 +4 ", text, re.M) and all(f"own{i}" in text for i in range(4)):
            whole += 1
        else:
            assert re.search(r"only \d of 4 ranks|left out of this report", text) or (
                not text and int(status) < 0), text
    assert 4 <= whole < len(reports)
