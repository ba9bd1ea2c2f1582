"""Hooks and fixtures for all Python tests. This file also puts tests/ on the import path."""

import tempfile
from pathlib import Path

import pytest

import environment
import harness
import quick
import workers

MACHINE = pytest.StashKey()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true",
                     help="run one case of each test that is marked neither slow nor alone")
    parser.addoption("--time-limit", type=float, default=300,
                     help="seconds after which a test fails")


def pytest_xdist_auto_num_workers():
    return workers.count()


def pytest_configure(config):
    """The first process prepares the environment and a directory, and its workers get both."""
    if hasattr(config, "workerinput"):
        directory = config.workerinput["common_directory"]
    else:
        scratch = tempfile.TemporaryDirectory(prefix="pak-tests-")
        config.add_cleanup(scratch.cleanup)
        directory = scratch.name
        environment.hide_other_paks(directory)
    config.stash[MACHINE] = workers.Machine(Path(directory))


def pytest_configure_node(node):
    node.workerinput["common_directory"] = str(node.config.stash[MACHINE].directory)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        selected = quick.select(items)
        config.hook.pytest_deselected(items=[item for item in items if item not in selected])
        items[:] = [item for item in items if item in selected]
    items.sort(key=workers.turn_of)
    for item in items:
        if group := workers.group_of(item):
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    with item.config.stash[MACHINE].taken(alone=workers.runs_alone(item)):
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item):
    with workers.time_limit(item.config.getoption("time_limit")):
        yield


@pytest.fixture(scope="session")
def staged(pytestconfig):
    """The DESTDIR of a `make install` of the build under test. No test may change it."""
    machine = pytestconfig.stash[MACHINE]
    stage, done = machine.directory / "stage", machine.directory / "stage.done"
    if not done.exists():
        # While libtool relinks a library to install it, the build directory lacks that library.
        with machine.taken(alone=True):
            if not done.exists():
                harness.make("install", f"DESTDIR={stage}")
                done.touch()
    return stage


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
