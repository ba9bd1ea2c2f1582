"""Tests of the test suite itself, each of which runs pytest once more."""
