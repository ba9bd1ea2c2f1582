# `make check` runs the unit programs in TESTS, then pytest. To choose among pytest's tests:
#   make check-pytest PYTEST_FLAGS='-k install -x'
PYTEST_RESULTS = tests/pytest.xml

EXTRA_DIST += $(srcdir)/tests/*.py $(srcdir)/tests/cli/*.py
CLEANFILES += $(PYTEST_RESULTS)

check-local: check-pytest

# These two build without running anything.
check-programs: all
	@$(MAKE) $(AM_MAKEFLAGS) all-am $(check_LTLIBRARIES) $(check_PROGRAMS)

every-program: check-programs
	@$(MAKE) $(AM_MAKEFLAGS) all-am $(EXTRA_PROGRAMS)

check-pytest: all-am $(check_LTLIBRARIES) $(check_PROGRAMS)
	@rm -f $(PYTEST_RESULTS)
	@test -n '$(PYTHON)' && test -n '$(MPIEXEC)' || { \
		echo 'The tests need pytest, pandas and an MPI launcher. On Debian: apt-get install' \
			'python3-pytest python3-pandas openmpi-bin. Then run configure again.' >&2; \
		exit 1; }
	$(AM_V_at)PAK_BUILD_DIR='$(abs_top_builddir)' PAK_SOURCE_DIR='$(abs_top_srcdir)' \
		MPIEXEC='$(MPIEXEC)' MPICC='$(MPICC)' MPICXX='$(MPICXX)' PYTHONDONTWRITEBYTECODE=1 \
		$(PYTHON) -m pytest -q -ra -p no:cacheprovider --rootdir='$(abs_top_srcdir)' \
		--junitxml=$(PYTEST_RESULTS) '$(abs_top_srcdir)/tests/mpi' '$(abs_top_srcdir)/tests/cli' \
		'$(abs_top_srcdir)/tests/hang' '$(abs_top_srcdir)/tests/preload' \
		'$(abs_top_srcdir)/tests/preload_hang' '$(abs_top_srcdir)/tests/fortran' \
		'$(abs_top_srcdir)/tests/compat' '$(abs_top_srcdir)/tests/package' $(PYTEST_FLAGS)

# Prints "PASSED FAILED SKIPPED": the test cases of the last `make check`.
check-totals:
	@$(PYTHON) $(srcdir)/tests/totals.py $(PYTEST_RESULTS) $(TESTS)
