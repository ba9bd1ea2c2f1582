"""The package paktrace, as it is installed."""

import json
import re
import shutil
import sys
import textwrap
from importlib.util import find_spec

import pytest

import harness
import synthetic
from compat.programs import RUNS
from harness import App

from .installation import attempt, dynamic_entries, output_of

SOURCE = harness.SOURCE_DIR / "src" / "bindings" / "python"
PRELUDE = "import json, sys, warnings, paktrace\nfrom paktrace import Pak\n"
WITH_MPI = "from mpi4py import MPI\nworld = MPI.COMM_WORLD\n"


@pytest.fixture(scope="module")
def env(installed):
    return {"PYTHONPATH": str(installed.file("py.typed").parents[1])}


@pytest.fixture(scope="module")
def mpi_env(installed, env):
    if not find_spec("mpi4py"):
        pytest.skip("needs mpi4py")
    if not uses_mpi_of_pak(installed):
        pytest.skip("this MPI has no mpi4py")
    return env


def uses_mpi_of_pak(installed):
    binding = find_spec("mpi4py.MPI").origin
    return any(name.startswith("libmpi") and name in dynamic_entries(binding, "NEEDED")
               for name in dynamic_entries(installed.library("libpak", "shared"), "NEEDED"))


def script(launcher, text, name="model.py"):
    (launcher.cwd / name).write_text(PRELUDE + WITH_MPI + textwrap.dedent(text))
    return [sys.executable, name]


def evaluate(env, code, *words):
    """What the code's last line gives, and the package's warnings."""
    *steps, last = textwrap.dedent(code).strip().split("\n")
    body = textwrap.indent("\n".join([*steps, f"result = {last}"]), "  ")
    return json.loads(output_of(sys.executable, "-c", (
        f"{PRELUDE}with warnings.catch_warnings(record=True) as caught:\n"
        f"  warnings.simplefilter('always', paktrace.IncompleteWarning)\n{body}\n"
        "print(json.dumps([result, [str(each.message) for each in caught]]))"), *words, **env))


def frame(env, name, path, keywords=""):
    return evaluate(env, f"json.loads(paktrace.load(sys.argv[1], {keywords}).{name}"
                    ".to_json(orient='records', double_precision=9))", path)


def test_example_is_recorded_reported_and_loaded(installed, launcher, mpi_env):
    job = launcher.run([sys.executable, installed.file("emulator.py")], ranks=2,
                       env={**mpi_env, **harness.tracing()})
    assert job.messages == [] and job.stdout.count("infer") == 1
    emulator = launcher.run_dir().report().components["emulator"]
    assert emulator.calls == {("step",): 10, ("step", "infer"): 10}
    events, notes = frame(mpi_env, "events", launcher.cwd / "pak_trace")
    assert notes == [] and [(row["type"], row["name"], row["datetime"]) for row in events
                            if row["rank"] == 1][-5:] == [
        ("GET", "state", "2000-01-05T00:00:00"), ("REGION", "infer", ""),
        ("PUT", "tendency", "2000-01-05T00:00:00"), ("REGION", "step", ""),
        ("STEP", "step", "2000-01-05T00:00:00")]
    steps, _ = frame(mpi_env, "steps", launcher.cwd / "pak_trace")
    assert [row["step"] for row in steps] == [1, 2, 3, 4, 5] and steps[0]["infer"] > 0
    history, _ = frame(mpi_env, "history", launcher.cwd / "pak_trace")
    assert {row["rank"] for row in history if row["memory"] > 0} == {0, 1}


@pytest.mark.parametrize("preloaded", [False, True], ids=["linked", "preloaded"])
def test_python_and_fortran_share_one_report(installed, launcher, mpi_env, preloaded):
    (launcher.cwd / "air.f90").write_text(textwrap.dedent("""
        use mpi
        use pak_mod
        type(pak_t) :: pak
        call MPI_Init(ierror)
        pak = pak_new(MPI_COMM_WORLD)
        call pak_set_component(pak, 'air', 0, 1)
        call pak_begin(pak, 'dynamics')
        call pak_end(pak, 'dynamics')
        call pak_report(pak)
        call pak_delete(pak)
        call MPI_Finalize(ierror)
        end
        """))
    launcher.run([*installed.wrapper("Fortran"), "air.f90", *installed.flags("pak_fortran"),
                  "-o", "air"], timeout=300)
    clouds = script(launcher, f"""
        with Pak(world) as pak:
            {"" if preloaded else "pak.set_component('clouds', MPI.COMM_SELF)"}
            with pak.region("infer"):
                MPI.COMM_SELF.Barrier()
            pak.report()
        """, "clouds.py")
    prefix = [installed.tool, "run"] * preloaded
    job = launcher.run([App([*prefix, "./air"]), App([*prefix, *clouds])], env=mpi_env)
    assert job.messages == []
    assert re.findall("air|dynamics|clouds|infer", job.stdout) == [
        "air", "dynamics", "clouds", "infer"]
    if preloaded:
        assert [(row.name, row.depth) for row in launcher.run_dir().trace(1).rows[1:3]] == [
            ("MPI_Barrier", 1), ("infer", 0)]


def test_regions_in_all_their_uses(launcher, mpi_env):
    job = launcher.run(script(launcher, """
        import io, threading
        with Pak(world) as pak:
            @pak.region("recursive")
            def depth(n):
                "Its text."
                return n and 1 + depth(n - 1)
            assert (depth(2), depth.__name__, depth.__doc__) == (2, "depth", "Its text.")
            threads = [threading.Thread(target=depth, args=[0]) for _ in range(4)]
            [each.start() for each in threads], [each.join() for each in threads]
            try:
                with pak.region("größe \\udcff"), pak.put("sst", "2000-02-30", grid="g", put_idx=1):
                    raise KeyError
            except KeyError:
                pass
            with pak.get("flux") as get:
                get.action = paktrace.Action.GET_FOR_RESTART
            with pak.region("x" * 5000), Pak.default().region("borrowed"):
                Pak.default().close()
            pak.add_time("kernel", 2)
            pak.set_metadata("levels", 47)
            pak.declare_coupling("a", "sst", "b", "surface")
            pak.flush()
            pak.report("json", file=(out := io.StringIO()))
        assert depth(1) == 1
        pak.report(), pak.step(), pak.close()
        print(out.getvalue())
        """), ranks=1, env={**mpi_env, **harness.tracing()})
    (component,) = json.loads(job.stdout)["components"]
    assert [(timer["name"], timer["calls"]) for timer in component["timers"]] == [
        ("recursive", 5), ("recursive", 1), ("recursive", 1), ("größe \\udcff", 1),
        ("borrowed", 1), ("kernel", 1)]
    assert component["metadata"] == {"levels": "47"} and component["timers"][-1]["max"] == 2
    assert len(job.messages) == 1 and "pak_register" in job.messages[0]
    trace = launcher.run_dir().trace(0)
    assert [(row.type, row.name, row.grid, row.put_idx, row.datetime, row.action)
            for row in trace.rows if row.type != "REGION"] == [
        ("PUT", "sst", "g", 1, "2000-02-30", 0), ("GET", "flux", "", None, "", 4)]
    assert [each["target_field"] for each in trace.entries("coupling").values()] == ["surface"]


def test_numbers_may_be_numpys(launcher, mpi_env):
    job = launcher.run(script(launcher, """
        import numpy
        one = numpy.int64(1)
        with Pak(world, 16 * one) as pak:
            with pak.put("sst", put_idx=one) as put:
                put.action = 2 * one
            pak.declare_coupling("a", "sst", "b", "surface", put_idx=one)
            pak.add_time("kernel", numpy.float32(2))
        """), ranks=1, env={**mpi_env, **harness.tracing()})
    put = launcher.run_dir().trace(0).rows[0]
    assert job.messages == [] and (put.put_idx, put.action) == (1, 2)


def test_deadlock_of_two_gets(installed, launcher, mpi_env):
    launcher.start([installed.tool, "run", *script(launcher, """
        with Pak(world) as pak:
            pak.set_component(["air", "sea"][world.rank], MPI.COMM_SELF)
            with pak.get(["sst", "flux"][world.rank]):
                world.recv(source=1 - world.rank)
        """)], ranks=2, env={**mpi_env, **harness.settings(interval=0.05)})
    text = launcher.run([installed.tool, "hang", "--watch", "--timeout", 30, "--after", 0.5],
                        status=1).stdout
    assert text.startswith("deadlock") and "GET `sst`" in text and "<module> (model.py:9)" in text


def test_mpi4py_of_another_mpi_is_refused(installed, launcher, env):
    if not find_spec("mpi4py"):
        pytest.skip("needs mpi4py")
    if uses_mpi_of_pak(installed):
        pytest.skip("this MPI has its own mpi4py")
    job = launcher.run(script(launcher, "Pak(world)"), env=env, status=1)
    assert "Error: mpi4py uses" in job.stderr and "MPICC=" in job.stderr


def test_constants_are_those_of_the_header(installed, env):
    header = re.sub(r"(?s)/\*.*?\*/", "", installed.file("pak.h").read_text())
    types = re.findall(r"PAK_EVENT_TYPE_(\w+)", header)
    actions = {name: int(value) for name, value in re.findall(r"PAK_ACTION_(\w+) = (\d+)", header)}
    assert evaluate(env, "paktrace._record.GET, paktrace._record.PUT, paktrace.Action.__members__"
                    ".copy()")[0] == [types.index("GET"), types.index("PUT"),
                                      {"NOT_GIVEN": -1, **actions}]


TEXTS = ["NA", "007", "null", "=1+1", "'a", "-x", 'a,"b"\n# c', "é", " ", "True"]


def test_text_stays_text(env, tmp_path):
    run = synthetic.Run(tmp_path / "--a run", {"nan": 1})
    for text in TEXTS:
        run.ranks[0].timed(text, 1)
        run.ranks[0].get(text, grid=text, datetime=text)
    run.ranks[0].step("-0001-01-01")
    events, _ = frame(env, "events", run.write())
    assert [(row["component"], row["name"], row["grid"], row["datetime"]) for row in events
            if row["type"] == "GET"] == [("nan", text, text, text) for text in TEXTS]
    assert [row["name"] for row in frame(env, "timers", run.path)[0]][:len(TEXTS)] == TEXTS
    ((step,), _) = frame(env, "steps", run.path)
    assert step["datetime"] == "-0001-01-01" and set(TEXTS) - {" "} <= set(step)


def test_lost_rows_are_stated(env, tmp_path):
    run = synthetic.Run(tmp_path / "run", {"sea": 2})
    for rank in run.ranks:
        for _ in range(10):
            rank.timed("work", 1)
    run.ranks[1].keep = slice(-3, None)
    (lost, rows, notes, calls), warned = evaluate(env, """
        run = paktrace.load(sys.argv[1])
        [run.lost_rows, len(run.events), run.events.attrs["notes"], run.timers.calls.tolist()]
        """, run.write())
    assert (lost, rows, calls) == (7, 13, [10, 10])
    assert warned == ["\n".join(notes)] and "the run dropped" in notes[0] and ": 7;" in notes[0]
    assert [(row["rank"], row["tstart"]) for row in
            frame(env, "events", run.path, "ranks='0', start=2.5, end=3.5")[0]] == [(0, 2), (0, 3)]


@pytest.mark.parametrize("name", ["finished", "hung", "hung-preloaded"])
def test_released_runs_load(env, name):
    (rows, events, kinds, history), warned = evaluate(env, """
        run = paktrace.load(sys.argv[1])
        kinds = [each.tstart.dtype.kind for each in (run.events, run.steps, run.history)]
        finished = int((~run.events.unfinished).sum())
        [run.summary["coverage"]["rows"], finished, kinds, len(run.history)]
        """, RUNS / name)
    assert rows == events > 0 and kinds == ["f"] * 3
    assert history == 0 and "left no history" in warned[-1]


def test_frames_stay_with_their_run_when_another_becomes_the_latest(env, tmp_path):
    for name in "first", "second":
        run = synthetic.Run(tmp_path / name, {name: 1})
        run.ranks[0].timed("work", 1)
        run.write()
    (tmp_path / "latest").symlink_to("first")
    assert evaluate(env, """
        import os
        os.chdir(sys.argv[1])
        run = paktrace.load(".")
        os.remove("latest"), os.symlink("second", "latest"), os.chdir("/")
        run.events.component.tolist()
        """, tmp_path)[0] == ["first"]


@pytest.mark.parametrize("call, cause", [
    ("load('/no/such/run')", "No such file"),
    (f"load('{RUNS}/hung', ranks='x').events", "--ranks")])
def test_errors_have_the_tools_words(env, call, cause):
    stderr = attempt(sys.executable, "-c", f"import paktrace; paktrace.{call}", **env).stderr
    assert re.search(f"Error: .*{cause}", stderr)


@pytest.mark.slow
def test_pip_installs_it_and_it_finds_pak_on_the_path(installed, tmp_path):
    if not all(map(find_spec, ["pip", "setuptools", "wheel"])):
        pytest.skip("needs pip, setuptools and wheel")
    source = shutil.copytree(SOURCE, tmp_path / "source", copy_function=shutil.copyfile)
    for directory in source, source / "paktrace":  # They are read-only in `make distcheck`.
        directory.chmod(0o755)
    output_of(sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation",
              "--no-cache-dir", "--target", tmp_path / "site", source)
    (version,) = installed.pkg_config("--modversion")
    assert (tmp_path / "site" / f"paktrace-{version}.dist-info").is_dir()
    assert (tmp_path / "site" / "paktrace" / "py.typed").exists()
    env = {"PYTHONPATH": str(tmp_path / "site"), "PATH": str(installed.tool.parent)}
    assert len(frame(env, "steps", RUNS / "finished")[0]) == 8
    stderr = attempt(sys.executable, "-c", "import paktrace; paktrace.load()",
                     **{**env, "PATH": str(tmp_path)}).stderr
    assert "cannot find the command `pak`" in stderr
