"""Runs whose files have been through gzip, and archives."""

import gzip
import json
import lzma
import random
import shutil
import subprocess

import pytest

import synthetic
from compat.programs import RUNS
from pak_tool import pak

COMMANDS = [("summary", "--json", "--exchanges"), ("hang", "--json"), ("steps",),
            ("report", "-o", "-"), ("diff", "--json", "--fail-over", "5", "run"),
            *(("export", "-o", "-", "--format", name) for name in (
                "perfetto", "hatchet", "folded", "events", "timers", "steps", "history"))]


def results(directory, commands=COMMANDS):
    done = [pak(*words, "run", cwd=directory, status=None) for words in commands]
    assert done[0].returncode in (0, 1), done[0]
    return [(each.returncode, each.stdout.replace(".gz", ""), each.stderr.replace(".gz", ""))
            for each in done]


def compress(path, keep=False):
    packed = path.with_name(path.name + ".gz")
    packed.write_bytes(gzip.compress(path.read_bytes(), 1))
    keep or path.unlink()
    return packed


def copy_of(source, directory):
    run = shutil.copytree(source, directory / "run", copy_function=shutil.copyfile)
    run.chmod(0o755)
    return run


def long_run(directory, rows=3000):
    """Each trace takes many reads, and the last rows are not in the first."""
    run = synthetic.Run(directory / "run", {"air": 1, "sea": 1})
    for rank, (sent, wanted) in zip(run.ranks, [("flux", "sst"), ("sst", "flux")]):
        for _ in range(rows // 3):
            rank.timed("work", 0.5)
            rank.put(sent, 0.1)
            rank.get(wanted, 0.1)
        rank.step("2000-01-02")
        rank.begin("GET", wanted)
        rank.compute(100)
    return run.write()


@pytest.mark.parametrize("source", sorted(RUNS.parent.glob("format-*/*/")),
                         ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_command_gives_the_same(source, tmp_path):
    run = copy_of(source, tmp_path)
    plain = results(tmp_path)
    subprocess.run(["gzip", "-r", run], check=True)
    assert not any(run.rglob("*.csv")) and results(tmp_path) == plain


def test_size_that_fills_zlibs_buffer_exactly(tmp_path):
    run = long_run(tmp_path, rows=30)
    plain = results(tmp_path, COMMANDS[:2])
    for packed in [compress(path) for path in sorted(run.iterdir())]:
        data = packed.read_bytes()
        comment = b"x" * (-(len(data) + 1) % 8192) + b"\0"
        packed.write_bytes(data[:3] + b"\x10" + data[4:10] + comment + data[10:])
    assert results(tmp_path, COMMANDS[:2]) == plain


@pytest.mark.parametrize("way", ["all", "some", "both_forms", "same_name", "members", "capitals"])
def test_long_files_however_they_were_compressed(way, tmp_path):
    files = sorted(long_run(tmp_path).glob("*.csv"))
    commands = [*COMMANDS[:3], COMMANDS[-4]]
    plain = results(tmp_path, commands)
    for path in files[::2] if way == "some" else files:
        data = path.read_bytes()
        packed = compress(path, keep=way == "both_forms")
        if way == "members":
            packed.write_bytes(gzip.compress(data[:999]) + gzip.compress(data[999:]))
        elif way == "both_forms":  # gzip was interrupted
            packed.write_bytes(packed.read_bytes()[:50])
        elif way in ("same_name", "capitals"):
            packed.rename(path if way == "same_name" else path.with_suffix(".CSV.GZ"))
    assert results(tmp_path, commands) == plain


def coverage(run):
    done = pak("summary", "--json", run, status=None)
    return json.loads(done.stdout)["coverage"], done.stderr


@pytest.mark.parametrize("share", [0.001, 0.5, 0.9999])
def test_copy_that_was_cut_short_keeps_its_rows_and_is_told(share, tmp_path):
    packed = compress(long_run(tmp_path) / "trace_sea_000001.csv")
    packed.write_bytes(packed.read_bytes()[:int(share * packed.stat().st_size)])
    found, messages = coverage(packed.parent)
    assert found["damaged"] > 0 and not found["complete"]
    assert found["rows"] >= 3001 + 2500 * share - 5
    assert messages.count("compressed data are cut short") == 1 and packed.name in messages


def test_no_damage_goes_unnoticed(tmp_path):
    packed = compress(long_run(tmp_path, 600) / "trace_sea_000001.csv")
    whole, chance = packed.read_bytes(), random.Random(18)
    for _ in range(25):
        at = chance.randrange(10, len(whole))
        packed.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1:])
        found, messages = coverage(packed.parent)
        assert found["damaged"] > 0 and packed.name in messages, at


@pytest.mark.parametrize("suffix, pack", [
    (".xz", lzma.compress), (".gz", lambda data: gzip.compress(gzip.compress(data)))],
    ids=["xz", "twice"])
def test_other_compression_is_named(suffix, pack, tmp_path):
    path = long_run(tmp_path, 30) / "trace_sea_000001.csv"
    path.with_name(path.name + suffix).write_bytes(pack(path.read_bytes()))
    path.unlink()
    assert f"{path.name}{suffix}: is compressed" in coverage(path.parent)[1]


@pytest.mark.parametrize("kind, remedy", [("tar", "tar -xf"), ("gztar", "tar -xf"),
                                          ("xztar", "tar -xf"), ("zip", "unzip")])
def test_archive_is_to_be_unpacked(kind, remedy, tmp_path):
    archive = shutil.make_archive(tmp_path / "home", kind, long_run(tmp_path, 30))
    for words in COMMANDS:
        assert f"unpack it with {remedy}" in pak(*words, archive, cwd=tmp_path, status=2).stderr


def test_single_files(tmp_path):
    run = copy_of(RUNS / "finished", tmp_path)
    steps, report = run / "timer_stats_ocean.csv", run / "timer_report.json"
    assert pak("steps", steps).stdout == pak("steps", compress(steps)).stdout
    paths = json.loads(pak("diff", "--json", report, compress(report, keep=True)).stdout)["paths"]
    assert paths and all(path["runs"][1]["difference"] == 0 for path in paths)


def test_metadata_that_unpacks_past_its_limit_is_refused(tmp_path):
    metadata = long_run(tmp_path, 30) / "trace_metadata.json"
    metadata.write_bytes(b" " * 2**26 + metadata.read_bytes())
    assert "trace_metadata.json" in coverage(compress(metadata).parent)[1]
