"""What `pak summary` says of filter rules that missed, on generated runs."""

import json
import os

import pytest

from pak_tool import pak
from synthetic import Run
from tracefiles import checksum


def filtered_run(tmp_path, matched, rules=b"a b\nINCLUDE c d e"):
    """Each rank has its own digits in `matched`."""
    text = b"SCOREP_REGION_NAMES_BEGIN EXCLUDE " + rules + b"\nSCOREP_REGION_NAMES_END\n"
    run = Run(tmp_path / "run", {"air": len(matched)})
    for rank, digits in zip(run.ranks, matched):
        rank.timed("step", 1)
        rank.records["filter"] = dict(file=tmp_path / "my rules", id=checksum(text) >> 16, rules=5,
                                      matched=digits)
    run.path.mkdir()
    (run.path / "filter.txt").write_bytes(text)
    return run


def told(run):
    result = json.loads(pak("summary", "--json", run.write()).stdout)
    return ([(each["line"], each["rule"]) for each in result["unmatched_rules"]],
            " ".join(each["text"] for each in result["findings"] if each["kind"] == "filter"))


def test_a_match_on_any_rank_counts(tmp_path):
    rules, text = told(filtered_run(tmp_path, ["10", "80", "01"]))
    assert rules == [(1, "EXCLUDE b"), (2, "INCLUDE c")]
    assert text == (f"2 rules of {tmp_path}/my rules matched no timer or traced region: "
                    "line 1, EXCLUDE b; line 2, INCLUDE c.")


def test_no_finding_if_all_have_matched(tmp_path):
    assert told(filtered_run(tmp_path, ["30", "c1"])) == ([], "")


def test_missing_ranks_make_it_a_claim_about_the_others(tmp_path):
    run = filtered_run(tmp_path, ["e1", "10"])
    run.ranks[1].missing = True
    assert "on the 1 of 2 ranks that are covered: line 1, EXCLUDE a." in told(run)[1]


def test_without_the_copy_the_original_serves_while_it_is_unchanged(tmp_path):
    run, original = filtered_run(tmp_path, ["e1"]), tmp_path / "my rules"
    (run.path / "filter.txt").rename(original)
    assert told(run)[0] == [(1, "EXCLUDE a")]
    original.write_bytes(b"\n" + original.read_bytes())
    os.mkfifo(run.path / "filter.txt")
    rules, text = told(run)
    assert rules == [] and text.startswith("1 rule of") and "the lines are unknown" in text


@pytest.mark.parametrize("damage", [{"matched": ""}, {"matched": "xx"}, {"matched": "f" * 9999},
                                    {"rules": -1}, {"rules": "many"}, {"id": None},
                                    {"id": 1, "rules": 2**62, "matched": "f"}],
                         ids=lambda each: repr(each)[:30])
def test_damage_accuses_no_rule(tmp_path, damage):
    run = filtered_run(tmp_path, ["00"])
    run.ranks[0].records["filter"].update(damage)
    assert told(run) == ([], "")


def test_a_rule_stays_text(tmp_path):
    run = filtered_run(tmp_path, ["e1"], b"\x1b[2J%s</script>\xff b c d e")
    assert told(run)[0] == [(1, "EXCLUDE \x1b[2J%s</script>\ufffd")]
    text = pak("summary", run.path).stdout
    assert "[2J%s</script>" in text and "\x1b" not in text
    pak("report", "-o", tmp_path / "page.html", run.path)
    assert "%s</script>" not in (tmp_path / "page.html").read_text()
