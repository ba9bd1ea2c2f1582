"""Nothing that a rank does or holds grows in step with the number of ranks. Counted, not timed."""

import io

import pandas
import pytest

import counting
from harness import scenario, tracing
from pak_tool import PAK
from tracefiles import RunDir

FEW, MANY = 4, 16
MAX_CALL_PATHS = 262144


@pytest.fixture(scope="module", autouse=True)
def watchable():
    if why := counting.why_not_watchable():
        pytest.skip(why)


@pytest.fixture(scope="module")
def count(tmp_path_factory):
    if why := counting.why_not_countable():
        pytest.skip(why)
    parent = tmp_path_factory.mktemp("counts")
    return lambda *arguments, **options: counting.count(parent, *arguments, **options)


@pytest.fixture(scope="module")
def few(count):
    return count(["coupled"], FEW, tracing(stride=4))


@pytest.fixture(scope="module")
def many(count):
    return count(["coupled"], MANY, tracing(stride=4))


@pytest.mark.parametrize("phase", ["new", "report"])
def test_communication_is_logarithmic(few, many, phase):
    """Four times the ranks are twice the depth."""
    assert 0 < many.rounds(phase) <= 2.5 * few.rounds(phase)
    for key in ("messages", "bytes"):
        assert 0 < many.most(phase, key) <= 2.5 * few.most(phase, key), key
    assert many.most(phase, "collectives") == few.most(phase, "collectives")


def test_no_bulk_is_left_to_the_algorithms_of_mpi(many):
    """Only making the communicator, and agreeing on one number."""
    assert (many.most("new", "collectives"), many.most("report", "collectives")) == (2, 0)


@pytest.mark.parametrize("phase", ["set_component", "work", "delete"])
def test_the_other_calls_do_not_communicate(many, phase):
    assert (many.most(phase, "messages"), many.most(phase, "collectives")) == (0, 0)
    assert many.most(phase, "heap") > 0


@pytest.mark.parametrize("phase", ["new", "report", "delete"])
def test_memory_and_file_operations_are_constant(few, many, phase):
    assert 0 < many.most(phase, "heap") <= few.most(phase, "heap") + 8192
    for key in ("changes", "lookups"):
        assert 0 < many.most(phase, key) <= few.most(phase, key), key


def test_only_writers_touch_the_file_system(many):
    """Those of the communicator and then, with the ocean beginning at 7, of each component."""
    touching = [rank for rank in range(MANY)
                if any(many.of_rank(rank, key) for key in ("changes", "lookups", "writes"))]
    assert touching == [0, 4, 7, 8, 11, 12, 15]
    assert many.total("syncs") == 0


def test_claiming_costs_the_same_however_many_paks_came_before(count):
    some, more = (count(["paks_in_a_row", paks], None, tracing()) for paks in (20, 60))
    assert 0 < more.most("new", "lookups") == some.most("new", "lookups")
    names = {path.name for path in (more.directory / "pak_trace/latest").glob("pak-*")}
    assert names == {f"pak-{number}" for number in range(2, 61)}


def test_ranks_do_not_compete_for_high_numbers(launcher):
    ranks, paks = 3, 12
    launcher.run(scenario("scale", "paks_in_a_row", paks), ranks, tracing())
    owners = {int(path.name[4:]): int(RunDir(path).trace().header["world_rank"])
              for path in launcher.run_dir().path.glob("pak-*")}
    assert len(owners) == ranks * paks - 1
    assert all(owner == (number - 17) % ranks for number, owner in owners.items() if number > 16)


@pytest.mark.alone
def test_preloaded_ranks_leave_the_claim_to_rank_0(count):
    counts = count(["no_pak"], 8, {}, wrapper=[PAK, "run"], is_alone=True, mkdir_delay="20ms")
    assert len(list((counts.directory / "pak_trace/latest").glob("trace_*.csv"))) == 8
    assert 1 <= counts.total("drafts") <= 3


@pytest.mark.slow
def test_report_is_bounded_when_ranks_share_no_names(launcher):
    ranks, parents, children = 4, 100, 799
    job = launcher.run(scenario("scale", "names_of_its_own", parents, children), ranks)
    rows = len(pandas.read_csv(io.StringIO(job.stdout), comment="#"))
    assert rows == MAX_CALL_PATHS
    assert f"# omitted_paths={ranks * parents * (children + 1) - rows}\n" in job.stdout
