"""Fixtures for all Python tests. This file also puts tests/ on the import path."""

import pytest

import harness


@pytest.fixture
def launcher(tmp_path):
    """Starts jobs in an empty directory; none outlives the test."""
    launcher = harness.Launcher(tmp_path)
    yield launcher
    launcher.close()


@pytest.fixture(params=harness.MODES)
def mode(request):
    """Repeats the test in each write mode."""
    return request.param
