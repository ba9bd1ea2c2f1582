"""A test that is marked `alone` has the machine to itself, and the others do run side by side."""

import os
import sys

from .inner import TESTS, pytest_output

SAMPLE = '''
import time
from pathlib import Path

import pytest

from harness import wait_until

HERE = Path(__file__).parent


def running():
    return {path.stem for path in HERE.glob("*.running")}


@pytest.fixture(autouse=True)
def announced(request):
    sign = HERE / f"{request.node.name}.running"
    sign.touch()
    yield
    sign.unlink()


@pytest.mark.parametrize("number", range(2))
def test_shared(number):
    (HERE / f"{number}.began").touch()
    wait_until(lambda: (HERE / f"{1 - number}.began").exists(), "the other to begin")
    time.sleep(0.3 * number)


@pytest.mark.alone
@pytest.mark.parametrize("number", range(4))
def test_alone(number):
    time.sleep(0.05)
    assert running() == {f"test_alone[{number}]"}
'''


ENDLESS = '''
import time

import pytest


class SlowToExplain(str):
    def __repr__(self):
        test_waits()


def test_waits():
    while True:
        time.sleep(0.01)


def test_explains_its_failure():
    assert SlowToExplain() == "other"


@pytest.mark.alone
def test_next():
    pass
'''


def run_sample(tmp_path, text, *words, **options):
    (tmp_path / "test_sample.py").write_text(text)
    (tmp_path / "conftest.py").symlink_to(TESTS / "conftest.py")
    return pytest_output(
        tmp_path, "-n", "2", "-c", TESTS / "pytest.ini", f"--confcutdir={tmp_path}", *words,
        tmp_path / "test_sample.py", env={"PYTHONPATH": os.pathsep.join(sys.path)}, **options)


def test_two_workers(tmp_path):
    assert "6 passed" in run_sample(tmp_path, SAMPLE)


def test_an_endless_test_fails_and_holds_up_no_other(tmp_path):
    output = run_sample(tmp_path, ENDLESS, "--time-limit=0.5", "--tb=line", status=1)
    assert "2 failed, 1 passed" in output and "PastTheTimeLimit" in output
