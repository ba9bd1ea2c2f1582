"""The reader, on files that were damaged, rewritten, copied or removed."""

import csv
import io
import json
import os
import re
import shutil
import socket
import subprocess

import pytest

import harness
from pak_tool import PAK

COLUMNS = ("rank,thread,id,component,type,name,grid,put_idx,datetime,action,depth,"
           "tstart,tend,duration\n")
NAMES = ["sst", '"a,""b""\nc;é"', '"#1=x"', "'=sum", "flux", "step"]
TRACE, OPEN = "trace_atmo_000000.csv", "open_atmo_000000.csv"


def sealed(key, text):
    data, value = text.encode(), 0
    for i in range(0, len(data), 8):
        value = (value ^ int.from_bytes(data[i:i + 8], "little")) * 0x9E3779B97F4A7C15 % 2**64
        value ^= value >> 32
    return f"{text}# {key}={value:016x}          \n"


def row(number, name, rank=0, finished=True):
    end = f"{number}.500000100,0.250000100" if finished else ","
    return f"{rank},0,{number},atmo,PUT,{name},,1,2000-01-01T06:00,2,1,{number}.250000000,{end}\n"


def status(state="running", updated=9, progress=13):
    return f"# state={state}\n# updated={updated}.000000000\n# progress={progress}\n"


def totals(transfers=3, updated=9):
    return (f"# totals_updated={updated}.000000000\n"
            f"# field.0=type:PUT name:a%20b transfers:{transfers} seconds:0.500000000\n")


def write_rank(run, rank=0, size=1, component=("atmo", 0, 1), stride=1, rows=None, world=None):
    name, component_rank, component_size = component
    header = (f"# format_version=1\n# rank={rank}\n# size={size}\n# world_rank={world or rank}\n"
              f"# world_size={size + (world or 0)}\n# component={name}\n"
              f"# component_rank={component_rank}\n# component_size={component_size}\n"
              f"# stride={stride}\n# origin=1798202532.123456789\n{COLUMNS}")
    rows = rows or [row(i, text, rank) for i, text in enumerate(NAMES)]
    run.mkdir(parents=True, exist_ok=True)
    (run / "trace_metadata.json").write_text(json.dumps({"format_version": 1, "size": size}))
    (run / f"trace_{name}_{rank:06}.csv").write_bytes((header + "".join(rows)).encode())
    (run / f"open_{name}_{rank:06}.csv").write_bytes((
        header + sealed("checksum", row(6, NAMES[1], rank, finished=False) + status())
        + sealed("totals_checksum", totals())).encode())


def dump(*words, status=0, env=None):
    done = subprocess.run([harness.BUILD_DIR / "tests/cli/dump", *words], capture_output=True,
                          text=True, timeout=harness.TIMEOUT, env={**os.environ, **(env or {})})
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout or "{}"), done.stderr


def edit(path, change):
    text = change(path.read_bytes().decode())
    path.write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.fixture
def run(tmp_path):
    write_rank(tmp_path / "run")
    return tmp_path / "run"


def test_snapshot(run):
    result, messages = dump(run)
    rank, = result["ranks"]
    assert messages == ""
    assert rank["open"] == [{"id": 6, "type": "PUT", "name": 'a,"b"\nc;é', "put_idx": 1,
                             "datetime": "2000-01-01T06:00", "tstart": 6250000000,
                             "duration": None}]
    assert [event["name"] for event in rank["recent"]] == ["#1=x", "=sum", "flux", "step"]
    assert (rank["state"], rank["transfers"]) == ("running", {"a b": 3})
    assert rank["origin"] == 1798202532123456789


def resaved(change=lambda cells: cells, **dialect):
    """As a spreadsheet saves it: every line has all the columns."""
    def rewrite(text):
        out = io.StringIO()
        for cells in csv.reader(io.StringIO(text)):
            csv.writer(out, **{"lineterminator": "\n", **dialect}).writerow(
                change(cells + [""] * (14 - len(cells))))
        return out.getvalue()
    return rewrite


def numbers(spell):
    return lambda cells: [spell(cell) if re.fullmatch(r"\d+\.\d+", cell) else cell
                          for cell in cells]


REWRITES = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "padded_comments": resaved(),
    "quoted": resaved(quoting=csv.QUOTE_ALL),
    "quoted_comments": lambda text: re.sub(r"(?m)^(# .*)$", r'"\1"', text),
    "semicolons": resaved(numbers(lambda cell: cell.replace(".", ",")), delimiter=";"),
    "tabs": resaved(delimiter="\t"),
    "exponents": resaved(numbers(lambda cell: f"{float(cell):.10E}")),
    "reversed": resaved(lambda cells: cells[::-1]),
    "name_first": resaved(lambda cells: cells[5:] + cells[:5]),
    "extra_columns": resaved(lambda cells: ["", *cells, "" if cells[0][0] == "#" else "remark"]),
    "column_at_the_end": lambda text: re.sub(r"(?m)(duration|000100|0,,)$", r"\1,x", text),
    "padded_numbers": lambda text: text.replace(",2,1,", ", 2 , 1 ,"),
    "blank_rows": lambda text: re.sub(r"(?m)^(0,0,|# state)", r"\n,,,\n\1", text),
    "upper_case": lambda text: text.replace(COLUMNS, COLUMNS.upper()),
    "title": lambda text: "sep=,\nMy run\n" + text,
    "no_last_line_end": lambda text: text[:-1],
}


@pytest.mark.parametrize("form", REWRITES)
def test_rewritten_files_give_the_same_result(run, form):
    expected = dump(run), dump(run, "--trace", TRACE)
    edit(run / TRACE, REWRITES[form])
    edit(run / OPEN, REWRITES[form])
    assert (dump(run), dump(run, "--trace", TRACE)) == expected


@pytest.mark.parametrize("change, message", [
    (lambda text: text.encode("utf-16"), ": is in UTF-16"),
    (lambda text: text.replace("\n", "\r"), ": has lines that end in CR"),
    (lambda text: "", ": is empty"),
    (lambda text: text.replace("tstart", "begin"), ":11: no column is named 'tstart'"),
    (lambda text: text.replace("grid", "name"), ":11: more than one column is named 'name'"),
    (lambda text: text.encode("cp1252"), ":13: name is"),
    (lambda text: text.replace("flux", "fl,ux"), ":17: 15 cells where there are 14"),
    (lambda text: text.replace("flux", '"flux'), ":17: a quote is out of place"),
    (lambda text: text.replace("flux", "fl\0x"), ":17: NUL bytes"),
    (lambda text: text.replace("4.25", "4.26"), ":17: duration is not the time from"),
    (lambda text: text.replace("4.250000000", "\x1b"), r":17: tstart is '\x1B'"),
    (lambda text: text + "# state=tired\n", ":19: 'tired' is not a value of state"),
    (lambda text: re.sub(r"(?m)^# .*\n", "", text), ": lacks the '# rank='"),
])
def test_damage_is_named_and_other_ranks_are_used(run, change, message):
    write_rank(run, rank=1, size=2)
    sound = dump(run)[0]["ranks"][1]
    edit(run / TRACE, change)
    # Only a stream is sure to pass the first rows.
    result, messages = dump(run, *(["--trace", TRACE] if ":13:" in message else []), status=1)
    assert TRACE + message in messages
    assert ":13:" in message or result["ranks"][1] == sound


def test_line_numbers_hold_in_the_tail_of_a_long_trace(run):
    write_rank(run, rows=[row(i, NAMES[1]) for i in range(10, 5010)] + ["oops\n"])
    result, messages = dump(run, status=1)
    assert f"{TRACE}:10012: " in messages
    assert [event["id"] for event in result["ranks"][0]["recent"]] == [5006, 5007, 5008, 5009]


def test_torn_last_row_is_a_note(run):
    edit(run / TRACE, lambda text: text[:-5])
    result, messages = dump(run)
    assert re.fullmatch(f"pak: note: .*{TRACE}: the last line is cut short.*\n", messages)
    assert result["ranks"][0]["recent"][-1]["name"] == "flux"


@pytest.mark.parametrize("name, change, message", [
    (TRACE, lambda text: text.replace("version=1", "version=2"), ":1: format version 2 is newer"),
    ("trace_metadata.json", lambda text: '{"format_version": 2}', ": format version 2 is newer"),
    (TRACE, lambda text: text + row(7, "x" * 2**20), ":19: a row of over 1 MiB"),
    (OPEN, lambda text: text.replace(COLUMNS, COLUMNS + '"' + "x\n" * 2**20), ":12: a row of"),
])
def test_refusals(run, name, change, message):
    edit(run / name, change)
    result, messages = dump(run, status=2)
    assert name + message in messages and result == {}


def test_endless_row_is_refused_without_reading_it(run):
    os.truncate(run / TRACE, 2**36)
    assert "a row of over 1 MiB" in dump(run, status=2)[1]


def test_half_written_open_file_gives_way_to_the_trace(run):
    edit(run / OPEN, lambda text: text.replace("progress=13", "progress=14"))
    edit(run / TRACE, lambda text: text + status("signal", 8) + totals(2, 8))
    result, messages = dump(run, status=1)
    rank, = result["ranks"]
    assert "do not match their checksum" in messages
    assert (rank["open_unknown"], rank["open"]) == (True, [])
    assert (rank["state"], rank["transfers"]) == ("signal", {"a b": 2})


def test_half_written_totals_leave_the_open_events(run):
    edit(run / OPEN, lambda text: text.replace("transfers:3", "transfers:4"))
    rank, = dump(run, status=1)[0]["ranks"]
    assert (len(rank["open"]), rank["state"], rank["transfers"]) == (1, "running", {})


@pytest.mark.parametrize("later_rows", [0, 100])
def test_event_in_both_files_has_finished(run, later_rows):
    edit(run / TRACE, lambda text: text + row(6, "x")
         + "".join(row(10 + i, "y") for i in range(later_rows)))
    assert dump(run)[0]["ranks"][0]["open"] == []


def test_newer_trailer_beats_an_old_open_file(run):
    edit(run / TRACE, lambda text: text + status("finished", 20, 40) + totals(7, 20))
    rank, = dump(run)[0]["ranks"]
    assert (rank["state"], rank["transfers"], rank["open"]) == ("finished", {"a b": 7}, [])


@pytest.mark.parametrize("stride, ranks, census", [
    (1, [0, 1, 3, 4, 5, 6, 7], [["atmo", 1, 0, [2]], ["ocean", 0, 0, []]]),
    (2, [0, 2, 4, 6], [["atmo", 0, 2, []], ["ocean", 0, 2, []]]),
    (2, [0, 2, 4], [["atmo", 0, 2, []], ["ocean", 1, 2, [6]]]),
    (1, [0, 1, 2, 3], [["atmo", 0, 0, []], [None, 4, 0, [4, 5, 6, 7]]]),
])
def test_missing_writers_and_the_stride(tmp_path, stride, ranks, census):
    for rank in ranks:
        write_rank(tmp_path, rank, 8, (["atmo", "ocean"][rank // 4], rank % 4, 4), stride)
    assert dump(tmp_path)[0]["census"] == census


def test_rank_that_has_yet_to_declare_is_not_missing(tmp_path):
    write_rank(tmp_path, 0, 2, ("atmo", 0, 2))
    write_rank(tmp_path, 1, 2, ("unnamed", "", ""))
    assert [entry[1] for entry in dump(tmp_path)[0]["census"]] == [0, 0]


def test_paks_of_one_launch_are_read_together(run):
    write_rank(run / "pak-10", component=("ice", 0, 1), world=2)
    write_rank(run / "pak-2", component=("ocean", 0, 1), world=1)
    assert [(rank["component"], rank["world_rank"]) for rank in dump(run)[0]["ranks"]] == [
        ("atmo", 0), ("ocean", 1), ("ice", 2)]


@pytest.mark.parametrize("make_latest, found", [
    (lambda latest: latest.symlink_to("b"), "b"),
    (lambda latest: latest.write_text("b\r\n"), "b"),
    (lambda latest: shutil.copytree(latest.parent / "b", latest), "b"),
    (lambda latest: latest.symlink_to("gone"), "a"),
    (lambda latest: None, "a"),
])
def test_latest_run(tmp_path, make_latest, found):
    for name, year in ("a", 2002), ("b", 2001), ("c", 2000):
        write_rank(tmp_path / name)
        (tmp_path / name / "trace_metadata.json").write_text(
            json.dumps({"run_id": name, "start_time": f"{year}-01-01T00:00:00Z"}))
    make_latest(tmp_path / "latest")
    assert dump(tmp_path)[0]["run"] == found
    assert dump(tmp_path / "latest")[0]["run"] == found
    assert dump(env={"YAC_PAK_TRACE_DIR": f" {tmp_path} "})[0]["run"] == found


def test_bad_paths_and_usage(tmp_path):
    assert "YAC_PAK_TRACE=1" in dump(tmp_path, status=2)[1]
    assert "No such file" in dump(tmp_path / "none", status=2)[1]
    assert "unknown option '--what'" in dump("--what", status=2)[1]
    assert "--trace needs a value" in dump("--trace", status=2)[1]
    assert "only one PATH" in dump("a", "b", status=2)[1]


def test_the_tool_has_help_a_version_and_no_other_commands():
    def pak(*words, stdout=subprocess.PIPE):
        return subprocess.run([harness.BUILD_DIR / "tools/pak/pak", *words], stdout=stdout,
                              stderr=subprocess.PIPE, text=True, timeout=harness.TIMEOUT)
    assert re.fullmatch(r"pak \d+\.\d+\.\d+\n", pak("--version").stdout)
    assert "  hang " in pak("--help").stdout
    assert pak("hang", "--help").stdout.startswith("Usage: pak hang ")
    assert (pak().returncode, pak().stdout) == (2, "")
    assert "unknown command 'hung'" in pak("hung").stderr
    assert "takes a number of seconds" in pak("hang", "--after=-1").stderr
    with open("/dev/full", "w") as full:
        assert pak("--help", stdout=full).returncode == 2


def test_a_message_is_one_write():
    reader, writer = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with reader, writer:
        subprocess.run([PAK, "hung"], stderr=writer, timeout=harness.TIMEOUT)
        assert reader.recv(4096) == b"pak: unknown command 'hung'\n"
