"""`make check-quick` reaches every part of pak."""

import re

import pytest

from harness import MODES
from pak_tool import pak

from .inner import TESTS, pytest_output


@pytest.fixture(scope="module")
def selected(tmp_path_factory):
    """(file below tests/, test, parameters) of each case."""
    listing = pytest_output(tmp_path_factory.mktemp("quick"), "--quick", "--collect-only", TESTS)
    return re.findall(r"^tests/(\S+\.py)::(\w+)(.*)", listing, re.MULTILINE)


def test_every_file_of_tests(selected):
    files = {str(path.relative_to(TESTS)) for path in TESTS.rglob("test_*.py")
             if path.parent.name != "apps"}
    assert {file for file, _, _ in selected} == files


def test_no_test_has_two_cases(selected):
    assert len({(file, test) for file, test, _ in selected}) == len(selected)


def test_every_write_mode_in_each_part_that_has_modes(selected):
    for part in "mpi/", "mpi/test_signal", "hang/", "preload":
        words = {word for file, _, parameters in selected if file.startswith(part)
                 for word in re.findall(r"\w+", parameters)}
        assert words >= set(MODES), part


def test_every_command_of_the_tool(selected):
    commands = set(re.findall(r"^  (\w+)  ", pak("--help").stdout, re.MULTILINE))
    subjects = {word for file, _, _ in selected if not file.startswith("mpi/")
                for word in re.split("[/_.]", file)}
    assert "summary" in commands and commands <= subjects
