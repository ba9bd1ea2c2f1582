"""PAK_SCOPE, PAK_FUNCTION, timers by name and pak_default."""

import pytest

from .building import HERE, build, paths, printed_reports

SCOPES = {"returns": 2, "returns/late": 1, "loop": 3, "goto": 1, "padded": 1, "shared": 3,
          "name0": 1, "name0/even": 1, "name0/even/name0": 1,
          "name1": 1, "name1/odd": 1, "name1/odd/name1": 1, "last": 1}


@pytest.mark.parametrize("compiler", ["default", "clang"])
@pytest.mark.parametrize("language", ["c", "c++"])
def test_scopes_close_on_every_way_out(launcher, language, compiler):
    job = launcher.run([build(launcher.cwd, HERE / "scopes.c", language, "-O2", compiler=compiler)])
    first, second = printed_reports(job)
    assert paths(first) == {**SCOPES, **({"sea::Grid::melt": 2} if language == "c++" else {})}
    assert not any(timer.running for timer in first.timers.values())
    assert paths(second) == {"shared": 2}
    assert job.stderr == ""


@pytest.mark.parametrize("language", ["c", "c++"])
def test_disabled_macros_leave_nothing(launcher, language):
    program = build(launcher.cwd, HERE / "scopes.c", language, "-DPAK_DISABLE")
    assert [paths(each) for each in printed_reports(launcher.run([program]))] == [
        {"name0": 1, "name1": 1, "padded": 1}, {}]
    assert b"pak_scope_start" not in program.read_bytes()
