"""Hangs that are planted in the input of unmodified, stripped applications."""

import os
import signal

from pak_tool import PAK, hang, hang_text
from stacks.support import await_looks

from .support import FOAM_ENV, MELT, installed, prepare_cavity

RANKS = 4


def diagnose(launcher, command, env=None):
    """Kills the job once it has stood still. Gives the culprit's group, and the text."""
    job = launcher.start([PAK, "run", *command], RANKS, env)
    for rank in range(RANKS):
        await_looks(launcher, job, looks=3, rank=rank, still=3)
    job.signal_ranks(signal.SIGKILL)
    job.wait()
    answer, text = hang(cwd=launcher.cwd), hang_text(cwd=launcher.cwd)
    print(text)
    assert answer.verdict == "blocked" and len(answer.culprits) == 1
    return answer.groups[0], text


def test_lammps_wraps_an_atom_that_is_far_away_into_the_box_for_ever(launcher):
    (launcher.cwd / "in.melt").write_text(
        installed(MELT).read_text() + "group one id 7\ndisplace_atoms one move 1e30 0 0\n")
    culprit, text = diagnose(launcher, [installed("lmp"), "-in", "in.melt"])
    assert "is busy in LAMMPS_NS::Domain::remap (liblammps" in text
    assert "called from LAMMPS_NS::DisplaceAtoms::command" in text
    assert culprit["threads"][0]["whole"]


def test_openfoam_writes_a_field_into_a_fifo(launcher):
    prepare_cavity(launcher)
    (launcher.cwd / "processor2" / "0.2").mkdir()
    os.mkfifo(launcher.cwd / "processor2" / "0.2" / "U")
    culprit, text = diagnose(launcher, [installed("icoFoam"), "-parallel"], FOAM_ENV)
    assert culprit["ranks"] == [2] and culprit["threads"][0]["file"].endswith("processor2/0.2/U")
    assert "rank 2 is asleep in Foam::" in text and "< Foam::Time::writeObject" in text
