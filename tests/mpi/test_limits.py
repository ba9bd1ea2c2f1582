"""The tables behind the totals: call paths, fields and declared couplings."""

import pytest

from harness import scenario, tracing


@pytest.mark.slow
def test_too_many_call_paths(launcher):
    job = launcher.run(scenario("limits", "too_many_paths"), env=tracing(capacity=2))
    (message,) = job.messages
    assert "262144 call paths" in message and "t0" in message
    trace = launcher.run_dir().trace()
    assert [(row.name, row.depth) for row in trace.rows] == [("t1", 1), ("t0", 0)]
    assert trace.comments["refused"] == "1"
    assert trace.data.count(b"\n# timer.") == trace.data.count(b" running:0") == 262144


def test_fields_past_the_table_keep_their_rows_and_are_counted(launcher, mode):
    fields = 8192 + 10
    job = launcher.run(scenario("limits", "many_fields", fields),
                       env=tracing(mode, capacity=2 * fields))
    trace = launcher.run_dir().trace()
    assert all(row.name == f"field{row.id % fields}" for row in trace.rows)
    assert trace.rows[-1].id == 2 * fields - 1
    assert len(trace.rows) == 2 * fields or mode == "flight"
    assert [field["calls"] for field in trace.entries("field").values()] == ["2"] * 8192
    assert (trace.comments["untotalled"], trace.comments["refused"]) == ("20", "0")
    assert job.stderr == ""


def test_declared_couplings_are_written_once(launcher, mode):
    parts = ("source_component", "source_field", "put_idx", "target_component", "target_field")
    expected = [dict(zip(parts, ("atm", "flux", "1", "ocean", "heat"))),
                dict(zip(parts, ("sea ice", 'a:b,"c"\n', "", "atm", "100%")))]
    job = launcher.start(scenario("limits", "couplings"), env=tracing(mode))
    job.wait_for_output("paused")
    run = launcher.run_dir()
    assert list(run.running_open_file().entries("coupling").values()) == expected
    launcher.resume()
    assert (job.wait().returncode, job.stderr) == (0, "")
    assert list(run.trace().entries("coupling").values()) == expected
