# `make check-apps` traces Debian's own builds of real applications, which use its default MPI.
# `tools/quickstart apps` installs them.
EXTRA_DIST += $(srcdir)/tests/apps/*.py

.PHONY: check-apps
check-apps: all
	@test -n '$(PYTHON)' && test -n '$(MPIEXEC)' || { \
		echo 'check-apps needs pytest and an MPI launcher: see tools/quickstart apps.' >&2; \
		exit 1; }
	$(AM_V_at)PAK_BUILD_DIR='$(abs_top_builddir)' PAK_SOURCE_DIR='$(abs_top_srcdir)' \
		MPIEXEC='$(MPIEXEC)' PYTHONDONTWRITEBYTECODE=1 \
		$(PYTHON) -m pytest -q -ra -p no:cacheprovider --rootdir='$(abs_top_srcdir)' \
		'$(abs_top_srcdir)/tests/apps' $(PYTEST_FLAGS)
