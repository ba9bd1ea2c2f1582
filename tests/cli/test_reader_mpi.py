"""The reader, on the files of a preloaded run."""

import pytest

from test_reader import COLUMNS, dump, edit, sealed, status

HEADER = ("# format_version=1\n# rank=0\n# size=2\n# world_rank=0\n# world_size=2\n"
          "# component=model\n# clock_uncertainty=\n# preloaded=1\n" + COLUMNS.rstrip()
          + ",peer,tag,comm,seq,bytes,role,awaited_by,completed,polls,last_poll,site\n")
TOTALS = ("# totals_updated=9.000000000\n"
          "# comm.0=id:0 kind:intra size:5 rank:0 remote_size: members:0-6/2+9 remote_members: "
          "freed:0 collectives:2 recent:MPI_Barrier+MPI_Bcast/4\n")
TRACE, OPEN = "trace_model_000000.csv", "open_model_000000.csv"
WILDCARD = -2


def call(number, name, role, peer="1", is_open=False, completed="", kind="MPI"):
    end = "," if is_open else f"{number}.500000000,0.500000000"
    return (f"0,0,{number},model,{kind},{name},,,,,0,{number}.000000000,{end},"
            f"{peer},7,0,,,{role},,{completed},,,0x55d0c0de\n")


def write(run, finished, still_open, state="running"):
    (run / "trace_metadata.json").write_text('{"size": 2, "preloaded": true}')
    (run / TRACE).write_text(HEADER + "".join(finished))
    (run / OPEN).write_text(HEADER + sealed("checksum", "".join(still_open) + status(state))
                            + sealed("totals_checksum", TOTALS))
    return run


@pytest.fixture
def run(tmp_path):
    return write(tmp_path, [call(2, "MPI_Send", "send")],
                 [call(1, "MPI_Irecv", "irecv", "any", is_open=True),
                  call(3, "MPI_Abort", "", "", is_open=True)], "aborted")


def test_request_outlives_later_calls_and_follows_the_stack(run):
    (rank,) = dump(run)[0]["ranks"]
    assert [(row["name"], row["peer"], row["role"]) for row in rank["open"]] == [
        ("MPI_Abort", -1, ""), ("MPI_Irecv", WILDCARD, "irecv")]
    assert (rank["stack_count"], rank["state"]) == (1, "aborted")
    assert rank["comms"] == [
        {"id": 0, "members": [0, 2, 4, 6, 9], "recent": ["MPI_Barrier", "MPI_Bcast"]}]
    assert rank["sites"]["MPI_Send"]["text"] == "0x55d0c0de"


@pytest.mark.parametrize("completed", ["10.000000000", ""], ids=["completed", "freed"])
def test_requests_that_are_in_the_trace_have_finished(tmp_path, completed):
    """More of them than the usual look at the trace's end takes in."""
    write(tmp_path, [call(i, "MPI_Isend", "isend", completed=completed) for i in range(1, 8)],
          [call(i, "MPI_Isend", "isend", is_open=True) for i in range(8)])
    assert [row["id"] for row in dump(tmp_path)[0]["ranks"][0]["open"]] == [0]


def test_message_does_not_end_the_call_beside_it(tmp_path):
    write(tmp_path, [call(2, "MPI_Sendrecv", "recv", kind="MESSAGE")],
          [call(1, "MPI_Sendrecv", "send", is_open=True)])
    assert [row["id"] for row in dump(tmp_path)[0]["ranks"][0]["open"]] == [1]


def test_drafts_are_no_files_and_their_rank_may_be_untraced(run):
    (run / "open_model_000001.csv.4711.tmp").write_text("# format_ver")
    (run / ".rank-1").write_text("signature")
    result, messages = dump(run)
    assert (result["census"], messages) == ([[None, 1, 0, [1], "may be untraced"]], "")


def test_through_a_spreadsheet(run):
    before = dump(run)
    for name in TRACE, OPEN:
        edit(run / name, lambda text: text.replace(",any,", ",ANY,").replace(",", ";")
             .replace("0x55d0c0de", "0X55D0C0DE").replace("\n", "\r\n"))
    assert dump(run) == before


@pytest.mark.parametrize("good, bad, cause", [
    (",send,", ",sent,", "role is 'sent'"), ("0x55d0c0de", "55d0", "site is '55d0'"),
    (",1,7,", ",some,7,", "peer is 'some'"), (",role,", ",part,", "no column is named 'role'")])
def test_damage_is_named(run, good, bad, cause):
    edit(run / TRACE, lambda text: text.replace(good, bad))
    assert cause in dump(run, status=1)[1]


@pytest.mark.parametrize("members", ["3-1", "0-5/2", "0-4/0", "1+", "x", "4294967296"])
def test_bad_members_are_damage(run, members):
    edit(run / TRACE, lambda text: text + TOTALS.replace("0-6/2+9", members))
    assert "is not a value of comm" in dump("--trace", TRACE, run, status=1)[1]
