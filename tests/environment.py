"""Keeps a pak that the machine already has from the programs that the tests start.

The dynamic loader looks in LD_LIBRARY_PATH before a program's own search path, so it would take
that pak for the one under test. The variable cannot just be cleared: a site's MPI may need it, and
may even be in the same directory as pak.
"""

import os
import re
from pathlib import Path

PAK_LIBRARY = re.compile(r"libpak(_\w+)?\.so.*")


def _view_without_pak(directory, view):
    """The directory itself if it has no pak, or else `view`, filled with links to the rest."""
    try:
        names = os.listdir(directory)
    except OSError:  # the loader passes it over too
        return directory
    others = [name for name in names if not PAK_LIBRARY.fullmatch(name)]
    if others == names:
        return directory
    view.mkdir()
    for name in others:
        (view / name).symlink_to(Path(directory, name).absolute())
    return str(view)


def hide_other_paks(scratch):
    """Changes this process's environment, which from then on needs the directory `scratch`."""
    if path := os.environ.get("LD_LIBRARY_PATH"):
        os.environ["LD_LIBRARY_PATH"] = ":".join(
            _view_without_pak(directory, Path(scratch, str(number)))
            for number, directory in enumerate(re.split("[:;]", path)))
    if libraries := os.environ.get("LD_PRELOAD"):
        os.environ["LD_PRELOAD"] = ":".join(
            library for library in re.split("[: ]", libraries)
            if not PAK_LIBRARY.fullmatch(os.path.basename(library)))
