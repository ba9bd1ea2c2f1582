"""`pak diff`, on runs whose figures are known by construction."""

import json

import pytest

from harness import scenario, tracing
from pak_tool import pak
from synthetic import Run


def model(path, solve=(2, 4), extra=None, **options):
    """Rank r has 1 s of step itself, solve[r] s of solve and 0.004 s of tiny."""
    run = Run(path, {"ocean": len(solve)}, **options)
    for rank, seconds in zip(run.ranks, solve):
        with rank.timer("step"):
            rank.compute(1)
            rank.timed("solve", seconds)
        rank.timed("tiny", 0.004)
        if extra:
            rank.timed(*extra)
    return run


def diff(*words, status=0):
    result = json.loads(pak("diff", "--json", *words, status=status).stdout)
    names = []
    for path in result["paths"]:
        names.append(("" if path["parent"] is None else names[path["parent"]] + "/") + path["name"])
    return {**result, "paths": {name: path["runs"] for name, path in zip(names, result["paths"])}}


def report(path, mean=6, **changes):
    timer = dict(name="step", parent=None, calls=2, ranks=2, mean=mean)
    path.write_text(json.dumps({**dict(format_version=1, run_id="x", size=2, components=[
        dict(name="ocean", ranks=2, elapsed=5, timers=[timer])]), **changes}))
    return path


@pytest.fixture
def base(tmp_path):
    return model(tmp_path / "a").write()


@pytest.mark.parametrize("metric, a, b", [("mean", 4, 7), ("max", 5, 10), ("exclusive", 1, 1)])
def test_difference_and_ratio(base, tmp_path, metric, a, b):
    paths = diff(base, model(tmp_path / "b", (3, 9)).write(), "--metric", metric)["paths"]
    assert paths["ocean/step"] == [
        dict(seconds=a, calls=2, difference=0, ratio=1, regression=False),
        dict(seconds=b, calls=2, difference=b - a, ratio=b / a, regression=False)]
    assert [run["seconds"] for run in paths["ocean"]] == [5.004, 10.004]


def test_table_of_three_with_paths_that_some_lack(base, tmp_path):
    runs = base, model(tmp_path / "b", (3, 9), ("solve", 2)).write(), report(tmp_path / "c.json")
    lines = [" ".join(line.split()) for line in pak("diff", *runs).stdout.splitlines()]
    assert lines[-6:] == [
        "A B B-A B/A C C-A C/A call path",
        "5.004000 12.004000 +7.000000 2.399 5.000000 -0.004000 0.999 ocean",
        "4.000000 7.000000 +3.000000 1.750 6.000000 +2.000000 1.500 step",
        "3.000000 6.000000 +3.000000 2.000 - - - solve (only in A, B)",
        "0.004000 0.004000 +0.000000 1.000 - - - tiny (only in A, B)",
        "- 2.000000 - - - - - solve (only in B)"]
    assert diff(*runs)["paths"]["ocean/solve"] == [
        None, dict(seconds=2, calls=2, difference=None, ratio=None, regression=False), None]


def test_what_differs(tmp_path):
    a = model(tmp_path / "a", metadata=dict(grid="R2B4", dt="60", old="1"))
    b = model(tmp_path / "b", (1, 1, 1), mode="instant", metadata=dict(grid="R2B5", dt="60"))
    b.ranks[0].step()
    found = diff(a.write(), b.write())["differences"]
    assert [tuple(fact.values()) for fact in found] == [
        ("run", None, "world_size", [2, 3]),
        ("setting", None, "write_mode", ["live", "instant"]),
        ("run", "ocean", "ranks", [2, 3]),
        ("run", "ocean", "steps", [None, 1]),
        ("metadata", "ocean", "grid", ["R2B4", "R2B5"]),
        ("metadata", "ocean", "old", ["1", None])]
    assert "ocean metadata grid: A = R2B4, B = R2B5\n" in pak("diff", a.path, b.path).stdout
    assert diff(a.path, a.path)["differences"] == []


@pytest.mark.parametrize("options, regressed", [
    (["--fail-over", "49"], ["ocean/step/solve"]),
    (["--fail-over", "50%"], []),
    (["--fail-over", "35"], ["ocean", "ocean/step", "ocean/step/solve"]),
    (["--fail-over", "0", "--noise", "1.5"], ["ocean"]),
    (["--fail-over", "0", "--noise", "2"], []),
])
def test_fail_over(base, tmp_path, options, regressed):
    slower = model(tmp_path / "b", (3, 6)).write()
    result = diff(base, base, slower, *options, status=int(bool(regressed)))
    assert [name for name, runs in result["paths"].items() if runs[2]["regression"]] == regressed
    assert result["regressions"] == len(regressed)
    assert diff(slower, base, *options)["regressions"] == 0


def test_elapsed_time_is_judged_only_between_runs_of_one_kind(base, tmp_path):
    paths = diff(report(tmp_path / "a.json"), base, "--fail-over", 0, "--noise", 0)["paths"]
    assert (paths["ocean"][1]["difference"], paths["ocean"][1]["regression"]) == (0.004, False)
    pak("diff", report(tmp_path / "a.json", mean=3), base, "--fail-over", 5, status=1)


def test_a_short_timer_that_doubles_is_noise(base, tmp_path):
    other = model(tmp_path / "b", extra=("tiny", 0.004)).write()
    pak("diff", base, other, "--fail-over", 5)
    assert "1 regression (!)" in pak("diff", base, other, "--fail-over", 5, "--noise", 0,
                                     status=1).stdout


@pytest.mark.parametrize("change, caveat", [
    (dict(state="running"), "1 rank did not finish"),
    (dict(state="signal"), "1 rank did not finish"),
    (dict(missing=True), "1 rank left no readable files"),
])
def test_a_run_that_died_early_does_not_pass(base, tmp_path, change, caveat):
    run = model(tmp_path / "b", (1, 1))
    vars(run.ranks[1]).update(change)
    assert f"partial: {caveat}" in pak("diff", base, run.write()).stdout
    assert [each["cut_short"] for each in diff(base, run.path)["runs"]] == [False, True]
    assert "B is not a whole run" in pak("diff", base, run.path, "--fail-over", 5, status=2).stderr


def test_a_stride_is_told_and_dropped_rows_do_not_matter(base, tmp_path):
    run = model(tmp_path / "b", stride=2)
    run.ranks[0].keep = slice(0)
    result = diff(base, run.write(), "--fail-over", 5)
    assert result["runs"][1]["partial"] == ["1 rank left out by the stride"]
    assert result["paths"]["ocean/step/solve"][1]["seconds"] == 2


def test_names_stay_text(base, tmp_path):
    name = '\x1b[2J"\n'
    other = model(tmp_path / "b", extra=(name, 1)).write()
    assert '\\x1B[2J"\\x0A  (only in B)' in pak("diff", base, other).stdout
    assert f"ocean/{name}" in diff(base, other)["paths"]


def test_errors_name_their_cause(base, tmp_path):
    def error(*words):
        return pak("diff", base, *words, status=2).stderr

    file = tmp_path / "report.json"
    assert "give 2 to 26 runs" in error()
    assert "No such file" in error(file)
    assert "not 'median'" in error(base, "--metric", "median")
    for percent in ("-1", "nan", "2,5", ""):
        assert "takes a percentage" in error(base, "--fail-over", percent)
    assert "'components' is missing" in error(base / "trace_metadata.json")
    assert "not a JSON object" in error(base / "trace_ocean_000000.csv")
    assert "newer pak" in error(report(file, format_version=2))
    assert "'mean' is missing or has a bad value" in error(report(file, mean=-1))
    file.write_text(report(file).read_text().replace("null", "0"))
    assert "'parent'" in error(file)
    assert "no component of A's" in error(Run(tmp_path / "b", {"ice": 1}).write(), "--fail-over", 5)


def test_a_real_run_agrees_with_its_own_report(launcher):
    launcher.run(scenario("model", "steps", "2000-01-01", "2000-01-02"), env=tracing("live"))
    run = launcher.run_dir().path
    result = diff(run, run / "timer_report.json")
    assert result["differences"] == [] and [each["partial"] for each in result["runs"]] == [[], []]
    timers = [runs for name, runs in result["paths"].items() if "/" in name]
    assert len(timers) >= 3 and all(a["calls"] == b["calls"] for a, b in timers)


def test_text_after_a_report_is_not_ignored(tmp_path):
    first, both = report(tmp_path / "first.json"), tmp_path / "both.json"
    both.write_text(first.read_text() + report(tmp_path / "second.json", mean=60).read_text())
    assert "not a JSON object" in pak("diff", first, both, status=2).stderr


@pytest.mark.parametrize("extra", [{"FORMAT_VERSION": 2}, {"SIZE": 9}, {"size": 1e30}])
def test_metadata_keys_are_exact_and_sizes_in_range(base, extra):
    path = base / "trace_metadata.json"
    path.write_text(json.dumps({**extra, **json.loads(path.read_text()), **extra}))
    assert [run["partial"] for run in diff(base, base)["runs"]] == [[], []]


def test_timers_that_have_one_name_in_a_report_are_added_up(tmp_path):
    timers = [dict(name="gr\ufffdn", parent=None, calls=1, ranks=1, mean=mean) for mean in (1, 2)]
    path = report(tmp_path / "a.json", components=[dict(name="sea", elapsed=5, timers=timers)])
    figure = diff(path, path)["paths"]["sea/gr\ufffdn"][0]
    assert (figure["seconds"], figure["calls"]) == (3, 2)


def with_command_line(directory, text):
    directory.mkdir()
    (directory / "trace_metadata.json").write_bytes(b'{"run_id": "x", "command_line": %s}' % text)
    return report(directory / "timer_report.json")


@pytest.mark.parametrize("text, expected", [(b"a\xffb", "a\ufffdb"), (rb"a\u0000b", "a\ufffdb"),
                                            (rb"a\\u0000b", r"a\u0000b")])
def test_what_cjson_cannot_hold_is_replaced(tmp_path, text, expected):
    found = diff(with_command_line(tmp_path / "a", b'["a"]'),
                 with_command_line(tmp_path / "b", b'["%s"]' % text))["differences"]
    assert [fact["values"] for fact in found] == [[["a"], [expected]]]


def test_text_after_a_zero_byte_is_not_ignored(tmp_path):
    path = report(tmp_path / "a.json")
    path.write_bytes(path.read_bytes() + b"\0more")
    assert "not a JSON object" in pak("diff", path, path, status=2).stderr


def test_deeply_nested_values_are_compared_in_good_time(tmp_path):
    nest = b'{"a":' * 100 + b"1" + b"}" * 100
    assert diff(*(with_command_line(tmp_path / name, nest) for name in "ab"))["differences"] == []
