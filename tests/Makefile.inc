# `make check` runs the unit programs in TESTS, then pytest on several workers. `make check-quick`
# does the same with the cases that quick.py selects. To choose among pytest's tests:
#   make check-pytest PYTEST_FLAGS='-k install -x'
PYTEST_RESULTS = tests/pytest.xml

COUPLERS_ENV = MPIFC='$(MPIFC)' PAK_WITH_OASIS='$(WITH_OASIS)' PAK_WITH_YAC='$(WITH_YAC)'

RUN_PYTEST = { test -n '$(PYTHON)' && test -n '$(MPIEXEC)' || { \
		echo 'The tests need pytest, pytest-xdist, pandas and an MPI launcher. On Debian:' \
			'apt-get install python3-pytest-xdist python3-pandas openmpi-bin.' \
			'Then run configure again.' >&2; \
		exit 1; }; } && \
	PAK_BUILD_DIR='$(abs_top_builddir)' PAK_SOURCE_DIR='$(abs_top_srcdir)' \
	MPIEXEC='$(MPIEXEC)' MPICC='$(MPICC)' MPICXX='$(MPICXX)' $(COUPLERS_ENV) PYTHONDONTWRITEBYTECODE=1 \
	$(PYTHON) -m pytest --rootdir='$(abs_top_srcdir)'

EXTRA_DIST += $(srcdir)/tests/*.py tests/pytest.ini $(srcdir)/tests/cli/*.py
CLEANFILES += $(PYTEST_RESULTS)

.PHONY: check-quick check-programs every-program check-pytest check-totals

check-local: check-pytest

check-quick:
	@$(MAKE) $(AM_MAKEFLAGS) check PYTEST_SELECTION=--quick

# These two build without running anything.
check-programs: all
	@$(MAKE) $(AM_MAKEFLAGS) all-am $(check_LTLIBRARIES) $(check_PROGRAMS)

every-program: check-programs
	@$(MAKE) $(AM_MAKEFLAGS) all-am $(EXTRA_PROGRAMS)

check-pytest: all-am $(check_LTLIBRARIES) $(check_PROGRAMS)
	@rm -f $(PYTEST_RESULTS)
	$(AM_V_at)$(RUN_PYTEST) --junitxml=$(PYTEST_RESULTS) '$(abs_top_srcdir)/tests' \
		$(PYTEST_SELECTION) $(PYTEST_FLAGS)

# Prints "PASSED FAILED SKIPPED": the test cases of the last `make check`.
check-totals:
	@$(PYTHON) $(srcdir)/tests/totals.py $(PYTEST_RESULTS) $(TESTS)
