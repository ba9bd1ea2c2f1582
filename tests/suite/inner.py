"""Runs pytest from within a test."""

import os
import subprocess
import sys

from harness import SOURCE_DIR

TESTS = SOURCE_DIR / "tests"


def pytest_output(directory, *words, env=None, status=0):
    """Of a run that must end with `status`. Its temporary files go below `directory`."""
    result = subprocess.run(
        [sys.executable, "-m", "pytest", f"--rootdir={SOURCE_DIR}",
         f"--basetemp={directory / 'inner'}", *words],
        env={**os.environ, "PYTEST_ADDOPTS": "", **(env or {})}, capture_output=True, text=True,
        timeout=300)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout
