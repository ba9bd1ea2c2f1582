# `make soak-verdicts` judges random MPI programs whose faults are known. `make check` runs a few.
VERDICT_FLAGS =

EXTRA_DIST += $(srcdir)/tests/random_mpi/*.py

check_PROGRAMS += tests/random_mpi/player
tests_random_mpi_player_SOURCES = tests/random_mpi/player.c
tests_random_mpi_player_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_random_mpi_player_LDADD = $(MPI_LIBS)

.PHONY: soak-verdicts
soak-verdicts: all-am tests/random_mpi/player$(EXEEXT)
	$(AM_V_at)PAK_BUILD_DIR='$(abs_top_builddir)' MPIEXEC='$(MPIEXEC)' PYTHONDONTWRITEBYTECODE=1 \
		PYTHONPATH='$(abs_top_srcdir)/tests' $(PYTHON) -m random_mpi.soak $(VERDICT_FLAGS)
