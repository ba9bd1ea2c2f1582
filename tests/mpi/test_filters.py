"""YAC_PAK_TRACE_FILTER."""

import json

import pytest

from harness import BUILD_DIR, App, scenario, settings, tracing, wait_until
from pak_tool import pak
from preload.support import pak_run

FILTERED = scenario("model", "filtered")
RULES = "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE flux_*\nINCLUDE flux_total\nSCOREP_REGION_NAMES_END\n"


def test_rank_0s_file_removes_rows_but_no_time(launcher, mode):
    (launcher.cwd / "filter").write_text(RULES)
    (launcher.cwd / "elsewhere").mkdir()
    job = launcher.run([App(FILTERED), App(["env", "-C", "elsewhere", *FILTERED])],
                       env=tracing(mode, filter="filter", dir=launcher.cwd / "pak_trace"))
    run = launcher.run_dir()
    assert [(trace.names, trace.comments["filtered"]) for trace in run.traces().values()] == [
        (["flux_total", "flux_field"], "5")] * 2
    assert run.report().component.calls == {("flux_x",): 6, ("flux_total",): 2}
    assert job.stderr == ""


@pytest.mark.parametrize("content, cause", [
    (None, "No such file"), (RULES.encode() + b"oops", 'line 5: unexpected "oops"'),
    (RULES.encode("utf-16"), "UTF-8"),
    (b"SCOREP_FILE_NAMES_BEGIN EXCLUDE * SCOREP_FILE_NAMES_END", "file names are ignored")])
def test_unusable_file_gives_one_warning_and_every_row(launcher, content, cause):
    if content:
        (launcher.cwd / "rules.txt").write_bytes(content)
    (warning,) = launcher.run(FILTERED, 2, tracing(filter="rules.txt")).messages
    assert "rules.txt" in warning and cause in warning
    assert len(launcher.run_dir().trace(1).rows) == 7


TYPO = {"file": "rules.txt", "line": 4, "rule": "INCLUDE MANGLED fulx"}
NAMED = "line 4, INCLUDE MANGLED fulx"
ASKING = BUILD_DIR / "tests" / "cli" / "filtered"


def write_rules(launcher, rules="EXCLUDE air* sea_\nINCLUDE air_step\nINCLUDE MANGLED fulx",
                name="rules.txt"):
    (launcher.cwd / name).write_text(
        f"SCOREP_REGION_NAMES_BEGIN\n{rules}\nSCOREP_REGION_NAMES_END\n")


def coupled(ending):
    """Rank 0 has the timer air_step, and the others the region sea."""
    return scenario("model", f"two_models_{ending}")


def summary(launcher):
    result = json.loads(pak("summary", "--json", cwd=launcher.cwd).stdout)
    return result["unmatched_rules"], [finding["text"] for finding in result["findings"]
                                       if finding["kind"] == "filter"]


def saved_report(launcher):
    return json.loads((launcher.run_dir().path / "timer_report.json").read_text())


def test_a_rule_that_no_rank_matched_is_reported_once(launcher, mode):
    write_rules(launcher)
    job = launcher.run(coupled("report"), 3, tracing(mode, filter="rules.txt"))
    assert [line for line in job.stdout.splitlines() if "rules.txt" in line] == [
        f"note: 1 rule of rules.txt matched no timer or traced region so far: {NAMED}"]
    assert (saved_report(launcher)["unmatched_rules"], job.stderr) == ([TYPO], "")
    (launcher.cwd / "rules.txt").unlink()
    assert summary(launcher) == (
        [TYPO], [f"1 rule of rules.txt matched no timer or traced region: {NAMED}."])


def test_fields_and_mpi_calls_are_no_matches(launcher):
    write_rules(launcher, "EXCLUDE flux_x flux_field MPI_*")
    launcher.run(pak_run(*FILTERED), 2, settings(filter="rules.txt"))
    assert [each["rule"] for each in saved_report(launcher)["unmatched_rules"]] == [
        "EXCLUDE flux_field", "EXCLUDE MPI_*"]


def test_a_components_report_leaves_it_to_the_summary(launcher):
    write_rules(launcher)
    job = launcher.run(coupled("report_apart"), 2, tracing(filter="rules.txt"))
    assert job.stdout.count("pak timer report") == 2 and "rules.txt" not in job.stdout + job.stderr
    assert summary(launcher)[0] == [TYPO]


def test_preloaded_ranks_may_have_different_filters_or_none(launcher):
    write_rules(launcher, "EXCLUDE air_step fog")
    write_rules(launcher, "EXCLUDE sea\nEXCLUDE ice", "sea.txt")
    launcher.run([App(["env", f"YAC_PAK_TRACE_FILTER={name}", *pak_run(*coupled("report"))])
                  for name in ("rules.txt", "sea.txt", "")])
    assert [each["rule"] for each in saved_report(launcher)["unmatched_rules"]] == ["EXCLUDE fog"]
    assert [(each["file"], each["rule"]) for each in summary(launcher)[0]] == [
        ("rules.txt", "EXCLUDE fog"), ("sea.txt", "EXCLUDE ice")]


def test_the_summary_of_a_killed_run_tells_and_hedges(launcher):
    write_rules(launcher)
    job = launcher.start(coupled("hang"), 2, tracing("flight", filter="rules.txt", interval=0.05))
    wait_until(lambda: len(list(launcher.cwd.glob("pak_trace/latest/open_*.csv"))) == 2
               and summary(launcher)[0] == [TYPO], "the totals")
    job.kill()
    rules, (finding,) = summary(launcher)
    assert rules == [TYPO] and f"before the files end: {NAMED}" in finding


def test_thousands_of_rules_keep_the_files_and_the_text_small(launcher):
    write_rules(launcher, "EXCLUDE\n" + "".join(f"n{i}\n" for i in range(9000)) + "air_step sea")
    job = launcher.run(coupled("report"), 2, tracing(filter="rules.txt"))
    assert "line 7, EXCLUDE n4; and 8995 more\n" in job.stdout
    assert len(saved_report(launcher)["unmatched_rules"]) == 9000
    assert len(launcher.run_dir().trace(1).comments["filter"]) < 2200
    rules, (finding,) = summary(launcher)
    assert len(rules) == 8192 and "only of the first 8192 of its 9002 rules" in finding


def test_a_csv_report_counts_them(launcher):
    write_rules(launcher)
    job = launcher.run(coupled("report"), 2,
                       {**tracing(filter="rules.txt"), "YAC_PAK_REPORT": "csv"})
    assert job.stdout.endswith("# unmatched_rules=1\n")


def test_a_filter_that_nothing_asks_is_not_judged(launcher):
    write_rules(launcher)
    job = launcher.run(coupled("report"), 2, settings(filter="rules.txt"))
    assert "pak timer report" in job.stdout and "rules.txt" not in job.stdout + job.stderr


def test_only_a_lone_process_tells_at_its_exit(launcher):
    write_rules(launcher)
    command, env = [ASKING, "air_step", "sea"], settings(filter="rules.txt")
    (message,) = launcher.run(command, env=env).messages
    assert message.endswith(f"1 rule of rules.txt matched no timer or traced region: {NAMED}")
    assert launcher.run(command, 2, env).messages == []


def test_a_match_in_a_later_pak_counts(launcher):
    write_rules(launcher, "EXCLUDE air_step sea")
    job = launcher.run(coupled("in_turn"), 1, tracing(filter="rules.txt"))
    assert (job.messages, summary(launcher)) == ([], ([], []))
