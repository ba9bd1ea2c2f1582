"""A page with every view, by keyboard and finger, narrow, dark, through its address, and with
hostile names."""

import itertools
import json

import numpy
import pytest

from harness import BUILD_DIR
from sampled import Binary, functions
from stacks.test_merging import Job, model  # noqa: F401

from .support import choose, details, is_in_sight, legend_of, near, pixels_at, spot, tip_at, view_of

AXE = BUILD_DIR / "node_modules/axe-core/axe.min.js"
SECTIONS = ["diagnosis", "stacks", "findings", "timeline", "history", "balance", "steps", "timers",
            "flames", "mpi", "traffic"]
HOSTILE = ["</script><script>window.hit=1</script>", "<img src=x onerror=window.hit=1>",
           "<!--<script>", "\"'&amp;\\u0041", "__proto__", "@SCRIPT@", "Ozean\u2028ü", "a`b` #&=_"]
each_scheme = pytest.mark.parametrize("scheme", ["light", "dark"])


def everything(directory, binary, components, names):
    """A hang after three steps. It has more names of each kind than there are colours."""
    job = Job(directory, binary, dict.fromkeys(components, 1), preloaded=True)
    sampled = Binary(directory.parent / "sampled.so", {"sampled.c": functions("solve")})
    ranks = job.run.ranks
    for rank, other in zip(ranks, ranks[1:] + ranks[:1]):
        rank.open.clear()
        rank.until(0)
        rank.header["host"] = rank.component
        rank.event("INIT", "init", 1)
        for _ in range(3):
            for number, name in enumerate(names):
                with rank.timer("step"), rank.timer(name):
                    rank.compute(1 + number / 10)
                    rank.mpi(["MPI_Wait", "MPI_Bcast", "MPI_Barrier"][number % 3], 0.2, site=0x1000)
            rank.send(other.rank, 8, 0.1)
            rank.put(f"of {rank.component}", 0.1)
            rank.get(f"of {other.component}", 2, datetime=names[0])
            rank.compute(0.5)
            rank.step(names[1])
        rank.begin("GET", f"of {other.component}")
        rank.compute(60)
        rank.totals["history"] = [dict(end=rank.now * bin / 8, mpi=1.0, cpu=3.0, memory=10**8)
                                  for bin in range(1, 9)]
        rank.sample(1, sampled.solve)
        rank.totals["binary"].insert(0, dict(path=sampled.path, build_id=sampled.build_id))
        job.frames = {word: "1" + frame[1:] for word, frame in binary[1].items()}
        job.place(rank.rank, f"main.1 step.{rank.rank % 2}", progress=2 * len(rank.rows) + 1,
                  time=rank.now)
    return job.run.write()


@pytest.fixture(scope="module")
def run(tmp_path_factory, model):  # noqa: F811
    return everything(tmp_path_factory.mktemp("all") / "run", model, ["air", "sea", "ice", "land"],
                      [f"a_timer_with_a_long_name_{number}" for number in range(8)])


@each_scheme
@pytest.mark.parametrize("width", [400, 1280])
def test_axe_finds_nothing_serious(show, run, scheme, width):
    if not AXE.exists():
        pytest.skip("needs axe-core, which `tools/quickstart check` installs")
    page = show(run, scheme=scheme, width=width, view="#timeline.pick=0_15.5&timers.view=flat")
    assert page.each("section", "node.id") == SECTIONS and details(page)
    page.evaluate(f"(() => {{ {AXE.read_text()}\n}}).call(window)")
    check = """axe.run().then(({violations, passes}) => [passes.length, violations
        .filter(({impact}) => ["serious", "critical"].includes(impact))
        .map(({id, nodes}) => [id, nodes.length, nodes[0].html, nodes[0].failureSummary])])"""
    for view in "flat", "tree":
        choose(page, "timers.view", view)
        page.click("summary")
        page.hover(page.spot("#history .plot"))
        passes, violations = page.evaluate(check)
        assert passes > 20 and not violations


def test_the_theme_follows_the_browsers_also_on_the_canvas(show, run):
    def brightness(page):
        (card,) = page.each("#timeline", "getComputedStyle(node).backgroundColor.match(/\\d+/)[0]")
        choose(page, "timeline.colour", "family")
        return [int(card), *legend_of(page)["no event"], *pixels_at(page, spot(page, 0.5, 0))[0]]

    idle = "#timeline.time=15.8_15.9"
    assert min(brightness(show(run, view=idle))) > 200
    page = show(view=idle + "&timeline.colour=family")
    page.prefer("dark")
    page.settle()
    assert max(brightness(page)) < 60


def test_all_fits_a_narrow_window(show, run):
    page = show(run, width=400)
    assert page.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [400, 400]
    assert page.each("main *, nav a", """node.closest(".scroll") || !node.getClientRects().length ||
        node.getBoundingClientRect().right <= 400 && node.getBoundingClientRect().left >= 0
        ? 0 : node.outerHTML.slice(0, 200)""").count(0) == len(page.texts("main *, nav a"))
    assert min(page.each(".plot", "node.clientWidth")) > 280
    page.hover(page.spot("#history .plot", 0.9))
    assert page.evaluate("document.documentElement.scrollWidth") == 400


FOCUS = """(node => [node.closest("section") ? node.closest("section").id : "",
    getComputedStyle(node).outlineStyle, node.dataset.visited = 1])(document.activeElement)"""


@pytest.mark.slow
def test_tab_reaches_every_control_with_a_visible_focus(show, run):
    page = show(run)
    controls = "a, button, select, input, summary, .plot"
    stops = page.each(f"{controls}, .scroll", "node.checkVisibility()").count(True)
    visited = [page.press("Tab") or page.evaluate(FOCUS) for _ in range(stops)]
    assert [section for section, _ in itertools.groupby(each[0] for each in visited)] == [
        "", *SECTIONS]
    assert {each[1] for each in visited} == {"solid"}
    assert not any(page.each(controls, "node.checkVisibility() && !node.dataset.visited"))


def focus(page, selector):
    page.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")


def has_focus(page, selector):
    return page.each(selector, "node === document.activeElement")[0]


def test_a_redraw_keeps_the_focus(show, run):
    page = show(run)
    for selector in ("#timers button.fold", "#timers th button", "#balance th button",
                     "[title='Zoom in']"):
        before = page.evaluate("location.hash")
        focus(page, selector)
        page.press("Enter")
        assert has_focus(page, selector) and page.evaluate("location.hash") != before
    page.click("#timers button.fold")
    focus(page, "#timers td a")
    page.back()
    assert has_focus(page, "#timers td a")


def test_the_keys_explore_and_follow_every_picture(show, run):
    page = show(run)
    for section, keys, title in [
            ("history", "Right Down", "rank 1 (sea)"), ("steps", "Right Right", "Step 2"),
            ("traffic", "Right Right", "0 → 1"), ("flames", "Down Down Right Down", "solve")]:
        focus(page, f"#{section} .plot")
        for key in keys.split():
            page.press(f"Arrow{key}")
        assert details(page, "#tip")["title"] == title
        assert page.each(f"#{section} .cursor", "node.hidden")[0] is False
        page.press("Enter")
        assert has_focus(page, "#flames .plot" if section == "flames" else "#timeline .plot")
    assert "flames.samples=" in page.evaluate("location.hash")


def test_the_keys_select_in_the_timeline(show, run):
    page = show(run, view="#at=timeline&timeline.time=0_3")
    titles = []
    for key in "Right Right Down Left Left".split():
        page.press(f"Arrow{key}", "Shift")
        titles.append((details(page)["title"], details(page)["rank"][0]))
    first = "a_timer_with_a_long_name_0"
    assert titles == [(first, "0"), ("MPI_Wait", "0"), ("MPI_Wait", "1"), (first, "1"),
                      ("INIT init", "1")]
    page.press("Enter")
    assert view_of(page) == near(0, 3, 0, 3)


def test_a_first_tap_describes_and_a_second_follows(show, run):
    page = show(run, width=400)
    point = page.spot("#steps .plot")
    page.tap(point)
    assert details(page, "#tip")["title"] == "Step 2" and page.evaluate("location.hash") == ""
    page.evaluate("new Promise(done => setTimeout(done, 600))")  # or else it is a double tap
    page.tap(point)
    assert is_in_sight(page, "timeline")


def test_a_view_can_be_sent_and_back_undoes_each_step(show, run):
    def state(page):
        return (view_of(page), page.texts(".details > b"), page.texts("#timers td.name"),
                page.each("select, input", "node.value"), page.texts(".flames div"))

    page = show(run)
    states = [state(page)]
    for action in [lambda: page.drag(spot(page, 0.1, 1), spot(page, 0.3, 2)),
                   lambda: page.click_at(spot(page, 0.5, 1)),
                   lambda: choose(page, "history.measure", "cpu"),
                   lambda: page.click(".flames div", "sea"),
                   lambda: page.click("#timers [title='Sort by Mean']"),
                   lambda: (page.click("#timers input"), page.type("_3"))]:
        action()
        states.append(state(page))
        assert states[-1] != states[-2]
    page.evaluate("new Promise(done => setTimeout(done, 500))")  # ends the typing
    address = page.evaluate("location.hash")
    for _ in range(2):  # a slow machine may take the two letters for two steps
        if state(page) != states[-2]:
            page.back()
    for expected in reversed(states[:-2]):
        page.back()
        assert state(page) == expected
    assert state(show(view=address)) == states[-1] and is_in_sight(page, "timers")


@pytest.mark.parametrize("value", ["", "x", "-1", "1e999", "1e300_-1e300", "9_3", "0.5_0.7_1", "%"])
def test_a_garbled_address_still_gives_a_page(show, run, value):
    keys = ("at timeline.time timeline.lanes timeline.pick timeline.colour history.measure "
            "timers.0.sort timers.0.folded timers.view flames.timers").split()
    page = show(run, view="#" + "&".join(f"{key}={value}" for key in keys))
    start, end, *_ = view_of(page)
    assert 0 <= start <= end < 110 and page.each("section", "node.id") == SECTIONS


def test_a_thing_has_one_colour_in_all_views(show, run):
    page = show(run)
    legends = [legend_of(page, section)
               for section in ("timeline", "steps", "timers", "flames", "mpi")]
    for one, other in itertools.combinations(legends, 2):
        assert all(one[label] == other[label] for label in one.keys() & other.keys())
    assert all(legends[0].keys() & other.keys() for other in legends)
    (waiting,) = {colour for label, colour in legend_of(page, "balance").items()
                  if "for sea" in label}
    assert waiting == legends[0]["sea"] == legends[3]["sea"]


# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
VISIONS = {
    "normal": numpy.eye(3),
    "protanopia": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216],
                   [-0.003882, -0.048116, 1.051998]],
    "deuteranopia": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413],
                     [-0.011820, 0.042940, 0.968881]],
    "tritanopia": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602],
                   [0.004733, 0.691367, 0.303900]]}
TO_XYZ = numpy.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def cielab(colour, vision):
    encoded = numpy.array(colour) / 255
    linear = numpy.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    xyz = TO_XYZ @ numpy.clip(numpy.array(vision) @ linear, 0, 1) / TO_XYZ.sum(1)
    x, y, z = numpy.where(xyz > 0.008856, numpy.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return numpy.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.fixture(scope="module")
def hostile(tmp_path_factory, model):  # noqa: F811
    return everything(tmp_path_factory.mktemp("all") / "<img src=x>", model, HOSTILE, HOSTILE)


@each_scheme
def test_colours_stay_apart_for_colour_blind_readers(show, hostile, scheme):
    page = show(hostile, scheme=scheme)
    colours = page.each("#timeline .legend i", "node.style.background")
    events = colours[:colours.index("var(--idle)") + 1]
    components = [each for each in colours[len(events):] if each.startswith("rgb")]
    assert (len(events), len(components)) == (16, 7)
    for group, vision in itertools.product((events, components), VISIONS.values()):
        values = [legend_of(page)["no event"] if each.startswith("var")
                  else json.loads(f"[{each[4:-1]}]") for each in group]
        assert min(numpy.linalg.norm(cielab(one, vision) - cielab(other, vision))
                   for one, other in itertools.combinations(values, 2)) > 15


def test_names_stay_text(show, hostile):
    page = show(hostile, view="#timeline.time=0_15")
    assert page.each("section", "node.id") == SECTIONS
    for lane, name in enumerate(HOSTILE):
        tip = tip_at(page, spot(page, 0.1, lane, len(HOSTILE)))
        assert (tip["title"], tip["rank"]) == (HOSTILE[0], f"{lane} ({name}) on {name}")
        page.click("#timers td a", name)
        assert details(page)["title"] == name
        page.back()
    for selector in "#timers td.name", ".flames div", "#mpi td.name", "#balance td.name":
        assert set(HOSTILE) <= set(page.texts(selector)), selector
    assert all(name in "".join(page.texts("#balance .box title")) for name in HOSTILE)
    assert HOSTILE[1] in "".join(page.texts("#diagnosis .graph title"))
    assert page.evaluate("[!window.hit, document.images.length, document.scripts.length]") == [
        True, 0, 2]
