# `make soak` kills writers at random moments and checks their files. `make check` runs a few.
SOAK_FLAGS =

EXTRA_DIST += $(srcdir)/tests/soak/*.py

check_PROGRAMS += tests/soak/writer
tests_soak_writer_SOURCES = tests/soak/writer.c
tests_soak_writer_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_soak_writer_LDADD = $(SCENARIO_LIBS)
tests_soak_writer_LDFLAGS = -no-install

.PHONY: soak
soak: all-am tests/soak/writer$(EXEEXT)
	$(AM_V_at)PAK_BUILD_DIR='$(abs_top_builddir)' MPIEXEC='$(MPIEXEC)' PYTHONDONTWRITEBYTECODE=1 \
		PYTHONPATH='$(abs_top_srcdir)/tests' $(PYTHON) -m soak.kills $(SOAK_FLAGS)
