"""Python under `pak run`: the component's name, and the script's frames in a stack.

The scripts start MPI through ctypes, so they need no mpi4py. PAK_TEST_PYTHON names another
interpreter to try."""

import os
import re
import signal
import subprocess
import sys
import textwrap

import pytest

import harness
from harness import App
from pak_tool import PAK, hang
from preload.support import require_mpi4py
from preload_hang.jobs import Job
from .support import await_looks, groups, needs_stacks, own_frames, text

PYTHON = os.environ.get("PAK_TEST_PYTHON", sys.executable)
pytestmark = needs_stacks


def prelude():
    """One line, as the tests count lines."""
    libraries = subprocess.run(["ldd", harness.program("scale")], capture_output=True, text=True)
    path = re.search(r"libmpi\S* => (\S+)", libraries.stdout)[1]
    return (f"import ctypes, os, threading, time; ctypes.CDLL({path!r}, ctypes.RTLD_GLOBAL); "
            "mpi = ctypes.CDLL(None); mpi.MPI_Init(None, None)\n")


def write(launcher, source, name="model.py"):
    (launcher.cwd / name).write_text(prelude() + textwrap.dedent(source).lstrip("\n"))
    return name


def hung(launcher, name, ranks=1):
    job = Job(launcher, App([PAK, "run", PYTHON, name], ranks))
    job.job.wait_for_output("ready", count=ranks)
    for rank in range(ranks):
        await_looks(launcher, job.job, looks=3, rank=rank, still=0.5)
    job.kill(signal.SIGKILL)
    return groups(launcher)


@pytest.mark.parametrize("words, component", [
    ("sub/sea.ice.py --steps 3", "sea.ice"), ("-u -W ignore -Xutf8 sub/sea.ice.py", "sea.ice"),
    ("-m tool other.py", "tool"), ("-Bmtool", "tool"), ("-- tool.py", "tool"),
    ("-m mpi4py tool.py", "tool"), ("-c exec(open('tool.py').read()) other.py", None)])
def test_component_is_named_after_the_script(launcher, words, component):
    (launcher.cwd / "sub").mkdir()
    for name in "sub/sea.ice.py", "tool.py", "mpi4py.py":
        write(launcher, "mpi.MPI_Finalize()", name)
    launcher.run([PAK, "run", PYTHON, *words.split()])
    assert launcher.run_dir().trace(0).header["component"] == (
        component or os.path.basename(PYTHON))


def test_frames_of_a_sleeping_and_a_busy_thread(launcher):
    (group,) = hung(launcher, write(launcher, """
        class Größe:
            def 待つ(self):
                for _ in self.steps():
                    pass
            def steps(self):
                print("ready", flush=True)
                yield sorted([1], key=lambda _:
                             time.sleep(1000))
        def spin():
            while True: pass
        threading.Thread(target=spin).start()
        """ + "\n" * 300 + "        Größe().待つ()", "my model.py"))
    stacks = sorted(own_frames(group, thread) for thread in range(2))
    assert stacks == [["Größe.steps.<locals>.<lambda>:9", "Größe.steps:8", "Größe.待つ:4",
                       "<module>:313"], ["spin:11"]]
    assert {frame["file"] for frame in group["frames"] if frame["kind"] == "own"} == {
        str(launcher.cwd / "my model.py")}
    assert "spin (my model.py:11)" in text(launcher)


def test_deep_recursion_keeps_its_innermost_frames(launcher):
    (group,) = hung(launcher, write(launcher, """
        def descend(depth):
            if depth: return descend(depth - 1)
            print("ready", flush=True), time.sleep(1000)
        descend(900)
        """))
    assert re.search(r"it is in \w*nanosleep", text(launcher))
    assert own_frames(group)[:3] == ["descend:4", "descend:3", "descend:3"]


def test_frames_beside_the_many_libraries_of_a_large_framework(launcher):
    (launcher.cwd / "lib.c").write_text("#include <unistd.h>\nvoid stall(void) { sleep(999); }\n")
    launcher.run(["cc", "-shared", "-fPIC", "lib.c", "-o", "lib.so"])
    (group,) = hung(launcher, write(launcher, """
        import shutil
        for number in range(600): library = ctypes.CDLL(shutil.copy("lib.so", f"./{number}.so"))
        def infer(): print("ready", flush=True), library.stall()
        infer()
        """))
    assert own_frames(group)[-2:] == ["infer:4", "<module>:5"]


def test_fault_in_an_extension(launcher):
    name = write(launcher, """
        def read_input():
            ctypes.memset(8, 0, 1)
        read_input()
        """)
    launcher.run([PAK, "run", PYTHON, name], ranks=1, status=None)
    diagnosis = hang(launcher.cwd / "pak_trace")
    assert diagnosis.verdict == "crashed" and "read_input (model.py:3)" in diagnosis.reason


def test_code_that_changes_under_the_looks_is_not_harmed(launcher):
    name = write(launcher, """
        def churn():
            for number in range(20):
                exec(f"def f{number}(n): return n and f{number}(n - 1)\\nf{number}(50)", {})
        end = time.monotonic() + 1.5
        while time.monotonic() < end:
            threads = [threading.Thread(target=churn) for _ in range(3)]
            [each.start() for each in threads], churn(), [each.join() for each in threads]
        mpi.MPI_Finalize()
        print("done")
        """)
    job = launcher.run([PAK, "run", PYTHON, name], env=harness.settings(interval=0.01))
    assert (job.stdout, job.messages) == ("done\n", [])


def test_mpi4py_ranks_are_told_apart_by_their_lines(launcher):
    require_mpi4py(launcher, PYTHON)
    (launcher.cwd / "both_receive.py").write_text(textwrap.dedent("""\
        from mpi4py import MPI
        def swap_boundaries(comm):
            print("ready", flush=True)
            if comm.rank == 2: comm.recv(source=0)
            comm.recv(source=1 - comm.rank)
        swap_boundaries(MPI.COMM_WORLD)
        """))
    assert [(group["ranks"], group["stack"][0]["mpi"]["site"], own_frames(group))
            for group in hung(launcher, "both_receive.py", ranks=3)] == [
        ([0, 1], "swap_boundaries (both_receive.py:5)", ["swap_boundaries:5", "<module>:6"]),
        ([2], "swap_boundaries (both_receive.py:4)", ["swap_boundaries:4", "<module>:6"])]
    said = text(launcher)
    assert "at swap_boundaries (both_receive.py:5)" in said and "No source lines" not in said
