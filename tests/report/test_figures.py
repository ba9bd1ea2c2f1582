"""The page's figures are those of `pak summary --json`, and its rows lead into the timeline."""

import json

import pytest
from pytest import approx

from causes.planted import finish, summary_of
from causes.simulation import Simulation
from harness import BUILD_DIR, SOURCE_DIR, tracing
from pak_tool import pak, report_data
from stacks.support import needs_stacks
from synthetic import Run

from .runs import coupled, deadlocked
from .support import choose, details, is_in_sight, near, number, rows_of, tip_at, view_of


def assert_figures(row, expected):
    """To the digits shown."""
    for heading, value in expected.items():
        if value is None:
            assert row[heading] == "–", (heading, row)
        else:
            is_share = "%" in row[heading]
            assert number(row[heading]) == approx(value, rel=5e-4, abs=5.1e-4 if is_share else 1e-9)


def assert_waits(page, summary):
    rows = {(row["Component"], row["In"]): row for row in rows_of(page, "#balance")}
    bars = page.each(".balance .legend", "[...node.children].map(each => each.textContent)")
    for component, bar in zip(summary["components"], bars, strict=True):
        for wait, label in zip(component["waits_for"], bar[1:]):
            assert number(label) == approx(wait["seconds"], rel=5e-4, abs=1e-9)
            for part in wait["parts"]:
                name = f"{part['type']} {part['field']}" if part["field"] else "MPI"
                assert_figures(rows[component["name"], name], {
                    "Waited": part["seconds"], "Share": part["seconds"] / summary["run_time"]})
        waited = sum(number(row["Waited"]) for (name, _), row in rows.items()
                     if name == component["name"])
        assert waited == approx(component["waiting"]["mean"], rel=1e-3, abs=1e-8)
        own = component["mpi"]["outside"] if "outside MPI" in bar[0] else component["computing"]
        assert number(bar[0]) == approx(own["mean"], rel=5e-4)


def assert_timers_and_sites(page, summary):
    choose(page, "timers.view", "flat")
    flat, regions = (rows_of(page, f"[aria-label='{name}'].scroll")
                     for name in ("Timers", "MPI by region"))
    timers = {(component["name"], timer["name"]): timer
              for component in summary["timers"]["components"] for timer in component["flat"]
              if not timer["name"].startswith("MPI_")}
    only = summary["components"][0]["name"]
    assert len(flat) == len(timers)
    for row in flat:
        timer = timers[row.get("Component", only), row["Timer"].removesuffix(" (running)")]
        assert_figures(row, {"Exclusive": timer["exclusive_mean"], "Mean": timer["mean"],
                             "Max": timer["max"], "Calls": timer["calls"],
                             "Share": timer["mean"] / summary["run_time"]})
    for row in regions:
        timer = timers[row.get("Component", only), row["Region"]]
        assert_figures(row, {"In MPI": timer["mpi_mean"], "Work": timer["work_mean"]})
    sites = {(row.get("Component", only), row["Function"], row["Called in"]): row
             for row in rows_of(page, "[aria-label='MPI by site']")}
    for component in summary["sites"]:
        for site in component["costliest"]:
            assert_figures(sites[component["component"], site["function"], site["place"]], {
                "Share": site["share"], "Mean": site["seconds"]["mean"], "Calls": site["calls"]})
    return len(regions), len(sites)


def assert_agreement(page, run):
    """Returns how many regions and sites the page has for MPI."""
    summary = summary_of(run)
    in_full = json.loads(pak("summary", "--json", "--sites", run).stdout)
    assert report_data(run)["summary"] == in_full
    assert page.texts(".findings li > span") == [
        finding["text"].replace("`", "") for finding in summary["findings"]]
    figures = dict(zip(page.texts(".figures small"), page.texts(".figures b")))
    assert_figures(figures, {"run time": summary["run_time"]})
    if summary["coupling_cost"]:
        assert_figures(figures, {"coupling cost": summary["coupling_cost"]["value"]})
    if summary["mpi"]:
        assert_figures(figures, {"parallel efficiency": summary["mpi"]["parallel_efficiency"]})
    assert_waits(page, summary)
    return assert_timers_and_sites(page, summary)


def test_the_demo(show, launcher):
    launcher.run([BUILD_DIR / "tools/demo/pak-demo", "--steps", "4"], 3, tracing())
    run = launcher.cwd / "pak_trace"
    page = show(run)
    assert_agreement(page, run)
    assert {"WAIT heat_flux", "GET sea_surface_temperature"} <= set(page.texts("#balance td.name"))
    assert len(page.texts("#steps svg g")) == 8


@pytest.mark.parametrize("name", ["finished", "hung", "hung-preloaded"])
def test_the_files_of_format_1(show, name):
    run = SOURCE_DIR / "tests/compat/format-1" / name
    assert_agreement(show(run), run)


@needs_stacks
@pytest.mark.slow
def test_a_sampled_run_with_a_late_rank_and_real_mpi(show, launcher):
    summary = finish(launcher, ["busy", "busy physics=3"], 20, ["--sample"])
    assert summary["samples"]
    page = show(launcher.cwd / "pak_trace")
    assert assert_agreement(page, launcher.cwd / "pak_trace") == (4, 2)
    assert "take_step" in page.texts(".flames div")


def test_a_wait_is_one_figure_everywhere_though_the_ranks_arrive_apart(show, tmp_path):
    model = Simulation(tmp_path, {"air": 2, "sea": 2})
    for _ in model.steps(3):
        model.work("physics", lambda rank: [3, 3, 0.76, 1.3][rank])
        model.meet("solver", model.ranks[:2], latency=0.001)
        model.exchange()
    model.summary()
    page = show(model.run.path)
    assert assert_agreement(page, model.run.path) == (3, 1)
    for selector in ".findings .waiting", ".balance", "#balance .graph", "#balance tbody":
        assert "5.913 s" in page.texts(selector)[0], selector
    assert "in the GET of from air" in page.texts(".findings .waiting")[0]


def test_a_wait_that_never_ended_heads_the_table(show, tmp_path):
    run = deadlocked(tmp_path).write()
    page = show(run)
    assert_agreement(page, run)
    assert [[row[key] for key in ("In", "Waited", "Not ended on")]
            for row in rows_of(page, "#balance")[:2]] == [
        ["GET flux", "506 s", "2 ranks"], ["GET sst", "500 s", "2 ranks"]]


def test_what_the_files_lack_is_said(show, tmp_path):
    run = coupled(tmp_path)
    run.ranks[0].keep = slice(3, None)
    run.ranks[3].missing = True
    page = show(run.write())
    assert_agreement(page, run.path)
    assert "The traces lack 3 dropped events" in page.texts("#timeline .note")[0]
    assert "of 4 ranks measured" in page.texts(".figures small")


def test_files_without_sites_give_the_time_by_function(show, tmp_path):
    run = coupled(tmp_path, preloaded=True)
    run.ranks[0].mpi("MPI_Barrier", 2)
    (row,) = rows_of(show(run.write()), "[aria-label='MPI by function']")
    assert (row["Function"], row["Mean"]) == ("MPI_Barrier", "2 s")


def uneven(path):
    """Rank 33 is late in `physics`, and most of all in step 7."""
    model = Simulation(path, {"model": 100})
    model.counts_steps = True
    for step in model.steps(10):
        model.work("physics", lambda rank: 1 + (rank == 33) * (1 + (step == 6)))
        model.meet("solver")
    model.summary()
    return model.run.path


def test_findings_steps_and_rows_lead_to_their_place(show, tmp_path):
    page = show(uneven(tmp_path))
    for selector, text, title, rank in [
            (".findings .imbalance a", "Show in the timeline", "physics", 33),
            ("#timers a", "physics", "physics", 33),
            ("#mpi a", "MPI_Allreduce", "MPI_Allreduce", 0)]:
        page.click(selector, text)
        start, end, first, last = view_of(page)
        assert is_in_sight(page, "timeline") and start < 13 < end < 20
        assert first <= rank <= last < first + 20
        assert (details(page)["title"], number(details(page)["rank"])) == (title, rank)
    page.click_at(page.spot("#steps .plot", 0.65))
    assert is_in_sight(page, "timeline") and view_of(page)[:2] == near(12, 15)


def test_a_waiting_finding_and_its_row_lead_to_the_field(show, tmp_path):
    page = show(coupled(tmp_path).write())
    for selector, index in (".findings .waiting a", -1), ("#balance td a", 0):
        page.click_at(page.spot(selector, index=index % len(page.texts(selector))))
        assert details(page)["title"] == "GET flux"
        page.press("Escape")


def test_a_wait_in_mpi_leads_to_its_longest_call(show, tmp_path):
    run = Run(tmp_path / "run", {"air": 1, "sea": 1}, preloaded=True)
    for rank in run.ranks:
        rank.mpi("MPI_Init", 9)
    run.ranks[0].compute(3)
    run.ranks[0].send(1, 8, 0.01)
    run.ranks[1].recv(0, 8, 3.01)
    page = show(run.write())
    assert all("computing" in text for text in page.texts(".balance .legend"))
    for selector in ".findings .waiting a", "#balance td a":
        page.click(selector)
        assert details(page)["title"] == "MPI_Recv"
        page.press("Escape")


def test_what_lies_outside_the_window_has_no_link(show, tmp_path):
    page = show(coupled(tmp_path).write(), "--to", 0.5)
    assert page.texts("#timers .trees a") == ["step", "physics", "step", "currents"]
    page.click_at(page.spot("#steps .plot", 0.75))
    assert page.evaluate("location.hash") == ""
    assert tip_at(page, page.spot("#steps .plot", 0.75))["title"] == "Step 2"
