"""The diagnosis, stacks, history, components, steps, flame graphs and traffic."""

import pytest
from pytest import approx

from pak_tool import PAK, folded
from sampled import Binary, functions
from stacks.support import build, needs_stacks
from stacks.test_faults import DIVIDES
from stacks.test_merging import Job, model  # noqa: F401
from synthetic import Run

from .runs import LongRun, coupled, deadlocked
from .support import choose, details, is_in_sight, near, number, pixels_at, spot, tip_at, view_of


def test_a_view_is_there_only_with_its_data(show, tmp_path):
    page = show(coupled(tmp_path).write())
    assert page.each("section", "node.id") == [
        "findings", "timeline", "balance", "steps", "timers", "flames"]
    assert page.texts("#flames h3") == ["Timers elapsed time"]


def test_a_hang_leads_with_its_diagnosis_and_graph(show, tmp_path):
    page = show(deadlocked(tmp_path).write())
    assert page.each("section.alarm:first-of-type", "node.id") == ["diagnosis"]
    assert page.texts(".reason p")[0] == "deadlock: ranks 0-3 wait for each other."
    assert len(page.texts(".graph .culprit")) == 4
    assert len(page.texts(".graph .cycle")) == 8
    assert view_of(page) == near(0, 13, 0, 3)
    assert tip_at(page, spot(page, 0.9, 0))["duration"] == "at least 500 s; it has not ended"
    page.click("#diagnosis a", "rank 1")
    assert (details(page)["title"], number(details(page)["rank"])) == ("GET sst", 1)


def test_merged_stacks_have_the_culprits_line_on_top(show, tmp_path, model):  # noqa: F811
    job = Job(tmp_path / "run", model, {"model": 6})
    for rank in range(6):
        if rank == 4:
            job.place(rank, "main.1 step.2 ice.3 limiter.4", steady=4)
        else:
            job.place(rank, f"main.1 step.{5 + rank % 2} global_sum.6 libmpi")
    job.run.ranks[4].state, job.run.ranks[4].status = "signal", dict(signal="SIGFPE")
    job.run.ranks[4].totals["stack"][0].update(state="ending", fault="integer_division")
    page = show(job.run.write())
    assert page.each("section", "node.id")[:2] == ["diagnosis", "stacks"]
    assert page.texts("#stacks h2 + .culprit code") == ["limiter", f"{model[0]}.c:138"]
    boxes = page.each(".frames", "[...node.children].map(line => line.textContent)")
    assert boxes[:2] == [
        ["ranks 0-5 (6 ranks)", "main (model.c:3)"],
        ["rank 4, culprit", "step (model.c:26)", "ice (model.c:71)", "limiter (model.c:138)",
         "fault: an integer division by zero"]]
    assert [box[0] for box in boxes[2:]] == ["ranks 0,2 (2 ranks)", "ranks 1,3,5 (3 ranks)"]


@needs_stacks
def test_the_stacks_of_a_real_crash(show, launcher):
    program = build(launcher, "mix.f90", DIVIDES, "-ffpe-trap=zero")
    launcher.run([PAK, "run", program], ranks=3, status=None)
    assert show(launcher.cwd / "pak_trace").texts("#stacks h2 + .culprit code") == [
        "mix_layer", f"{program}.f90:2"]


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    return LongRun(tmp_path_factory.mktemp("long"), 1000)


def bright_rows(page, share):
    """Where a column of the heat map is in the upper half of its scale, as shares of its height."""
    greens = page.each("#history canvas", f"""[...node.getContext("2d").getImageData(
        {share} * node.width, 0, 1, node.height).data].filter((_, i) => i % 4 === 1)""")[0]
    return [(row + 0.5) / len(greens) for row, green in enumerate(greens) if green > 140]


@pytest.mark.slow
def test_one_rank_in_a_thousand_that_slows_down_or_leaks_is_plain(show, long_run):
    page = show(long_run.path)
    for kind, rank, size in ("slowdown", long_run.slow, 0.5), ("memory", long_run.leaking, 1.6e9):
        page.click(f".findings .{kind} a", "Show in the history")
        assert is_in_sight(page, "history") and not bright_rows(page, 0.25)
        (row,) = bright_rows(page, 0.9)
        point = page.spot("#history .plot", 0.9, row)
        tip = tip_at(page, point)
        assert tip["highest"].endswith(f"on rank {rank}") and number(tip["lowest"]) == 0
        assert number(tip["highest"]) == approx(size, rel=0.03)
        assert number(tip["time"]) == approx(0.9 * long_run.SECONDS, rel=0.01)
    page.click_at(point)
    assert is_in_sight(page, "timeline") and number(details(page)["rank"]) == long_run.leaking


@pytest.mark.slow
def test_the_heat_map_has_a_choice_of_measure_and_of_rank(show, long_run):
    page = show(long_run.path)
    assert len(page.texts("select[name='history.measure'] option")) == 8
    choose(page, "history.measure", "pace")
    assert not bright_rows(page, 0.25) and len(bright_rows(page, 0.75)) == 200
    choose(page, "history.measure", "outside")
    point = page.spot("#history .plot", 0.75, (long_run.slow // 5 + 0.5) / 200)
    assert [number(tip_at(page, point)[key]) for key in ("highest", "lowest")] == approx(
        [1, 2 / 3], abs=0.002)
    highest = pixels_at(page, point, canvas="#history canvas")
    choose(page, "history.of", "min")
    assert pixels_at(page, point, canvas="#history canvas") != highest


def test_the_history_of_a_linked_model_has_no_time_in_mpi(show, tmp_path):
    run = coupled(tmp_path)
    for rank in run.ranks[1:]:
        rank.totals["history"] = [dict(end=2.5 * bin, mpi=0.0, cpu=2.5, memory=10**6,
                                       waits="1.5/GET/flux") for bin in range(1, 5)]
    page = show(run.write())
    assert page.each("select[name='history.measure'] option", "node.value") == [
        "waiting", "cpu", "memory", "growth"]
    assert [tip_at(page, page.spot("#history .plot", 0.5, row))["waiting for components"]
            for row in (0.1, 0.9)] == ["not known", "60.0 %"]
    assert "1 rank left no history" in page.texts("#history .note")[0]


def test_the_picture_of_the_components(show, tmp_path):
    page = show(coupled(tmp_path).write())
    assert page.texts("#balance .box title") == [
        "air\n2 ranks, computing 9.8 s\nputs flux", "ocean\n2 ranks, computing 4 s\ngets flux"]
    assert page.texts("#balance .arrow title") == ["0.2 s, 2.0 %\nflux", "6 s, 60.0 %\nflux"]
    air, ocean = page.each("#balance .box rect", "node.getBBox().x")
    (width, start, end), = page.each("#balance .arrow path", """[+node.getAttribute("stroke-width"),
        node.getPointAtLength(0).x, node.getPointAtLength(node.getTotalLength()).x]""")[1:]
    assert air < end < start < ocean and width > 4


@pytest.mark.parametrize("steps, bars, title, length", [
    (2, 2, "Step 1", "length"), (601, 151, "Steps 1 to 4", "mean length")])
def test_time_per_step(show, tmp_path, steps, bars, title, length):
    page = show(coupled(tmp_path, steps).write())
    assert len(page.texts("#steps svg g")) == 2 * bars
    tip = tip_at(page, page.spot("#steps .plot", 0.5 / bars))
    assert (tip["title"], tip[length], tip["dynamics"]) == (title, "5 s", "3.9 s")


def test_merged_steps_give_bars_of_means_and_are_told(show, tmp_path):
    run = coupled(tmp_path, 24)
    for rank in run.ranks:
        rank.merged_steps = [8, 8, 3]
    page = show(run.write())
    assert len(page.texts("#steps svg g")) == 2 * 3
    assert all("about 8 merged steps" in text for text in page.texts("#steps h3"))
    tip = tip_at(page, page.spot("#steps .plot", 0.1))
    assert [tip[key] for key in ("title", "mean length", "longest", "dynamics")] == [
        "Steps 1 to 8", "5 s", "5 s", "3.9 s"]


def flames(page):
    """{name: share of the width} of the first graph."""
    return dict(page.each("#flames .plot", """[...node.querySelectorAll(".flames div")].map(each =>
        [each.textContent, each.getBoundingClientRect().width / node.clientWidth])""")[0])


def test_the_flame_graph_of_the_timers_has_their_widths_and_zooms(show, tmp_path):
    page = show(coupled(tmp_path).write())
    assert flames(page) == approx(dict(
        all=1, air=0.5, ocean=0.5, step=0.5, dynamics=0.39, physics=0.1, currents=0.2), abs=0.002)
    assert tip_at(page, page.spot(".flames", 0.2, 0.9))["mean"] == "7.8 s on 2 ranks"
    page.click(".flames div", "air")
    assert flames(page) == approx(dict(all=1, air=1, step=1, dynamics=0.78, physics=0.2), abs=0.002)
    page.click(".flames div", "all")
    assert "ocean" in flames(page)


def test_the_flame_graph_of_the_samples_is_that_of_the_folded_export(show, tmp_path):
    binary = Binary(tmp_path / "model.so", {"model.c": functions("main", "solve", "halo", "io")})
    run = Run(tmp_path / "run", {"model": 2})
    for rank in run.ranks:
        rank.sample(3 + 2 * rank.rank, binary.main, binary.solve)
        rank.sample(0.5, binary.main, binary.solve, binary.halo)
        rank.sample(0.5, binary.main, binary.io)
    page = show(run.write())
    assert flames(page) == approx({"all": 1, **{
        name: sum(seconds for stack, seconds in folded(run.path).items() if name in stack) / 10
        for name in ("model", "main", "solve", "halo", "io")}}, abs=0.002)
    assert tip_at(page, page.spot(".flames", 0.5, 0.7)) == {
        "title": "solve", "total": "4.5 s a rank, 90.0 %", "self": "4 s a rank, 80.0 %"}


@pytest.mark.parametrize("ranks, row, column, title", [
    (4, 1.5 / 4, 3.5 / 4, "1 → 3"), (130, 0.5 / 65, 64.5 / 65, "0-1 → 128-129")])
def test_traffic_matrix(show, tmp_path, ranks, row, column, title):
    run = Run(tmp_path / "run", {"model": ranks}, preloaded=True)
    for sender, receiver, size in ((1, ranks - 1, 3000), (1, ranks - 1, 2000), (2, 0, 8)):
        run.ranks[sender].send(receiver, size, 1)
        run.ranks[receiver].recv(sender, size, 1)
    page = show(run.write())
    assert len(page.texts("#traffic tbody tr")) == 2
    point = page.spot("#traffic .plot", column, row)
    assert tip_at(page, point) == {"title": title, "bytes": "5.00 kB", "messages": "2"}
    assert pixels_at(page, point, canvas="#traffic canvas") == [(251, 233, 63)]
