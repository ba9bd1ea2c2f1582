"""`pak summary` on what the library writes, and its filter file in the library's reader."""

import json
import signal

from pytest import approx

import harness
from pak_tool import PAK, pak
from synthetic import Run

DEMO = harness.BUILD_DIR / "tools" / "demo" / "pak-demo"
FILTERED = harness.BUILD_DIR / "tests" / "cli" / "filtered"


def summary(launcher, *options):
    return json.loads(pak("summary", "--json", *options, cwd=launcher.cwd).stdout)


def test_exchanges_of_small_rings_get_their_right_numbers(launcher):
    launcher.run([DEMO, "--steps", 40], ranks=4, env=harness.tracing(capacity=100))
    result = summary(launcher, "--exchanges")
    traces = launcher.run_dir().traces()
    assert result["coverage"]["dropped"] == sum(int(each.comments["dropped"])
                                                for each in traces.values()) > 0
    (get,) = [each for each in result["fields"] if each["type"] == "GET"]
    assert (get["partners"], get["calls"], get["transfers"]) == (["ocean"], 80, 40)
    assert 0 < get["exchanges"]["matched"] < get["exchanges"]["count"] == 20
    for exchange in get["exchanges"]["each"]:
        date = f"2000-01-01T{exchange['number'] - 1:02d}:00:00"
        starts = [float(row.tstart) for rank in (0, 1) for row in traces[rank].rows
                  if (row.type, row.datetime) == ("GET", date)]
        assert exchange["jitter"] == approx(max(starts) - min(starts), abs=1e-4)

    for ours, theirs in zip(result["timers"]["components"],
                            launcher.run_dir().report().components.values(), strict=True):
        assert ({timer["name"]: (timer["calls"], approx(timer["max"], rel=1e-3, abs=1e-6))
                 for timer in ours["timers"]}
                == {timer.name: (timer.calls, timer.max) for timer in theirs.timers.values()})


def test_a_killed_run(launcher):
    job = launcher.start([DEMO, "--steps", 8, "--deadlock"], ranks=2,
                         env=harness.tracing("instant"))

    def is_stuck():
        return pak("hang", "--after", 0.3, cwd=launcher.cwd, status=None).stdout.startswith("dead")

    harness.wait_until(is_stuck, "the deadlock")
    job.signal_ranks(signal.SIGKILL)
    job.wait()
    result = summary(launcher)
    assert result["coverage"]["unfinished"] == 2 and not result["coupling_cost"]["exact"]
    air, sea = result["components"]
    assert air["waits_for"][0]["components"] == ["ocean"]
    assert min(air["waiting"]["mean"], sea["waiting"]["mean"]) >= 0.3


def test_traffic_of_a_preloaded_run(launcher):
    launcher.run([PAK, "run", "--", DEMO, "--steps", 4], ranks=2)
    result = summary(launcher)
    traces = launcher.run_dir().traces()
    sent = {rank: [row.bytes for row in trace.rows if row.role == "isend"]
            for rank, trace in traces.items()}
    assert {pair["from"]: (pair["messages"], pair["bytes"]) for pair in result["traffic"]["pairs"]
            } == {rank: (2, sum(sizes)) for rank, sizes in sent.items()}
    outside = [float(trace.rows[-1].tend - trace.rows[0].tstart)
               - sum(float(row.duration) for row in trace.rows if row.type == "MPI")
               for trace in traces.values()]
    assert result["mpi"]["outside"]["mean"] == approx(sum(outside) / 2, abs=1e-4)


def test_the_filter_excludes_exactly_those_names(launcher, tmp_path):
    short = ["a*", "b?", "[cd]", "e f", "g#h", "i\\j", "k\\", "INCLUDE", "MANGLED", "l\nm", "n\ro",
             "SCOREP_REGION_NAMES_END", "p\tq", "größe", "operator[]"]
    others = ["ab", "a", "bc", "c", "e", "f", "g", "ij", "k", "l", "l m", "l\tm", "l\vm", "l\rm",
              "n\no", "n\fo", "operator"]
    run = Run(tmp_path / "run", {"air": 1})
    for name in short * 1000 + others:
        run.ranks[0].event("REGION", name, 1e-6)
    path = tmp_path / "short.filter"
    assert "Filter 15 short" in pak("summary", "--write-filter", path, run.write()).stdout
    job = launcher.run([FILTERED, *short, *others], env=harness.tracing(filter=path))
    assert (job.stdout, job.messages) == ("1" * len(short) + "0" * len(others), [])
