"""`pak run` itself: what it passes on, where it finds the library, and how it fails."""

import os
import re
import shutil
import signal
import subprocess

import pytest

import harness
from pak_tool import PAK, pak
from .support import LIBRARY, build, program, run_quietly

CLEAN = {"LD_PRELOAD": "", "LD_LIBRARY_PATH": "", "ASAN_OPTIONS": ""}


def environment(*options, cwd=None, **variables):
    output = pak("run", *options, "env", "-0", cwd=cwd, env={**CLEAN, **variables}).stdout
    return dict(entry.split("=", 1) for entry in output.split("\0")[:-1])


def settings(*options, **keywords):
    return {name.removeprefix("YAC_PAK_"): value
            for name, value in environment(*options, **keywords).items() if "YAC_PAK_" in name}


@pytest.mark.parametrize("given", [{}, {"YAC_PAK_TRACE": "off", "YAC_PAK_TRACE_WRITE_MODE": " "}])
def test_tracing_is_on_and_live(given):
    assert settings(**given) == {"TRACE": "1", "TRACE_WRITE_MODE": "live"}


def test_variables_hold_unless_an_option_says_otherwise(tmp_path):
    given = harness.settings(write_mode="instant", dir="old", component="old", sync="0")
    assert settings(**given) == {"TRACE": "1", "TRACE_WRITE_MODE": "instant", "TRACE_DIR": "old",
                                 "TRACE_COMPONENT": "old", "TRACE_SYNC": "0"}
    assert settings("--mode", "AT_FINALIZE", "--dir=a b", "--component", "--x", "--sync", "--",
                    cwd=tmp_path, **given) == {
        "TRACE": "1", "TRACE_WRITE_MODE": "at_finalize", "TRACE_DIR": f"{tmp_path}/a b",
        "TRACE_COMPONENT": "--x", "TRACE_SYNC": "1"}


def test_library_is_appended_once():
    library = LIBRARY.parent.resolve() / LIBRARY.name
    assert environment()["LD_PRELOAD"] == str(library)
    assert environment(LD_PRELOAD="libm.so.6")["LD_PRELOAD"] == f"libm.so.6:{library}"
    assert environment(PAK, "run")["LD_PRELOAD"] == str(library)


def test_users_sanitizer_options_come_last():
    assert environment(ASAN_OPTIONS="a=1")["ASAN_OPTIONS"] == "verify_asan_link_order=0:a=1"


def test_arguments_after_the_command_are_its_own():
    words = ["--help", "--dir", "", "a b", "--"]
    assert pak("run", "printf", "%s\\n", *words).stdout.split("\n")[:-1] == words


def test_becomes_the_command():
    assert pak("run", "sh", "-c", "echo $PPID; exit 9", status=9).stdout == f"{os.getpid()}\n"
    pak("run", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)


@pytest.mark.parametrize("words, complaint", [
    ([], "no COMMAND"), (["--sync", "--"], "no COMMAND"), (["--dir"], "--dir needs a value"),
    (["--dir=", "true"], "--dir needs a value"), (["--sync=1", "true"], "--sync takes no value"),
    (["--component", " ", "true"], "--component needs a value"),
    (["--mode", "fast", "true"], "live, instant or at_finalize, not 'fast'"),
    (["-n", "4", "true"], "unknown option '-n'")])
def test_bad_usage(words, complaint):
    result = pak("run", *words, status=2)
    assert complaint in result.stderr and "pak run --help" in result.stderr
    assert result.stdout == ""


def test_help():
    assert "\n  run " in pak("--help").stdout
    text = pak("run", "--help").stdout
    assert all(f"\n  --{name} " in text for name in ("dir", "mode", "component", "sync"))


@pytest.mark.parametrize("command, status, cause", [
    ("absent", 127, "not in PATH"), ("./absent", 127, "No such file"),
    ("my-model", 127, "put ./ before"), ("./my-model", 126, "interpreter"),
    ("./data", 126, "Permission denied"), ("./", 126, "Is a directory")])
def test_command_that_cannot_run(tmp_path, command, status, cause):
    (tmp_path / "data").touch()
    (tmp_path / "my-model").write_text("#!/no/such/shell\n")
    (tmp_path / "my-model").chmod(0o755)
    result = pak("run", command, cwd=tmp_path, env={"PATH": "/usr/bin:/bin"}, status=status)
    assert result.stderr.startswith(f"pak: cannot run '{command}': ") and cause in result.stderr


def test_static_executable_runs_with_a_warning(tmp_path):
    (tmp_path / "model.c").write_text("int main(void) { return 5; }\n")
    build("cc", "-static", tmp_path / "model.c", "-o", tmp_path / "model")
    assert "statically linked" in pak("run", "model", env={"PATH": str(tmp_path)}, status=5).stderr
    assert pak("run", "true").stderr == ""


def move(staged, target):
    """Copies the installation, and returns its tool."""
    shutil.copytree(staged, target, symlinks=True)
    (tool,) = (path for path in target.rglob("pak") if path.is_file())
    return tool


@pytest.mark.parametrize("name", ["moved", "my tools"])
def test_moved_installation_uses_its_own_libraries(staged, launcher, name):
    (launcher.cwd / "link").symlink_to(move(staged, launcher.cwd / name))
    maps = launcher.run(["./link", "run", "cat", "/proc/self/maps"]).stdout
    assert {f"/{name}/" in line for line in maps.splitlines() if "libpak_mpi" in line} == {True}
    _, traces = run_quietly(launcher, ["./link", "run", program("process"), "ring"])
    assert "MPI_Allreduce" in traces[1].names


def test_prefix_with_a_blank_wins_over_another_on_the_library_path(staged, launcher):
    tool = move(staged, launcher.cwd / "my tools")
    (other,) = (path.parent for path in staged.rglob("libpak_mpi.so.0"))
    search = f"{other}:{os.environ.get('LD_LIBRARY_PATH', '/nowhere')}"
    launcher.run([tool, "run", program("process"), "ring"], ranks=1,
                 env={"LD_LIBRARY_PATH": search, "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": "loaded"})
    loaded = {line.partition("calling init: ")[2] for path in launcher.cwd.glob("loaded.*")
              for line in path.read_text().splitlines() if re.search("init: .*/libpak", line)}
    assert len(loaded) == 2 and all("/my tools/" in path for path in loaded), loaded

    # No other library of that prefix may come before the user's.
    first, rest = launcher.run([tool, "run", "printenv", "LD_LIBRARY_PATH"],
                               env={"LD_LIBRARY_PATH": search}).stdout.strip().split(":", 1)
    assert rest == search and "libpak.so.0" not in os.listdir(first)


@pytest.mark.parametrize("name, part", [("a:b", ":"), ("$LIB", "$LIB"), ("a b;c", ";")])
def test_path_that_the_loader_cannot_take(staged, launcher, name, part):
    tool = move(staged, launcher.cwd / name)
    (complaint,) = launcher.run([tool, "run", "true"], status=2).messages
    assert f"no path with '{part}'" in complaint

    (library,) = (launcher.cwd / name).rglob("libpak_mpi.so.0")
    (launcher.cwd / "link").symlink_to(library.parent)
    remedy = {"LD_PRELOAD": str(launcher.cwd / "link" / library.name)}
    assert launcher.run([tool, "run", program("process"), "ring"], env=remedy).stderr == ""
    assert "MPI_Allreduce" in launcher.run_dir().trace(0).names


def test_missing_library(staged, tmp_path):
    tool = move(staged, tmp_path / "moved")
    for library in list(tmp_path.rglob("libpak_mpi.so*")):
        if ("/" / library.relative_to(tmp_path / "moved")).exists():
            pytest.skip("pak is installed, and that copy would be found")
        library.unlink()
    result = subprocess.run([tool, "run", "true"], capture_output=True, text=True,
                            env={**os.environ, **CLEAN})
    assert result.returncode == 2
    assert f"cannot find libpak_mpi.so in {tmp_path}/moved/" in result.stderr
