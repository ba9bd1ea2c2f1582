"""The YAC_PAK_TRACE variables."""

import json

import pytest

from harness import App, scenario, settings, tracing

QUERIES = scenario("events", "queries")
OFF = {"trace": 0, "setup": 0, "levels": [0, 0, 0], "config": "NULL"}
DEFAULTS = {"trace": True, "level": "coarse", "setup": True, "capacity": 4096, "stride": 1,
            "flush_time": False, "config": False, "write_mode": "at_finalize", "verbose": False,
            "max_bytes": 256 << 20, "interval": 1, "signals": True,
            "filter": None, "component": None, "sync": False}
SETUP_TYPES = ["INIT", "DEF_COMP", "SYNC_DEF", "ENDDEF", "FINALIZE"]
EXCHANGE_TYPES = ["GET", "AGET", "PUT", "UPDATE", "WAIT"]


def answers(job):
    return [json.loads(line) for line in job.stdout.splitlines()]


def in_force(launcher):
    found = launcher.run_dir().metadata()["settings"]
    return {name: found[name] for name in DEFAULTS}


@pytest.mark.parametrize("value, enabled", [
    ("1", 1), ("on", 1), ("TRUE", 1), (" Yes\t", 1),
    ("0", 0), ("Off", 0), ("false", 0), (" NO ", 0), ("", 0), ("  ", 0),
])
def test_booleans(launcher, value, enabled):
    job = launcher.run(QUERIES, env={"YAC_PAK_TRACE": value})
    assert answers(job)[0]["trace"] == enabled
    assert job.stderr == ""


def test_empty_means_unset(launcher):
    names = [name for name in DEFAULTS if name != "trace"] + ["dir", "run"]
    job = launcher.run(QUERIES, env=tracing(**dict.fromkeys(names, "")))
    assert in_force(launcher) == DEFAULTS
    assert answers(job) == [{"trace": 1, "setup": 1, "levels": [1, 0, 0], "config": "NULL"}]
    assert job.stderr == ""


@pytest.mark.parametrize("name, text, value", [
    ("level", " Fine ", "fine"), ("level", "2", "medium"), ("level", "0", "none"),
    ("write_mode", "INSTANT ", "instant"),
    ("capacity", " 1 ", 1), ("capacity", "010", 10), ("capacity", 1 << 26, 1 << 26),
    ("stride", "12", 12),
    ("write_mode", "Live", "live"), ("signals", "off", False),
    ("interval", "0.01", 0.01), ("interval", " 2.5 ", 2.5), ("interval", "60", 60),
    ("max_bytes", "5000", 5000), ("max_bytes", "3m", 3 << 20), ("max_bytes", "8G", 8 << 30),
])
def test_accepted_values(launcher, name, text, value):
    job = launcher.run(QUERIES, env=tracing(**{name: text}))
    assert in_force(launcher) == {**DEFAULTS, name: value}
    assert job.stderr == ""


@pytest.mark.parametrize("name, text, accepted", [
    ("level", "finest", "medium"), ("level", "4", "medium"),
    ("setup", "2", "off"), ("signals", "all", "off"), ("sync", "maybe", "off"),
    ("interval", "0", "0.01"), ("interval", "0.009", "0.01"), ("interval", "-1", "0.01"),
    ("interval", "nan", "0.01"), ("interval", "0,5", "0.01"), ("interval", "9" * 30, "0.01"),
    ("write_mode", "always", "instant"),
    ("capacity", "0", "1"), ("capacity", (1 << 26) + 1, "67108864"), ("capacity", "12x", "1"),
    ("stride", "0", "1"), ("stride", "-2", "1"), ("stride", "9" * 30, "1"),
    ("max_bytes", "-1", "0"), ("max_bytes", "99999999999999G", "0"),
])
def test_bad_value_gives_a_warning_and_the_default(launcher, name, text, accepted):
    job = launcher.run(QUERIES, env=tracing(**{name: text}))
    (warning,) = job.stderr.splitlines()
    assert f"YAC_PAK_TRACE_{name.upper()}" in warning
    assert str(text) in warning and accepted in warning
    assert in_force(launcher) == DEFAULTS


def test_one_warning_for_all_ranks(launcher):
    job = launcher.run(QUERIES, 3, {"YAC_PAK_TRACE": "maybe\nnot"})
    (warning,) = job.stderr.splitlines()
    assert "YAC_PAK_TRACE" in warning and "maybe" in warning
    assert answers(job) == [OFF] * 3


@pytest.mark.parametrize("typo, nearest", [
    ("YAC_PAK_TRACE_LEVL", "YAC_PAK_TRACE_LEVEL"),
    ("YAC_PAK_TRACE_WRITEMODE", "YAC_PAK_TRACE_WRITE_MODE"),
    ("YAC_PAK_TRACE_MODE", "YAC_PAK_TRACE_WRITE_MODE"),
    ("YAC_PAK_STRIDE", "YAC_PAK_TRACE_STRIDE"),
    ("YAC_PAK_TARCE", "YAC_PAK_TRACE"),
])
def test_unknown_name_gives_the_nearest(launcher, typo, nearest):
    job = launcher.run(QUERIES, env={typo: "1"})
    (warning,) = job.stderr.splitlines()
    words = [word.strip("?.,;:'\"") for word in warning.replace("=", " ").split()]
    assert typo in words and nearest in words


def test_verbose_prints_settings_and_paths_once(launcher):
    job = launcher.run(QUERIES, 3, tracing("instant", verbose=1, capacity=777))
    assert job.stderr.count("YAC_PAK_TRACE_CAPACITY=777\n") == 1
    for name in settings(**dict.fromkeys(list(DEFAULTS)[1:] + ["dir", "run"])):
        assert name in job.stderr
    assert "instant" in job.stderr
    assert str(launcher.run_dir().path) in job.stderr
    assert len(answers(job)) == 3


def test_variables_on_rank_0_hold_for_all(launcher, mode):
    job = launcher.run([App(QUERIES, 1, tracing(mode, level="medium", dir="out")),
                        App(QUERIES, 1),
                        App(QUERIES, 1, settings(level="bad", dir="elsewhere", setup=0))])
    assert answers(job) == [{"trace": 1, "setup": 1, "levels": [1, 1, 0], "config": "NULL"}] * 3
    traces = launcher.run_dir("out/latest").traces()
    assert [trace.header["mode"] for trace in traces.values()] == [mode] * 3
    assert [path.name for path in launcher.cwd.iterdir()] == ["out"]
    assert job.stderr == ""


def test_variables_on_other_ranks_are_ignored(launcher):
    job = launcher.run([App(QUERIES, 1), App(QUERIES, 2, tracing())])
    assert answers(job) == [OFF] * 3
    assert list(launcher.cwd.iterdir()) == []


def test_queries_do_not_depend_on_the_stride(launcher):
    job = launcher.run(QUERIES, 3, tracing(stride=3, config="on"))
    config = str(launcher.run_dir().path / "coupling_config.json")
    assert answers(job) == [{"trace": 1, "setup": 1, "levels": [1, 0, 0], "config": config}] * 3


def test_tracing_off_overrules_the_rest(launcher, mode):
    env = settings(write_mode=mode, level="fine", config=1, dir="out")
    assert answers(launcher.run(QUERIES, env=env)) == [OFF]
    launcher.run(scenario("events", "every_kind"), 2, env)
    assert list(launcher.cwd.iterdir()) == []


@pytest.mark.parametrize("level, regions", [
    ("none", []),
    ("coarse", ["level1", "timer"]),
    ("medium", ["level1", "level2", "timer"]),
    ("fine", ["level1", "level2", "level3", "timer"]),
])
def test_level_gates_regions_only(launcher, mode, level, regions):
    launcher.run(scenario("events", "every_kind"), env=tracing(mode, level=level))
    run = launcher.run_dir()
    trace, component = run.trace(), run.report().component
    assert [row.type for row in trace.rows[:10]] == SETUP_TYPES + EXCHANGE_TYPES
    assert trace.names[10:] == regions
    assert int(trace.comments["filtered"]) == component.filtered == 4 - len(regions)
    assert component.calls == {("timer",): 1}


def test_setup_off(launcher, mode):
    launcher.run(scenario("events", "every_kind"), env=tracing(mode, setup="off", level="fine"))
    trace = launcher.run_dir().trace()
    assert [row.type for row in trace.rows] == EXCHANGE_TYPES + ["REGION"] * 4
    assert trace.comments["filtered"] == "5"
