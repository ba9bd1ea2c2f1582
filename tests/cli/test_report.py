"""`pak report`, as a command and as a page in headless Chromium."""

import json
import re
import subprocess

import pytest

from browser import CONTROL, Browser, find_chromium
from harness import BUILD_DIR, tracing
from pak_tool import pak
from synthetic import Run

GUTTER, AXIS = 128, 22
HOSTILE = ["</script><script>window.hit=1</script>", "<img src=x onerror=window.hit=1>",
           "<!--<script>", "\"'&amp;\\u0041", "__proto__", "@SCRIPT@", "Ozean\u2028ü"]


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    if not find_chromium():
        pytest.skip("chromium is not on the PATH")
    with Browser(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def show(chromium, tmp_path):
    """Opens a run's report. No test may make the page throw or fetch anything."""
    page = tmp_path / "report.html"

    def open_report(path, *words):
        pak("report", "-o", page, *words, path)
        chromium.open(page)
        return chromium

    yield open_report
    assert not chromium.errors
    assert chromium.requests == [page.as_uri()]


def coupled(path, steps=2):
    """Steps of 5 s, of which the ocean waits 3."""
    run = Run(path / "run", {"air": 2, "ocean": 2})
    for step in range(steps):
        date = f"2000-01-01T00:00:{step % 60:02}"
        for rank in run.ranks:
            with rank.timer("step"):
                if rank.component == "air":
                    rank.timed("physics", 1)
                    rank.timed("dynamics", 4)
                    rank.put("flux", 0, datetime=date)
                else:
                    rank.timed("currents", 2)
                    rank.get("flux", 3, datetime=date)
            rank.step(date)
    return run


def big_run(path):
    """120,000 events, then an hour's hang."""
    subprocess.run([BUILD_DIR / "tests/bench/make_run", "--ranks", "40", "--steps", "130",
                    "--ending", "deadlock", path / "big"], check=True)
    return path / "big"


def data_of(path, *words):
    page = pak("report", "-o", "-", *words, path).stdout
    return json.loads(re.search('(?s)/json">(.*?)</script>', page).group(1))


def spot(page, share, lane, lanes=4, height=0.7):
    x, y, width, full_height = page.box("canvas")
    return (x + GUTTER + share * (width - GUTTER),
            y + AXIS + (lane + height) / lanes * (full_height - AXIS))


def tip_at(page, point):
    page.hover(point)
    assert page.each("#tip", "node.hidden") == [False]
    return {"title": page.texts("#tip b")[0],
            **dict(zip(page.texts("#tip dt"), page.texts("#tip dd")))}


def colour_at(page, point):
    return page.each("canvas", f"""node.getContext("2d").getImageData(
        {point[0]} - node.getBoundingClientRect().x, {point[1]} - node.getBoundingClientRect().y,
        1, 1).data.slice(0, 3).join(", ")""")[0]


def legend_of(page):
    return dict(page.each("#timeline .legend span",
                          "[node.textContent, node.firstChild.style.background.slice(4, -1)]"))


def view_of(page):
    numbers = re.findall(r"[\d.]+", page.texts("#timeline output")[0])
    return pytest.approx([float(number) for number in numbers], abs=0.03)


def test_findings_come_first_and_are_the_summarys(show, tmp_path):
    path = coupled(tmp_path).write()
    page = show(path)
    assert page.each("section", "node.id") == ["findings", "timeline", "balance", "steps", "timers"]
    findings = json.loads(pak("summary", "--json", path).stdout)["findings"]
    assert findings and page.texts(".findings li") == [f["text"].replace("`", "") for f in findings]
    assert page.texts(".figures b")[:3] == ["10.0 s", "4", "30.0 %"]
    assert page.texts(".stack + .legend span") == [
        "computing 100.0 %", "computing 40.0 %", "waiting for air 60.0 %"]


def test_hover_names_the_innermost_event_and_the_rim_the_outer(show, tmp_path):
    page = show(coupled(tmp_path).write())
    assert tip_at(page, spot(page, 0.85, 3)) == {
        "title": "GET flux", "rank": "3 (ocean) on node0", "start": "7.000 s", "duration": "3.00 s",
        "model date": "2000-01-01T00:00:01", "inside": "REGION step (60.0 % of it)"}
    assert tip_at(page, spot(page, 0.85, 0))["title"] == "REGION dynamics"
    assert tip_at(page, spot(page, 0.85, 0, height=0.05))["title"] == "REGION step"


def test_each_colouring_paints_what_its_legend_says(show, tmp_path):
    page = show(coupled(tmp_path).write())
    for scheme, air, ocean in (("name", "dynamics", "flux"), ("type", "REGION", "GET"),
                               ("component", "air", "ocean")):
        page.each("select", f"(node.value = '{scheme}', node.dispatchEvent(new Event('change')))")
        legend = legend_of(page)
        assert legend[air] != legend[ocean]
        assert [colour_at(page, spot(page, 0.45, lane)) for lane in (0, 3)] == [
            legend[air], legend[ocean]]


def test_zoom_by_drag_wheel_button_and_key(show, tmp_path):
    page = show(coupled(tmp_path).write())
    assert view_of(page) == [0, 10, 0, 3]
    page.drag(spot(page, 0.5, 2), spot(page, 0.7, 3))
    assert view_of(page) == [5, 7, 2, 3]
    assert tip_at(page, spot(page, 0.9, 0, lanes=2))["title"] == "REGION currents"
    page.press("ArrowRight")
    assert view_of(page) == [5.4, 7.4, 2, 3]
    page.click("[title='Show all']")
    page.click("[title='Zoom in']")
    assert view_of(page) == [2.5, 7.5, 0, 3]
    page.wheel(spot(page, 0.2, 0), -200, CONTROL)
    assert view_of(page) == [3, 5.5, 0, 3]


def test_a_microsecond_of_an_hour_can_be_found(show, tmp_path):
    run = Run(tmp_path / "run", {"model": 1})
    run.ranks[0].timed("before", 1800 - 5e-7)
    run.ranks[0].get("brief", 1e-6)
    run.ranks[0].timed("after", 1800 - 5e-7)
    page = show(run.write())
    page.click("canvas")
    for _ in range(30):
        page.press("+")
    assert [tip_at(page, spot(page, share, 0, lanes=1))["title"] for share in (0.1, 0.5, 0.9)] == [
        "REGION before", "GET brief", "REGION after"]


def test_call_tree_sorts_within_levels_and_folds(show, tmp_path):
    page = show(coupled(tmp_path).write())
    air = "#timers .scroll:nth-of-type(1)"
    page.click(f"{air} [title='Sort by Mean']")
    assert page.texts(f"{air} td.name") == ["step", "dynamics", "physics"]
    assert page.texts(f"{air} td:nth-child(6)") == ["10.0 s", "8.00 s", "2.00 s"]
    page.click(f"{air} [title='Sort by Mean']")
    assert page.texts(f"{air} td.name") == ["step", "physics", "dynamics"]
    page.click(f"{air} button.fold")
    assert page.texts(f"{air} td.name") == ["step"]


@pytest.mark.parametrize("steps, bars, title, length", [
    (2, 2, "Step 1", "length"), (601, 151, "Steps 1 to 4", "mean length")])
def test_time_per_step(show, tmp_path, steps, bars, title, length):
    page = show(coupled(tmp_path, steps).write())
    assert len(page.texts("#steps svg g")) == 2 * bars
    tip = tip_at(page, page.centre("#steps svg g"))
    assert (tip["title"], tip[length], tip["dynamics"]) == (title, "5.00 s", "4.00 s")


def test_merged_steps_give_bars_of_means_and_are_told(show, tmp_path):
    run = coupled(tmp_path, 24)
    for rank in run.ranks:
        rank.merged_steps = [8, 8, 3]
    page = show(run.write())
    assert len(page.texts("#steps svg g")) == 2 * 3
    assert all("about 8 merged steps" in text for text in page.texts("#steps h3"))
    tip = tip_at(page, page.centre("#steps svg g"))
    assert [tip[key] for key in ("title", "mean length", "longest", "dynamics")] == [
        "Steps 1 to 8", "5.00 s", "5.00 s", "4.00 s"]


def test_the_longest_timers_of_a_step_are_shown_however_many_came_before(tmp_path):
    run = Run(tmp_path / "run", {"air": 1})
    for number in range(300):
        run.ranks[0].timed(f"timer_{number}", number)
    run.ranks[0].step("2000-01-01T00:00:00")
    page = pak("report", "-o", "-", run.write()).stdout
    (chart,) = json.loads(re.search('(?s)/json">(.*?)</script>', page)[1])["steps"]
    assert chart["timers"] == [f"timer_{299 - i}" for i in range(7)]
    assert chart["bars"][0]["exclusive"] == [299 - i for i in range(7)]


@pytest.mark.parametrize("ranks, title", [(4, "1 → 3"), (130, "0-1 → 128-129")])
def test_traffic_matrix(show, tmp_path, ranks, title):
    run = Run(tmp_path / "run", {"model": ranks}, preloaded=True)
    for sender, receiver, size in ((1, ranks - 1, 3000), (1, ranks - 1, 2000), (2, 0, 8)):
        run.ranks[sender].send(receiver, size, 1)
        run.ranks[receiver].recv(sender, size, 1)
    page = show(run.write())
    assert len(page.texts(".flow")) == 2
    assert tip_at(page, page.centre(".flow")) == {
        "title": title, "bytes": "5.00 kB", "messages": "2"}


def test_a_hang_leads_with_its_diagnosis_and_graph(show, tmp_path):
    run = coupled(tmp_path)
    for rank in run.ranks:
        if rank.component == "air":
            rank.declare("ocean", "sst", "air", "sst")
        rank.begin("GET", "sst" if rank.component == "air" else "flux")
        rank.compute(500)
    page = show(run.write())
    assert page.each("section.alarm:first-of-type", "node.id") == ["diagnosis"]
    assert page.texts(".reason p")[0] == "deadlock: ranks 0-3 wait for each other."
    assert len(page.texts(".graph .culprit")) == 4
    assert len(page.texts(".graph .cycle")) == 8
    assert view_of(page) == [0, 13, 0, 3]
    assert tip_at(page, spot(page, 0.9, 0))["duration"] == "at least 500 s; it has not ended"


def test_names_stay_text(show, tmp_path):
    run = Run(tmp_path / "<img src=x>", dict.fromkeys(HOSTILE, 1))
    for rank, other in zip(run.ranks, HOSTILE[1:] + HOSTILE[:1]):
        rank.header["host"] = rank.component
        rank.timed(rank.component, 1)
        rank.put(rank.component, 0)
        rank.get(other, 1, datetime=other)
        rank.step(other)
        rank.begin("GET", other)
        rank.compute(100)
    page = show(run.write())
    for lane, name in enumerate(HOSTILE):
        assert tip_at(page, spot(page, 0.2, lane, len(HOSTILE)))["title"] == f"REGION {name}"
    assert sorted(page.texts("#timers td.name")) == sorted(HOSTILE)
    assert HOSTILE[1] in "".join(page.texts(".graph title"))
    assert page.evaluate("[window.hit, document.images.length, document.scripts.length]") == [
        None, 0, 2]


def test_a_big_run_is_aggregated_and_its_shares_are_right(show, tmp_path):
    run = Run(tmp_path / "run", {"model": 1})
    rank = run.ranks[0]
    rank.get("start", 51)
    with rank.timer("loop"):
        for _ in range(51_000):
            rank.event("REGION", "work", 0.00075)
            rank.get("flux", 0.00025)
    page = show(run.write())
    assert "Aggregated: 102,002 events" in page.texts("#timeline .note")[0]
    assert tip_at(page, spot(page, 0.2, 0, 1))["in coupler or MPI"] == "≈ 100 %, most in GET start"
    tips = [tip_at(page, spot(page, 0.55 + i / 50, 0, 1)) for i in range(10)]
    shares = [re.fullmatch(r"≈ (\d+) %, most in REGION work", tip["in regions"]) for tip in tips]
    assert sum(int(share.group(1)) for share in shares) / 10 == pytest.approx(75, abs=4)
    assert colour_at(page, spot(page, 0.2, 0, 1)) == legend_of(page)["GET"]


def test_a_window_brings_back_the_events(tmp_path):
    path = big_run(tmp_path)
    whole = data_of(path)["timeline"]
    assert whole["cell_count"] and not any(lane["events"] for lane in whole["lanes"])
    assert whole["last_change"] < whole["end"] <= 2 * whole["last_change"]
    end = whole["last_change"] // 10
    part = data_of(path, "--from", end / 2e9, "--to", end / 1e9)["timeline"]
    events = [event for lane in part["lanes"] for event in lane["events"]]
    assert not part["cell_count"] and len(events) == part["event_count"] > 1000
    assert all(start <= end and start + length >= end // 2 for _, start, length, *_ in events)


def test_what_the_files_lack_is_said(show, tmp_path):
    run = coupled(tmp_path)
    run.ranks[0].keep = slice(3, None)
    run.ranks[3].missing = True
    page = show(run.write())
    assert "The traces lack 3 dropped events." in page.texts("#timeline .note")[0]
    assert "of 4 ranks measured" in page.texts(".figures small")
    assert page.texts(".findings .coverage")


def test_a_run_without_events(show, tmp_path):
    page = show(Run(tmp_path / "run", {"model": 2}).write())
    assert page.texts("#timeline .note")[0].startswith("0 events")


def test_the_demo(show, launcher):
    launcher.run([BUILD_DIR / "tools/demo/pak-demo", "--steps", "4"], 2, tracing())
    page = show(launcher.cwd / "pak_trace")
    assert {"heat_flux", "sea_surface_temperature"} <= set(page.texts("#balance td.name"))
    assert len(page.texts("#steps svg g")) == 8


def test_writes_report_html_by_default_and_names_damage_once(tmp_path):
    path = coupled(tmp_path).write()
    trace = path / "trace_air_000000.csv"
    trace.write_text(trace.read_text().replace(",REGION,physics,", ",REGION,phy,sics,", 1))
    result = pak("report", path, cwd=tmp_path)
    assert (result.stdout, result.stderr.count(trace.name)) == ("", 1)
    assert (tmp_path / "report.html").read_text().endswith("</html>\n")


def test_errors_name_their_cause_and_spare_an_earlier_page(tmp_path):
    path, page = coupled(tmp_path).write(), tmp_path / "page.html"
    page.write_text("earlier")
    assert "absent" in pak("report", "-o", page, tmp_path / "absent", status=2).stderr
    assert "--to" in pak("report", "-o", page, "--from", 2, "--to", 1, path, status=2).stderr
    assert "No such file" in pak("report", "-o", tmp_path / "no/page", path, status=2).stderr
    assert "No space" in pak("report", "-o", "/dev/full", path, status=2).stderr
    for trace in path.glob("trace_*.csv"):
        trace.unlink()
    assert "no rank" in pak("report", "-o", page, path, status=2).stderr
    assert page.read_text() == "earlier"
