"""Finds pak's tool and library: under this package's prefix, or else that of the `pak` on PATH."""

from __future__ import annotations

import ctypes
import os
import shutil
from pathlib import Path

SONAME = "libpak.so.0"


class Error(Exception):
    """pak is not installed, cannot be used with this MPI, or cannot read a run."""


def find_tool() -> str:
    prefix = Path(__file__, "../../../../..").resolve()
    tool = shutil.which("pak", path=prefix / "bin") or shutil.which("pak")
    if not tool:
        raise Error("cannot find the command `pak`; install pak, and put its bin/ on PATH")
    return tool


def open_library() -> ctypes.CDLL:
    """One that is loaded comes first, so that all languages and `pak run` share their paks."""
    try:
        return ctypes.CDLL(SONAME, os.RTLD_NOLOAD)
    except OSError:
        prefix = Path(find_tool()).resolve().parents[1]
    found = [*prefix.glob(f"lib*/{SONAME}"), *prefix.glob(f"lib/*-linux-*/{SONAME}"), SONAME]
    try:
        return ctypes.CDLL(str(found[0]))
    except OSError as error:
        remedy = (f"put {found[0]} in LD_PRELOAD" if "static TLS" in str(error) else
                  "install pak with shared libraries, and put them on LD_LIBRARY_PATH")
        raise Error(f"cannot load pak's library: {error}; {remedy}") from None
