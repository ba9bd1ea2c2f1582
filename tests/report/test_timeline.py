"""The timeline's picture is true at every zoom, and links the two ends of an exchange."""

import itertools
import random
from collections import Counter

import pytest
from pytest import approx

from browser import Chromium
from synthetic import Run

from .runs import coupled
from .support import (CANVAS, axis_spot, choose, details, legend_of, near, number, painted_shares,
                      pixels_at, rows_of, spot, tip_at, view_of)

TYPES = {"solve": "REGION", "flux": "GET", "MPI_Wait": "MPI", "MPI_Send": "MPI", "no event": None}
FAMILIES = {"solve": "regions", "loop": "regions", "flux": "exchanges", "MPI_Wait": "MPI",
            "MPI_Send": "MPI", "no event": "no event"}


def busy_run(path, ranks, events):
    """100 s of short events, whose mix changes with time and rank; `loop` encloses the first half.
    Returns the run, and each stretch of time as (name, start, end)."""
    run = Run(path / "run", {"model": ranks}, preloaded=True)
    chance, stretches = random.Random(1), []
    for rank in run.ranks:
        loop = rank.begin("REGION", "loop")
        while rank.now < 100:
            (name,) = chance.choices(list(TYPES), [2, 1, 1 + rank.now / 20, 6, 3])
            seconds = chance.uniform(0.5, 1.5) * 90 / events * ranks * {
                "solve": 2 + rank.rank % 2, "MPI_Send": 0.1}.get(name, 1)
            stretches.append((name if TYPES[name] or not loop else "loop", rank.now,
                              min(100, round(rank.now + seconds, 7))))
            row = TYPES[name] and rank.begin(TYPES[name], name)
            rank.until(stretches[-1][2])
            if row:
                rank.end(row)
            if loop and rank.now > 50:
                loop = not rank.end(loop)
    return run.write(), stretches


def true_shares(stretches, start, end, label=lambda name: name):
    times = Counter()
    for name, first, last in stretches:
        if first < end and last > start:
            times[label(name)] += min(last, end) - max(first, start)
    return {name: time / sum(times.values()) for name, time in times.items()}


@pytest.fixture(scope="module", params=[(2, 30_000), (2, 130_000), (300, 60_000)],
                ids=["events", "aggregated", "many_ranks"])
def busy(request, tmp_path_factory):
    return busy_run(tmp_path_factory.mktemp("busy"), *request.param)


@pytest.mark.slow
def test_painted_shares_are_the_true_ones_at_three_zooms(show, busy):
    path, stretches = busy
    show(path)
    for (start, end), (scheme, label) in itertools.product(
            [(0, 100), (45, 55), (80, 80.2)], [("name", str), ("family", FAMILIES.get)]):
        page = show(view=f"#timeline.time={start}_{end}&timeline.colour={scheme}")
        painted, true = painted_shares(page), true_shares(stretches, start, end, label)
        errors = {name: abs(painted.get(name, 0) - true.get(name, 0)) for name in {*painted, *true}}
        assert max(errors.values()) < 0.02, (start, scheme, painted, true)


def test_a_pixel_of_many_events_has_their_shares_and_says_so(show, tmp_path):
    run = Run(tmp_path / "run", {"model": 1}, preloaded=True)
    for _ in range(2500):
        run.ranks[0].timed("work", 0.00044)
        run.ranks[0].mpi("MPI_Wait", 0.00056)
    run.ranks[0].timed("output", 97.5)
    page = show(run.write())
    tip = tip_at(page, spot(page, 0.01, 0, 1))
    assert tip["title"].startswith("Many events")
    assert "MPI_Wait" in tip["MPI"] and "work" in tip["regions"]
    assert [number(tip["MPI"]), number(tip["regions"])] == approx([0.56, 0.44], abs=0.005)
    assert tip_at(page, spot(page, 0.5, 0, 1))["title"] == "output"
    page = show(view="#timeline.time=0_2.5")
    assert painted_shares(page)["MPI_Wait"] == approx(0.56, abs=0.02)


@pytest.mark.slow
def test_an_aggregated_run_keeps_its_long_events_sharp(show, tmp_path):
    run = Run(tmp_path / "run", {"model": 1})
    rank = run.ranks[0]
    rank.get("start", 51)
    with rank.timer("loop"):
        for _ in range(51_000):
            rank.event("REGION", "work", 0.00075)
            rank.get("flux", 0.00025)
    rank.begin("GET", "sst")
    rank.compute(36_000)
    page = show(run.write())
    assert "Aggregated: 102,003 events" in page.texts("#timeline .note")[0]
    first, loop, last = (tip_at(page, spot(page, share, 0, 1)) for share in (0.2, 0.6, 0.9))
    assert (first["title"], first["length"]) == ("GET start", "51 s")
    assert number(loop["regions"]) == approx(0.75, abs=0.01)
    assert last["length"] == "at least 36000 s; it has not ended"


def test_many_lanes_share_rows_that_stay_apart_and_keep_to_their_component(show, tmp_path):
    run = Run(tmp_path / "run", {"air": 301, "sea": 199})
    for rank in run.ranks:
        rank.timed(rank.component, 1)
    page = show(run.write())
    column = page.each(CANVAS, """[...new Uint32Array(node.getContext("2d").getImageData(
        node.width - 5, node.height - 560, 1, 560).data.buffer)]""")[0]
    stripes = [(colour, len(list(pixels))) for colour, pixels in itertools.groupby(column)]
    assert all(colour == 0 for colour, _ in stripes[1::2])
    assert len(stripes) > 100 and min(height for _, height in stripes[::2]) >= 6
    assert len(list(itertools.groupby(colour for colour, _ in stripes[::2]))) == 2
    assert tip_at(page, spot(page, 0.5, 2, 500))["mean of"] == "ranks 0 to 7 (air)"
    page.click_at(spot(page, 0.5, 2, 500))
    page.press("Enter")
    assert view_of(page) == near(0, 1, 0, 7)


def test_hover_names_the_innermost_event_and_the_rim_the_outer(show, tmp_path):
    page = show(coupled(tmp_path).write())
    assert tip_at(page, spot(page, 0.85, 3)) == {
        "title": "GET flux", "rank": "3 (ocean) on node0", "start": "7.000 s", "duration": "3 s",
        "model date": "2000-01-01T00:00:01", "inside": "step"}
    assert tip_at(page, spot(page, 0.85, 0))["title"] == "dynamics"
    assert tip_at(page, spot(page, 0.85, 0, height=0.05))["title"] == "step"


def test_each_colouring_paints_what_its_legend_says(show, tmp_path):
    page = show(coupled(tmp_path).write())
    for scheme, air, ocean in (("name", "dynamics", "flux"), ("family", "regions", "exchanges"),
                               ("component", "air", "ocean")):
        choose(page, "timeline.colour", scheme)
        legend = legend_of(page)
        assert legend[air] != legend[ocean]
        assert [pixels_at(page, spot(page, 0.45, lane))[0] for lane in (0, 3)] == [
            legend[air], legend[ocean]]


@pytest.mark.parametrize("mode, attributes, reason", [
    ("flight", dict(keep=[slice(10), slice(-11, None)]), "the mode flight keeps only"),
    ("at_finalize", dict(keep=slice(-11, None)), "what fits the ring"),
    ("live", dict(keep=slice(10), truncated=True), "raise YAC_PAK_TRACE_MAX_BYTES"),
    ("live", dict(keep=slice(10), status=dict(write_error=28)), "a write failed")])
def test_dropped_rows_look_unlike_idle_time_and_say_why(show, tmp_path, mode, attributes, reason):
    run = Run(tmp_path / "run", {"model": 2}, mode=mode)
    with run.ranks[0].timer("loop"):
        for _ in range(100):
            run.ranks[0].timed("work", 1)
    vars(run.ranks[0]).update(attributes)
    run.ranks[1].timed("work", 1)
    page = show(run.write())
    dropped, idle = spot(page, 0.5, 0, 2), spot(page, 0.5, 1, 2)
    assert tip_at(page, idle)["title"] == "no event"
    assert tip_at(page, dropped)["title"] == "rows dropped"
    assert reason in tip_at(page, dropped)["why"] and reason in page.texts("#timeline .note")[0]
    hatched, plain = (set(pixels_at(page, point, 20)) for point in (dropped, idle))
    assert len(hatched) == 2 and len(plain) == 1 and not hatched & plain
    assert "rows dropped" in page.texts("#timeline .legend span")
    kept = 0.95 if mode == "at_finalize" else 0.05
    assert tip_at(page, spot(page, kept, 0, 2))["title"] == "work"


def test_a_region_does_not_take_the_time_of_a_damaged_line(show, tmp_path):
    run = Run(tmp_path / "run", {"model": 1})
    run.ranks[0].timed("start", 1)
    with run.ranks[0].timer("loop"):
        for name in "first", "lost", "last":
            run.ranks[0].timed(name, 1)
    run.ranks[0].timed("end", 1)
    (trace,) = run.write().glob("trace_*.csv")
    trace.write_text(trace.read_text().replace(",lost,", ",lo,st,"))
    page = show(run.path)
    tips = [tip_at(page, spot(page, share, 0, 1)) for share in (0.3, 0.5, 0.7)]
    assert [tip["title"] for tip in tips] == ["first", "rows dropped", "last"]
    assert "damaged" in tips[1]["why"]


def test_zoom_by_drag_wheel_button_and_key(show, tmp_path):
    page = show(coupled(tmp_path).write())
    assert view_of(page) == near(0, 10, 0, 3)
    page.drag(spot(page, 0.5, 2), spot(page, 0.7, 3))
    assert view_of(page) == near(5, 7, 2, 3)
    assert tip_at(page, spot(page, 0.9, 0))["title"] == "currents"
    page.press("ArrowRight")
    assert view_of(page) == near(5.4, 7.4, 2, 3)
    page.click("[title='Show all']")
    page.click("[title='Zoom in']")
    page.click("[title='Fewer ranks']")
    assert view_of(page) == near(2.5, 7.5, 1, 2)
    page.wheel(spot(page, 0.2, 0), -200, "Control")
    assert view_of(page) == near(3, 5.5, 1, 2)


def test_fingers_pinch_pan_and_select(show, tmp_path):
    page = show(coupled(tmp_path).write(), width=400)
    page.touch([spot(page, 0.4, 1), spot(page, 0.3, 1)], [spot(page, 0.6, 1), spot(page, 0.7, 1)])
    assert view_of(page) == approx([2.5, 7.5, 0, 3], abs=0.1)
    page.touch([spot(page, 0.7, 1), spot(page, 0.3, 1)])
    assert view_of(page) == approx([4.5, 9.5, 0, 3], abs=0.1)
    page.tap(spot(page, 0.8, 3))
    assert details(page)["title"] == "GET flux"


@pytest.mark.parametrize("browser", [Chromium], ids=["chromium"], indirect=True)
def test_a_dense_screen_gets_the_same_picture(show, tmp_path):
    page = show(coupled(tmp_path).write())
    page.resize(1280, 900, scale=1.5)
    page.click("[title='Zoom in']")
    assert page.each(CANVAS, "node.width / node.clientWidth") == [approx(1.5)]
    assert pixels_at(page, spot(page, 0.45, 3)) == [legend_of(page)["flux"]]


def test_a_microsecond_of_an_hour_can_be_found(show, tmp_path):
    run = Run(tmp_path / "run", {"model": 1})
    run.ranks[0].timed("before", 1800 - 5e-7)
    run.ranks[0].get("brief", 1e-6)
    run.ranks[0].timed("after", 1800 - 5e-7)
    page = show(run.write(), view="#at=timeline")
    page.type("+" * 30)
    assert [tip_at(page, spot(page, share, 0, lanes=1))["title"] for share in (0.1, 0.5, 0.9)] == [
        "before", "GET brief", "after"]


def texts_on_canvas(page):
    page.evaluate("""(pen => {
        const fillText = pen.fillText;
        window.painted = [];
        pen.fillText = function (...words) { painted.push(words[0]); fillText.apply(this, words); };
    })(document.querySelector("#timeline canvas").getContext("2d"))""")
    choose(page, "timeline.colour", "family")
    return page.evaluate("window.painted")


def test_the_axis_has_steps_with_their_dates_and_a_click_zooms_to_one(show, tmp_path):
    page = show(coupled(tmp_path, 4).write())
    assert {f"step {n + 1} · 2000-01-01T00:00:0{n}" for n in range(4)} <= set(texts_on_canvas(page))
    assert tip_at(page, axis_spot(page, 0.6))["title"] == "step 3 · 2000-01-01T00:00:02"
    page.click_at(axis_spot(page, 0.6))
    assert view_of(page) == near(10, 15, 0, 3)


def test_without_steps_the_axis_has_the_dates_of_the_exchanges(show, tmp_path):
    run = Run(tmp_path / "run", {"model": 1})
    for day in 1, 2, 3:
        run.ranks[0].get("flux", 1, datetime=f"2000-01-0{day}")
        run.ranks[0].put("lagging", 1, datetime="1999-12-31")
    page = show(run.write())
    assert [text for text in texts_on_canvas(page) if "-" in text] == [
        "2000-01-01", "2000-01-02", "2000-01-03"]


def test_a_get_leads_to_its_put_and_back(show, tmp_path):
    page = show(coupled(tmp_path).write(), view="#timeline.time=7_9.5&timeline.lanes=2_4")
    page.click_at(spot(page, 0.5, 3))
    page.click(".ends a", "from PUT flux on rank 1")
    assert [details(page)[key] for key in ("title", "start")] == ["PUT flux", "9.900 s"]
    start, end, first, _ = view_of(page)
    assert start < 9.9 < end and first == 1
    assert page.texts(".ends a") == ["to GET flux on rank 2", "to GET flux on rank 3"]
    assert page.evaluate("document.activeElement.closest('section').id") == "timeline"


def test_a_wait_leads_to_the_send_of_its_request(show, tmp_path):
    run = Run(tmp_path / "run", {"model": 2}, preloaded=True)
    sender, receiver = run.ranks
    sender.compute(5)
    sender.send(1, 8, 1)
    receiver.mpi("MPI_Irecv", 1, role="irecv", peer=0, tag=0, comm=0, bytes=8, completed=10.0)
    receiver.mpi("MPI_Wait", 9)
    page = show(run.write())
    page.click_at(spot(page, 0.8, 1, 2))
    page.click(".ends a", "from MPI_Send on rank 0")
    assert page.texts(".ends a") == ["to MPI_Wait on rank 1"]


def test_a_run_without_events(show, tmp_path):
    page = show(Run(tmp_path / "run", {"model": 2}).write())
    assert page.texts("#timeline .note")[0].startswith("0 events")
    assert page.each("section", "node.id") == ["findings", "timeline", "balance"]
    assert not rows_of(page, "#balance")
