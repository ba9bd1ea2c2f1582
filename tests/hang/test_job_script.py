"""The manual's job script, with mpiexec in place of srun, and less patience."""

import os
import shlex

from harness import MPIEXEC, SOURCE_DIR, processes, wait_until
from pak_tool import PAK

from . import models
from .runs import INTERVAL
from .script import ACTOR


def mpiexec(model):
    words = [word for app in model.apps() for word in (":", "-n", app.ranks, *app.command)]
    return shlex.join(map(str, [*MPIEXEC, *words[1:]]))


def living_members(group):
    return [each for each in processes() if each.group == group and each.state != "Z"]


def run_script(launcher, *steps, timeout=600):
    script = (SOURCE_DIR / "doc/examples/job.sh").read_text()
    for old, new in (("--timeout 600", f"--timeout {timeout}"), ("sleep 30", "sleep 2"),
                     ("watched srun --export=ALL ./model",
                      "\n".join(f"watched {step}" for step in steps))):
        assert old in script
        script = script.replace(old, new)
    job = launcher.run(["bash", "-e", "-c", script], status=None, env={
        "PATH": f"{PAK.parent}:{os.environ['PATH']}", "SLURM_JOB_ID": "77",
        "YAC_PAK_TRACE_INTERVAL": str(INTERVAL), "OMPI_MCA_odls_base_sigkill_timeout": "0"})
    wait_until(lambda: not living_members(job.process.pid), "the watcher to end")
    return job


def test_later_step_that_hangs_is_stopped(launcher):
    job = run_script(launcher, mpiexec(models.finishing(atmo=1, ocean=1)),
                     mpiexec(models.deadlocked(atmo=1, ocean=1)), timeout=2)
    assert job.returncode == 1, job
    assert len(list(launcher.cwd.glob("pak_trace/77/slurm-77.*"))) == 2, job
    assert "deadlock: ranks 0-1" in job.stdout, job


def test_launcher_that_outlives_sigterm_is_killed(launcher):
    actor = [ACTOR, "play", "new", 0, "await", "never"]
    job = run_script(launcher, shlex.join(map(str, ["env", "--ignore-signal=TERM", *actor])),
                     timeout=1)
    assert job.returncode == 1, job


def test_step_gets_its_input_and_keeps_its_status_though_it_leaves_no_run(launcher):
    job = run_script(launcher, "sh -c 'read status; sleep 0.2; exit $status' <<< 3")
    assert job.returncode == 3, job
