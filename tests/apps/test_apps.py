"""Unmodified applications give the same results under `pak run`, and consistent traces."""

import re
import shutil
import sys
from pathlib import Path

import pytest

import harness
from pak_tool import PAK, hang

from .consistency import check_run
from .support import FOAM_ENV, MELT, installed, prepare_cavity

HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
TIMEOUT = 600


class Comparison:
    """Runs one command in two directories, `plain` and `traced`."""

    def __init__(self, parent):
        self.plain, self.traced = (harness.Launcher(parent / name) for name in ("plain", "traced"))
        self.plain.cwd.mkdir()

    def run(self, command, ranks, results, env=None):
        """Starts from the files in `plain`. Gives results(job, directory), and what was checked."""
        shutil.copytree(self.plain.cwd, self.traced.cwd)
        plain = self.plain.run(command, ranks, env, timeout=TIMEOUT)
        traced = self.traced.run([PAK, "run", *command], ranks, env, timeout=TIMEOUT)
        assert traced.messages == []
        expected = results(plain, self.plain.cwd)
        assert results(traced, self.traced.cwd) == expected
        assert hang(cwd=self.traced.cwd).verdict == "finished"
        checked = check_run(self.traced.run_dir(), ranks)
        print(command[0], checked)
        return expected, checked


@pytest.fixture
def comparison(tmp_path):
    comparison = Comparison(tmp_path)
    yield comparison
    comparison.plain.close()
    comparison.traced.close()


def test_lammps_melt(comparison):
    def results(job, directory):
        thermo = re.findall(r"^ *\d+(?: +[-+.e\d]+){5} *$", job.stdout, re.M)
        return thermo, (directory / "atoms").read_text().splitlines()

    (comparison.plain.cwd / "in.melt").write_text(
        installed(MELT).read_text()
        + "write_dump all custom atoms id x y z vx vy vz modify sort id format float %.17g\n")
    (thermo, atoms), checked = comparison.run([installed("lmp"), "-in", "in.melt"], 4, results)
    assert [int(line.split()[0]) for line in thermo] == list(range(0, 251, 50))
    assert len(atoms) > 4000
    assert checked.messages > 4 * 250 and checked.collectives > 50


def test_openfoam_cavity(comparison):
    def results(job, directory):
        fields = {str(path.relative_to(directory)): path.read_bytes()
                  for path in directory.glob("processor*/0.*/*") if path.is_file()}
        return re.findall(r"^.*(?:residual|continuity|Courant).*$", job.stdout, re.M), fields

    prepare_cavity(comparison.plain)
    (residuals, fields), checked = comparison.run([installed("icoFoam"), "-parallel"], 4, results,
                                                  FOAM_ENV)
    assert len(residuals) >= 4 * 100
    assert {"processor0/0.5/U", "processor3/0.5/p"} <= set(fields)
    assert checked.messages > 1000 and checked.collectives > 1000


def test_hpcc(comparison):
    # HPCC seeds PTRANS and DGEMM from the time, so their residuals differ in every run.
    repeatable = (r"Success|CommWorldProcs|HPL_(N|[RAXB]norm.|[xb]norm.)|MPIFFT_(N|maxErr)"
                  r"|MPIRandomAccess_(LCG_)?(N|Errors)")

    def results(job, directory):
        output = (directory / "hpccoutf.txt").read_text()
        assert "PASSED" in output and "FAILED" not in output
        return {key: value for key, value in re.findall(r"^(\w+)=(.*)$", output, re.M)
                if re.fullmatch(repeatable, key)}

    text = installed(HPCC_INPUT).read_text()
    for name, value in (("Ns", 200), ("NBs", 20), ("Ps", 1)):
        text = re.sub(rf"^\d+( +{name})$", rf"{value}\1", text, flags=re.M)
    (comparison.plain.cwd / "hpccinf.txt").write_text(text)
    summary, checked = comparison.run([installed("hpcc")], 2, results)
    assert (summary["Success"], summary["HPL_N"]) == ("1", "200")
    assert {"HPL_RnormI", "MPIFFT_maxErr", "MPIRandomAccess_Errors"} <= set(summary)
    assert checked.messages > 1000 and checked.collectives > 100


def test_mpi4py(comparison):
    script = Path(__file__).with_name("diffusion.py")
    output, checked = comparison.run([sys.executable, script], 4, lambda job, _: job.stdout)
    assert re.fullmatch(r"leaders \[2, 3, 2, 3\]\ndigest \w{64}\n", output)
    assert checked.messages == 4 * 50 * 2 + 3 * 30
    assert checked.collectives >= 4
