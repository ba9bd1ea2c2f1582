# Tests of the test suite itself.
EXTRA_DIST += $(srcdir)/tests/suite/*.py
