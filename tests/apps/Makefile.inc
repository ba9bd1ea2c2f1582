# `make check-apps` traces Debian's own builds of real applications, which use its default MPI.
# `tools/quickstart apps` installs them.
EXTRA_DIST += $(srcdir)/tests/apps/*.py

.PHONY: check-apps
check-apps: all
	$(AM_V_at)$(RUN_PYTEST) -n 0 --time-limit=3600 '$(abs_top_srcdir)/tests/apps' $(PYTEST_FLAGS)
