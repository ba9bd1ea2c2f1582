"""Records the runs of format-1-extended. In tests/, with PAK_BUILD_DIR and MPIFC set:

    unshare --uts --mount --pid --fork --mount-proc python3 -m compat.record_extended NEW_DIRECTORY

In those namespaces the host is "node1" and all paths are below /srv, so the files say nothing of
the machine."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import harness
from couplers import builds
from couplers.support import Entry, Model, write_namcouple
from harness import App

SRV = Path("/srv")
PAK = SRV / "bin" / "pak"
SCRIPT = """\
import ctypes, sys, time
from mpi4py import MPI
def read_input():
    ctypes.memset(8, 0, 1) if sys.argv[1:] else time.sleep(1000)
MPI.COMM_WORLD.Barrier()
if MPI.COMM_WORLD.rank == 1:
    read_input()
MPI.COMM_WORLD.allreduce(1)
"""


def install():
    socket.sethostname("node1")
    subprocess.run(["mount", "-t", "tmpfs", "none", SRV], check=True)
    for directory, files in {
            "bin": [harness.BUILD_DIR / "tools" / name for name in ("pak/pak", "demo/pak-demo")],
            "lib": (harness.BUILD_DIR / "src" / ".libs").glob("libpak*.so*")}.items():
        (SRV / directory).mkdir()
        for file in files:
            shutil.copy(file, SRV / directory, follow_symlinks=False)
    shutil.copy(builds.oasis("shared")[0], SRV / "bin" / "model")
    (SRV / "sea.py").write_text(SCRIPT)
    os.environ.update(PATH=f"{PAK.parent}:/usr/bin:/bin")


def record(name, commands, hangs=False, **settings):
    launcher = harness.Launcher(SRV)
    job = launcher.start([App(["pak", "run", *command.split()]) for command in commands], env={
        **harness.settings(**{"run": name, "write_mode": "flight", "interval": 0.2, **settings})})
    if hangs:
        launcher.run([PAK, "hang", "--watch", "--timeout", 5, f"pak_trace/{name}"], status=1)
    else:
        job.wait()
    launcher.close()
    shutil.copytree(SRV / "pak_trace" / name, Path(sys.argv[1], name))


if __name__ == "__main__":
    install()
    os.environ["LD_PRELOAD"] = str(SRV / "lib" / "libpak.so.0")
    record("sampled", 2 * ["--sync --sample=20 pak-demo --steps 400"], write_mode="live",
           max_bytes="32K")
    del os.environ["LD_PRELOAD"]
    write_namcouple(SRV, [Model("atmos", 900, 8, ""), Model("ocean", 1800, 4, "")],
                    [Entry("AFLUX", "OFLUX", 3600, lag=-900), Entry("OSST", "ASST", 3600)])
    record("oasis", ["model atmos 900 8 put:AFLUX get:ASST",
                     "model ocean 1800 4 get:OFLUX put:OSST"], hangs=True)
    record("python", 2 * ["python3 sea.py"], hangs=True)
    record("crashed", 2 * ["python3 sea.py fault"])
