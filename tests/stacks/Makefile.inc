# Native stacks and samples. `make soak-stacks` takes so many from busy threads, and more from
# sleeping ones; `make check` takes a few.
SOAK_STACKS = 100000

EXTRA_DIST += $(srcdir)/tests/stacks/*.py

check_PROGRAMS += tests/stacks/soak
tests_stacks_soak_SOURCES = tests/stacks/soak.c
tests_stacks_soak_CPPFLAGS = $(AM_CPPFLAGS) -DPAK_WITHOUT_MPI $(CJSON_CFLAGS)
tests_stacks_soak_LDADD = src/libcore.la

.PHONY: soak-stacks
soak-stacks: tests/stacks/soak$(EXEEXT)
	$(AM_V_at)PAK_BUILD_DIR='$(abs_top_builddir)' PYTHONDONTWRITEBYTECODE=1 \
		PYTHONPATH='$(abs_top_srcdir)/tests' $(PYTHON) -m stacks.soak $(SOAK_STACKS)
