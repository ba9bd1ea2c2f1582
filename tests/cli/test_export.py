"""`pak export`: the command, and the timelines of constructed runs in both formats."""

import json
import os
import resource
import subprocess

import pytest

from exports import HAS_OTF2, SECOND, Otf2, Perfetto
from pak_tool import PAK, pak
from synthetic import ORIGIN, Run

FORMATS = ["perfetto", *["otf2"] * HAS_OTF2]


@pytest.fixture(params=[Perfetto, Otf2])
def export(request):
    return request.param


def spans(timeline):
    """Without the remark that only Perfetto's names have."""
    return sorted((each.track, each.name.removesuffix(" (unfinished)"), each.start / SECOND,
                   each.end / SECOND) for each in timeline.calls)


def one_rank(tmp_path, **options):
    run = Run(tmp_path / "run", {"ocean": 1}, **options)
    return run, run.ranks[0]


def small_run(tmp_path, events=1):
    run, rank = one_rank(tmp_path)
    for _ in range(events):
        rank.timed("work", 1)
    return run.write()


def test_crossed_events_and_threads_get_tracks_of_their_own(tmp_path, export):
    run, rank = one_rank(tmp_path)
    rows = []
    for name in "abc":
        rows.append(rank.begin("REGION", name))
        rank.compute(1)
    rank.get("sst", 1)
    for row in rows:
        rank.end(row)
        rank.compute(1)
    rank.until(1)
    rank.timed("helper", 9, thread=1)
    assert spans(export(run.write())) == [
        ("thread 0", "GET sst", 3, 4), ("thread 0", "a", 0, 4), ("thread 0 crossed 1", "b", 1, 5),
        ("thread 0 crossed 2", "c", 2, 6), ("thread 1", "helper", 1, 10)]


def test_events_that_share_a_time_nest(tmp_path, export):
    run, rank = one_rank(tmp_path)
    for _ in range(2):
        with rank.timer("outer"), rank.timer("inner"):
            rank.put("first")
            rank.compute(1)
            rank.put("last")
    assert [span[1:] for span in spans(export(run.write()))] == [
        ("PUT first", 0, 0), ("PUT first", 1, 1), ("PUT last", 1, 1), ("PUT last", 2, 2),
        ("inner", 0, 1), ("inner", 1, 2), ("outer", 0, 1), ("outer", 1, 2)]


def test_unfinished_events_last_until_the_last_sign_of_life(tmp_path, export):
    run, rank = one_rank(tmp_path)
    rank.begin("REGION", "step")
    rank.put("flux", 2, datetime="2000-01-01", grid="t63", action=2, put_idx=0)
    rank.begin("GET", "sst")
    rank.until(60)
    timeline = export(run.write())
    assert spans(timeline) == [("thread 0", "GET sst", 2, 60), ("thread 0", "PUT flux", 0, 2),
                               ("thread 0", "step", 0, 60)]
    (finished,) = [each for each in timeline.calls if not each.args.get("unfinished")]
    assert finished.args.items() >= dict(datetime="2000-01-01", grid="t63", action=2,
                                         put_idx=0).items()


def test_an_event_that_ends_during_the_reading_is_there_once(tmp_path):
    run, rank = one_rank(tmp_path)
    rank.timed("outer", 1)
    for _ in range(10):
        rank.timed("other", 1, thread=1)
    rank.open.append({**rank.rows[0], "tend": None, "duration": None})
    assert [each.name for each in Perfetto(run.write()).calls if each.track == "thread 0"] == [
        "outer"]


def test_negative_times_are_shifted(tmp_path):
    run, rank = one_rank(tmp_path, preloaded=True)
    rank.until(-2)
    rank.mpi("MPI_Init", 3)
    rank.step("2000-01-01")
    timeline = Perfetto(run.write())
    assert (timeline.shift, spans(timeline)) == (2 * SECOND, [("thread 0", "MPI_Init", -2, 1)])
    assert [(mark.start, mark.args["datetime"]) for mark in timeline.marks] == [
        (SECOND, "2000-01-01")]
    archive = Otf2(run.path)
    assert spans(archive) == [("thread 0", "MPI_Init", 0, 3), ("thread 0", "step", 3, 3)]
    assert (archive.clock.timer_resolution, archive.clock.trace_length) == (SECOND, 3 * SECOND)


def test_ranks_and_window_select_and_cut(tmp_path, export):
    run = Run(tmp_path / "run", {"ocean": 4, "ice": 3})
    for rank in run.ranks:
        with rank.timer("all"):
            for name in "abcd":
                rank.timed(name, 2)
    timeline = export(run.write(), "--ranks", "1,2-6:4", "--from", 3, "--to", 5.5)
    assert {each.rank for each in timeline.calls} == {1, 2, 6}
    assert spans(timeline)[::3] == [("thread 0", "all", 3, 5.5), ("thread 0", "b", 3, 4),
                                    ("thread 0", "c", 4, 5.5)]
    assert all(each.args["cut"] for each in timeline.calls)
    if export is Otf2:
        assert timeline.hosts == {"ocean rank 1": "node0", "ocean rank 2": "node0",
                                  "ice rank 6": "node1"}
    else:
        assert timeline.processes == {1: "ocean rank 1", 2: "ocean rank 2", 6: "ice rank 6"}
    empty = export(run.path, "--from", 100)
    assert empty.calls == [] and "the export is empty" in empty.messages


def test_several_paks_share_a_process_and_a_time_axis(tmp_path, export):
    path = small_run(tmp_path)
    second = Run(path / "pak-2", {"coupler": 1})
    second.ranks[0].header = {"origin": ORIGIN + 0.5, "run_id": "run"}
    second.ranks[0].timed("weights", 1)
    second.write()
    assert spans(export(path)) == [("pak-2 thread 0", "weights", 0.5, 1.5),
                                   ("thread 0", "work", 0, 1)]


def test_names_stay_text(tmp_path, export):
    name = 'a "b",\\ \n\t</script> %s é'
    run = Run(tmp_path / "run", {name: 1})
    run.ranks[0].get(name, 1, grid=name)
    (call,) = export(run.write()).calls
    assert (call.name, call.args["grid"]) == ("GET " + name, name)


def test_gaps_are_mentioned(tmp_path, export):
    run = Run(tmp_path / "run", {"ocean": 6}, stride=2, mode="at_finalize")
    for rank in run.ranks:
        for _ in range(5):
            rank.timed("work", 1)
    run.ranks[2].missing = True
    run.ranks[4].keep = slice(-2, None)
    timeline = export(run.write())
    assert len(timeline.calls) == 7
    for text in ("not in the export: 1\n", "STRIDE left out: 3\n", "the export lacks: 3;"):
        assert text in timeline.messages


def test_a_long_trace_is_sorted_on_disk(tmp_path):
    run, rank = one_rank(tmp_path)
    with rank.timer("all"):
        for number in range(36_000):
            rank.event("REGION", "work", 1, thread=number % 2)
    path = run.write()
    timeline = Perfetto(path, env={"TMPDIR": str(tmp_path)})
    assert [each.start // SECOND for each in timeline.calls] == [
        0, *range(0, 36_000, 2), *range(1, 36_000, 2)]
    result = pak("export", "--format", "perfetto", "-o", tmp_path / "out", path, status=2,
                 env={"TMPDIR": str(tmp_path / "absent")})
    assert "set TMPDIR" in result.stderr
    assert os.listdir(tmp_path) == ["run"]
    text = Otf2(path, read=False).text
    assert text.count("\nENTER ") == text.count("\nLEAVE ") == 36_001


def test_otf2_has_every_one_of_many_locations(tmp_path):
    run, rank = one_rank(tmp_path)
    for thread in range(600):
        rank.event("REGION", "work", 1, thread=thread)
    archive = Otf2(run.write(), read=False)
    assert archive.text.count("\nENTER ") == archive.text.count("\nLOCATION ") == 600
    assert sorted(os.listdir(archive.path)) == ["traces", "traces.def", "traces.otf2"]


def test_a_file_is_replaced_but_never_a_directory(tmp_path):
    path = small_run(tmp_path)
    output = tmp_path / "out.json"
    output.write_text("old")
    pak("export", "--format", "perfetto", "-o", output, path)
    assert json.loads(output.read_text())["otherData"]["run_id"] == "run"
    before = sorted(tmp_path.rglob("*"))
    for name in FORMATS:
        result = pak("export", "--format", name, "-o", path, path, status=2)
        assert str(path) in result.stderr
        result = pak("export", "--format", name, "-o", tmp_path / "absent" / "x", path, status=2)
        assert "No such file or directory" in result.stderr
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("name", FORMATS)
def test_a_failed_write_leaves_nothing(tmp_path, name):
    path = small_run(tmp_path, events=2000)
    result = subprocess.run(
        [PAK, "export", "--format", name, "-o", tmp_path / "out", path], capture_output=True,
        env={**os.environ, "LSAN_OPTIONS": "detect_leaks=0"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)))
    assert result.returncode == 2 and b"cannot write" in result.stderr
    assert os.listdir(tmp_path) == ["run"]


def test_otf2_takes_an_empty_directory_or_says_that_it_is_not_built(tmp_path):
    (tmp_path / "out").mkdir()
    result = pak("export", "--format", "otf2", "-o", f"{tmp_path}/out/", small_run(tmp_path),
                 status=0 if HAS_OTF2 else 2)
    assert (tmp_path / "out" / "traces.otf2").exists() == HAS_OTF2
    assert ("built without OTF2" in result.stderr) != HAS_OTF2


@pytest.mark.parametrize("words, message", [
    ("-o x", "--format is needed"),
    ("--format svg -o x", "not 'svg'"),
    ("--format perfetto", "-o OUTPUT is needed"),
    ("--format perfetto -o x --ranks 3-1", "--ranks takes"),
    ("--format perfetto -o x --ranks 7", "no readable files of the ranks"),
    ("--format perfetto -o x --from soon", "--from takes a number"),
    ("--format perfetto -o x --from 2 --to -1", "earlier than --to"),
])
def test_bad_usage(tmp_path, words, message):
    result = pak("export", *words.split(), small_run(tmp_path), cwd=tmp_path, status=2)
    assert message in result.stderr
    assert os.listdir(tmp_path) == ["run"]
