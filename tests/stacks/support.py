"""Builds small programs, lets them hang or fault, and reduces what `pak hang` says of stacks."""

import os
import platform
import re
import shutil
import signal
import subprocess

import pytest

from harness import BUILD_DIR, MPICC, SOURCE_DIR, TIMEOUT, App, tracing, wait_until
from hang.runs import INTERVAL
from mpi.building import CLANG, LIBRARIES, MPICXX
from pak_tool import PAK, hang, hang_text
from preload_hang.jobs import AFTER, STILL, Job
from tracefiles import OpenFile

COMPILERS = {".c": MPICC, ".cpp": MPICXX, ".f90": ["mpifort"]}
LINKED = (f"-I{SOURCE_DIR}/include", f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-lpak")

# What a linked program without a launcher begins with. It is one line, as the tests count lines.
PRELUDE = "#include \"prelude.h\"\n"
HEADERS = ("fcntl.h fenv.h pak.h poll.h pthread.h signal.h stdio.h stdlib.h string.h sys/time.h "
           "unistd.h dlfcn.h time.h").split()

needs_stacks = pytest.mark.skipif(
    "#define HAVE_LIBUNWIND" not in (BUILD_DIR / "config.h").read_text()
    or not (LIBRARIES / "libpak.so").exists() or platform.machine() != "x86_64",
    reason="needs libunwind, shared libraries and x86-64")
each_ending = pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL],
                                      ids=lambda ending: ending.name)


def build(launcher, name, source, *flags, output=None, clang=False):
    """Compiles the file `name` with -g and these flags, and returns the binary."""
    path = launcher.cwd / name
    compiler = COMPILERS[path.suffix]
    if not shutil.which("clang" if clang else compiler[0]):
        pytest.skip(f"needs a compiler for {name}")
    path.write_text(source)
    (launcher.cwd / "prelude.h").write_text(
        "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n#define OMPI_SKIP_MPICXX\n"
        + "".join(f"#include <{header}>\n" for header in HEADERS)
        + "#define TRACE() pak_new(MPI_COMM_WORLD, 0)\n"
        + "#define APART __attribute__((noinline))\n")
    binary = launcher.cwd / (output or path.stem)
    subprocess.run([*compiler, "-g", "-pthread", name, "-o", binary, *flags], cwd=launcher.cwd,
                   env={**os.environ, **(CLANG if clang else {})}, check=True, timeout=TIMEOUT)
    return binary


def linked(launcher, source, *flags, name="model.c", **options):
    """A program that calls TRACE() and needs no MPI_Init. Its source starts on line 2."""
    return build(launcher, name, PRELUDE + source, *flags, *LINKED, "-lm", **options)


def open_file(launcher, rank=0):
    """None while there is none, or a write is under way."""
    for path in launcher.cwd.glob(f"pak_trace/latest/open_*_{rank:06d}.csv"):
        try:
            return OpenFile(path)
        except (AssertionError, UnicodeDecodeError):
            pass
    return None


def sampling(file):
    return dict(part.split(":") for part in file.comments["sampling"].split())


def await_looks(launcher, job, looks=2, rank=0, still=STILL):
    """Returns the open file once it shows a standstill, with so many looks at each thread."""
    def has_looked():
        assert job.returncode is None, job
        file = open_file(launcher, rank)
        stacks = file.entries("stack").values() if file else []
        return (stacks and float(file.comments["unchanged_for"]) > still
                and all(int(stack["looks"]) >= looks for stack in stacks) and file)
    return wait_until(has_looked, f"looks at rank {rank}", timeout=20)


def start(launcher, program, *words, mode="live", prefix=(), **settings):
    return launcher.start([program, *words], prefix=prefix,
                          env=tracing(mode, interval=INTERVAL, **settings))


def stood_still(launcher, program, *words, looks=2, **settings):
    """Runs a linked program until it hangs, kills it, and returns the job."""
    job = start(launcher, program, *words, **settings)
    await_looks(launcher, job, looks)
    job.kill()
    return job


def hung_under_pak_run(launcher, program, ranks, ending, *words):
    job = Job(launcher, App([PAK, "run", program, *words], ranks))
    for rank in range(ranks):
        await_looks(launcher, job.job, rank=rank, still=2 * STILL)
    return job.kill(ending)


def text(launcher, *options):
    """What `pak hang` prints, with the broken lines of its sentences joined."""
    return re.sub(r"(?<=[,;.])\n    (?=\S)|(?<=;)\n  (?=\S)", " ",
                  hang_text(launcher.cwd / "pak_trace", *options, after=AFTER))


def groups(launcher, *options):
    return hang(launcher.cwd / "pak_trace", *options, after=AFTER).groups


def own_frames(group, thread=0):
    """["function:line", ...] of one of the group's threads, innermost first."""
    tid = group["threads"][thread]["tid"]
    return [f"{(frame['function'] or '').partition('(')[0]}:{frame['line']}"
            for frame in group["frames"] if frame["tid"] == tid and frame["kind"] == "own"]
