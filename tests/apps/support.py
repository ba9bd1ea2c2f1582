"""Where Debian has the applications and their examples."""

import shutil
from pathlib import Path

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
CAVITY = Path("/usr/share/doc/openfoam-examples/examples/incompressible/icoFoam/cavity/cavity")
FOAM_ENV = {"WM_PROJECT_DIR": "/usr/share/openfoam"}

DECOMPOSITION = """FoamFile { version 2.0; format ascii; class dictionary; object decomposition; }
numberOfSubdomains 4;
method simple;
simpleCoeffs { n (2 2 1); delta 0.001; }
"""


def installed(path):
    found = path.exists() if isinstance(path, Path) else shutil.which(path)
    assert found, f"{path} is missing: `tools/quickstart apps` installs it"
    return path


def prepare_cavity(launcher):
    """Sets OpenFOAM's example up for four ranks."""
    shutil.copytree(installed(CAVITY), launcher.cwd, dirs_exist_ok=True)
    (launcher.cwd / "system" / "decomposeParDict").write_text(DECOMPOSITION)
    for tool in ("blockMesh", "decomposePar"):
        launcher.run([installed(tool)], env=FOAM_ENV)
