"""A rank's component: file names, headers, the stride and the report."""

import pytest

from harness import App, scenario, tracing

ALL_ROWS = ["early", "late", "spanning", "step"]


def coupled(**sizes):
    """One rank after another of each component."""
    return [App(scenario("components", "named_late", name, rank, size))
            for name, size in sizes.items() for rank in range(size)]


def place(trace):
    return tuple(trace.header[key] for key in ("component", "component_rank", "component_size"))


def test_unnamed_files_are_renamed_and_rewritten(launcher, mode):
    job = launcher.run(coupled(atm=1, a_much_longer_name_than_before=2), env=tracing(mode))
    run = launcher.run_dir()
    assert run.files("*.csv") == ["trace_a_much_longer_name_than_before_000001.csv",
                                  "trace_a_much_longer_name_than_before_000002.csv",
                                  "trace_atm_000000.csv"]
    assert place(run.trace(0)) == ("atm", "0", "1")
    assert place(run.trace(2)) == ("a_much_longer_name_than_before", "1", "2")
    for trace in run.traces().values():
        assert trace.names == ALL_ROWS
        assert {row.component for row in trace.rows} == {trace.header["component"]}
    assert job.stderr == ""


def test_report_is_by_component(launcher):
    job = launcher.run(coupled(atm=3, ocean=2), env=tracing())
    components = launcher.run_dir().report().components
    assert {name: (each.ranks, each.calls) for name, each in components.items()} == {
        "atm": (3, {("step",): 3}), "ocean": (2, {("step",): 2})}
    assert components["ocean"].timers["step", ].slowest_rank in (3, 4)
    assert "atm" in job.stdout and "ocean" in job.stdout


@pytest.mark.parametrize("name, in_file_name", [
    ("../x", ".._x"), ("/a b\n#,ö", "_a_b_____"), ("c" * 4096, "c" * 64),
], ids=["parent", "awkward", "long"])
def test_component_in_file_names(launcher, mode, name, in_file_name):
    launcher.run(scenario("components", "named_late", name, 0, 1), env=tracing(mode))
    run = launcher.run_dir()
    assert [path.resolve() for path in launcher.cwd.rglob("*.csv")] == [
        run.path / f"trace_{in_file_name}_000000.csv"]
    assert run.trace().header["component"] == run.report().component.name == name
    assert [row.component for row in run.trace().rows] == [name] * len(ALL_ROWS)


def test_first_call_holds(launcher, mode):
    launcher.run(scenario("components", "named_twice"), env=tracing(mode))
    assert place(launcher.run_dir().trace()) == ("first", "1", "2")


def test_impossible_place_is_refused(launcher):
    job = launcher.run(scenario("components", "impossible_place"), env=tracing())
    assert place(launcher.run_dir().trace()) == ("good", "0", "1")
    assert len(job.messages) == 2


def test_first_event_names_the_rank(launcher, mode):
    launcher.run(scenario("components", "named_by_event"), env=tracing(mode))
    run = launcher.run_dir()
    assert run.files("*.csv") == ["trace_ocean_000000.csv"]
    assert place(run.trace()) == ("ocean", "", "")
    assert [row.component for row in run.trace().rows] == ["ocean", "ocean", "ice", "ocean"]
    assert run.report().component.name == "ocean"


def test_first_event_names_the_rank_only_until_the_call(launcher, mode):
    launcher.run(scenario("components", "event_then_call"), env=tracing(mode))
    run = launcher.run_dir()
    assert run.files("*.csv") == ["trace_ocean_000000.csv"]
    assert [row.component for row in run.trace().rows] == ["ice", "ocean"]
    assert run.report().component.name == "ocean"


def test_stride_without_components(launcher, mode):
    launcher.run(scenario("timers", "nested"), 5, tracing(mode, stride=2))
    run = launcher.run_dir()
    assert run.files("*.csv") == [f"trace_unnamed_{rank:06d}.csv" for rank in (0, 2, 4)]
    assert place(run.trace(2)) == ("unnamed", "", "")
    component = run.report().component
    assert (component.unwritten_ranks, component.calls["outer", ]) == (2, 5)


def test_stride_follows_the_component(launcher, mode):
    """Rank 4 writes until it learns its place, and rank 3 only from then on."""
    job = launcher.run(coupled(atm=3, ocean=2), env=tracing(mode, stride=2))
    run = launcher.run_dir()
    assert run.files("*.csv") == ["trace_atm_000000.csv", "trace_atm_000002.csv",
                                  "trace_ocean_000003.csv"]
    for trace in run.traces().values():
        assert trace.names == ALL_ROWS
        assert (trace.header["stride"], trace.comments["dropped"]) == ("2", "0")
    assert [each.unwritten_ranks for each in run.report().components.values()] == [1, 1]
    assert job.stderr == ""
