"""Users' text stays text, and the limits are errors that get counted."""

import pandas

from harness import scenario, tracing

AWKWARD = ["a,b", 'say "hi"', '"', "#comment", "a#b", "two\nlines", "cr\r\nlf", "\n# state=x",
           "=1+1", "+1", "-1", "@sum", "'quoted", "\ttab", "\rcr", " padded ", "50%s %n%41",
           "a:b;c", "back\\slash", "\x1b[31m", "Größe 海 🌊"]


def run_given(launcher, mode, names):
    job = launcher.run(scenario("names", "given", *names), env=tracing(mode))
    return job, launcher.run_dir()


def check_everywhere(run, names):
    trace = run.trace()
    assert [row.name for row in trace.rows if row.type == "REGION"] == names
    texts = [(name,) * 3 for name in names]
    assert [(row.name, row.component, row.grid) for row in trace.rows[1::2]] == texts
    assert [(row.name, row.component, row.grid) for row in run.open_file().rows] == texts
    calls = {(name,): 1 for name in names}
    assert trace.timer_calls() == run.report().component.calls == calls
    assert sorted(field["name"] for field in trace.entries("field").values()) == sorted(names)


def test_awkward_names(launcher, mode):
    job, run = run_given(launcher, mode, AWKWARD)
    check_everywhere(run, AWKWARD)
    assert [row.datetime for row in run.trace().rows[1::2]] == AWKWARD
    assert "\x1b" not in job.stdout and "\r" not in job.stdout


def test_pandas_reads_awkward_names(launcher, mode):
    _, run = run_given(launcher, mode, AWKWARD)
    guarded = ["'" + name if name[0] in "=+-@'\t\r" else name for name in AWKWARD]
    finished = pandas.read_csv(run.trace().path, comment="#")
    assert list(finished[finished.type == "GET"].name) == guarded
    assert finished.duration.dtype == float and (finished.duration >= 0).all()
    still_open = pandas.read_csv(run.open_file().path, comment="#")
    assert list(still_open.name) == guarded
    assert still_open.tend.isna().all()


def test_long_names_that_differ_in_the_last_byte(launcher, mode):
    names = ["x" * 499 + "a", "x" * 499 + "b", "y" * 4095 + "a", "y" * 4095 + "b", '"' * 4096]
    _, run = run_given(launcher, mode, names)
    check_everywhere(run, names)


def test_invalid_utf8_is_replaced(launcher, mode):
    names = [b"stray\xff.", b"cut\xc3", b"overlong\xc0\xaf.", b"surrogate\xed\xa0\x80."]
    _, run = run_given(launcher, mode, names)
    replaced = run.trace().names[::2]
    assert replaced[:2] == ["stray\ufffd.", "cut\ufffd"]
    assert [name.replace("\ufffd", "") for name in replaced[2:]] == ["overlong.", "surrogate."]
    check_everywhere(run, replaced)
    assert len(run.metadata()["command_line"]) == 2 + len(names)


def test_dates_are_kept_as_text(launcher, mode):
    dates = ["2001-02-30T00:00:00", "-21000-01-01T00:00:00.000", "+123456-12-31T23:59:59.999+01:00",
             "", "-cmd", "2000-01-01T00:00:00,5"]
    launcher.run(scenario("names", "dates", *dates), env=tracing(mode))
    trace = launcher.run_dir().trace()
    assert [row.datetime for row in trace.rows] == dates
    assert b",-21000-01-01T00:00:00.000," in trace.data


def test_null_strings_are_empty(launcher, mode):
    launcher.run(scenario("names", "null_strings"), env=tracing(mode))
    rows = launcher.run_dir().trace().rows
    assert [(row.component, row.name, row.grid, row.datetime) for row in rows] == [
        ("model", "", "", "")] * 4


def test_caller_overwrites_its_buffer(launcher, mode):
    names = ["sst", "ssu", "ss", "sst_long", "sst", "n" * 40 + "a", "n" * 40 + "b", "n" * 40]
    launcher.run(scenario("names", "reused_buffer", *names), env=tracing(mode))
    run = launcher.run_dir()
    rows = run.trace().rows
    assert [(row.name, row.component, row.grid, row.datetime) for row in rows[::2]] == [
        (name,) * 4 for name in names]
    assert [row.name for row in rows[1::2]] == names
    assert run.report().components["model"].calls == {(name,): names.count(name) for name in names}


def test_only_whole_constant_strings_are_known_by_address(launcher, mode):
    launcher.run(scenario("names", "literals"), env=tracing(mode))
    assert launcher.run_dir().trace().names == [
        name for variable in ("ace", "bce", "cce")
        for name in ("sst", "sst_long", "sst_long", variable)]


def test_one_name_at_several_levels_and_in_several_components(launcher, mode):
    launcher.run(scenario("names", "one_label"), env=tracing(mode, level="medium"))
    trace = launcher.run_dir().trace()
    assert [(row.name, row.component) for row in trace.rows] == 2 * [
        ("loop", "model"), ("loop", "model"), ("sst", "ocean"), ("sst", "ice"), ("sst", "model")]
    assert trace.comments["filtered"] == "2"


def test_dates_of_every_length(launcher, mode):
    dates = [("0123456789" * 7)[:length] for length in [*range(70), *range(70, 0, -1)]]
    launcher.run(scenario("names", "dates", *dates), env=tracing(mode))
    assert [row.datetime for row in launcher.run_dir().trace().rows] == dates


def test_name_too_long(launcher, mode):
    job = launcher.run(scenario("names", "too_long"), env=tracing(mode))
    first, _ = job.messages
    assert "4096" in first
    assert launcher.run_dir().trace().names == ["short"]


def test_too_many_names(launcher):
    job = launcher.run(scenario("names", "too_many_names"), env=tracing(capacity=2))
    trace = launcher.run_dir().trace()
    assert trace.names == ["name65535", "name0"]
    assert int(trace.comments["refused"]) >= 7
    first, count = job.messages
    assert "65536" in first and " 8 " in count


def test_too_many_open_events(launcher):
    job = launcher.run(scenario("names", "too_many_open"), env=tracing(capacity=5000))
    trace = launcher.run_dir().trace()
    assert [row.depth for row in trace.rows] == [*range(4095, -1, -1), 0]
    assert trace.comments["refused"] == "7"
    first, count = job.messages
    assert "4096" in first and " 7 " in count


def test_timers_nested_too_deep(launcher):
    job = launcher.run(scenario("names", "timers_too_deep"), env=tracing(capacity=1))
    component = launcher.run_dir().report().component
    assert len(component.calls) == 4096 + 1
    assert component.calls["after", ] == component.refused == 1
    assert len(job.messages) == 1
