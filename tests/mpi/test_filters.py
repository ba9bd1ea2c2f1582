"""YAC_PAK_TRACE_FILTER."""

import pytest

from harness import App, scenario, tracing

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
