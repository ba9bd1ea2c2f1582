# `make bench`. A new file of cases goes into a program's sources. A new program is built from
# $(bench_harness) and its cases, or has a main of its own, and is added to BENCHMARKS.

BENCHMARKS = tests/bench/calls$(EXEEXT)
BENCH_FLAGS =

bench_harness = \
	tests/bench/bench.h tests/bench/harness.h \
	tests/bench/main.c tests/bench/rounds.c tests/bench/results.c

EXTRA_PROGRAMS += tests/bench/calls
CLEANFILES += tests/bench/calls$(EXEEXT)

tests_bench_calls_SOURCES = $(bench_harness) \
	tests/bench/workload.h tests/bench/workload.c \
	tests/bench/evidence.h tests/bench/evidence.c \
	tests/bench/case_floor.c \
	tests/bench/case_timers.c \
	tests/bench/case_annotations.c \
	tests/bench/case_events.c \
	tests/bench/case_instant.c \
	tests/bench/case_live.c \
	tests/bench/case_flush.c \
	tests/bench/case_memory.c \
	tests/bench/case_sampling.c \
	tests/bench/peer_otf2.c tests/bench/peer_gptl.c tests/bench/peer_caliper.c
tests_bench_calls_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS) \
	$(OTF2_CFLAGS) $(GPTL_CFLAGS) $(CALIPER_CFLAGS)
tests_bench_calls_LDFLAGS = -no-install
tests_bench_calls_LDADD = src/libpak.la $(MPI_LIBS) $(OTF2_LIBS) $(GPTL_LIBS) $(CALIPER_LIBS) -lm

synthetic_run = tests/bench/synthetic_run.h tests/bench/synthetic_run.c \
	tests/bench/synthetic_rank.h tests/bench/synthetic_model.c

# For tests too, so `make check` builds it.
check_PROGRAMS += tests/bench/make_run
tests_bench_make_run_SOURCES = $(synthetic_run) tests/bench/make_run.c
tests_bench_make_run_CPPFLAGS = $(AM_CPPFLAGS) -DPAK_WITHOUT_MPI $(CJSON_CFLAGS)
tests_bench_make_run_LDADD = src/libcore.la

BENCHMARKS += tests/bench/hang$(EXEEXT)
EXTRA_PROGRAMS += tests/bench/hang
CLEANFILES += tests/bench/hang$(EXEEXT)
tests_bench_hang_SOURCES = $(bench_harness) $(synthetic_run) tests/bench/case_hang.c
tests_bench_hang_CPPFLAGS = $(tests_bench_make_run_CPPFLAGS)
tests_bench_hang_LDADD = src/libcore.la
EXTRA_tests_bench_hang_DEPENDENCIES = tools/pak/pak$(EXEEXT)

BENCHMARKS += tests/bench/summary
EXTRA_DIST += tests/bench/summary.py
CLEANFILES += tests/bench/summary
tests/bench/summary: Makefile tools/pak/pak$(EXEEXT) tests/bench/make_run$(EXEEXT) \
	tools/demo/pak-demo$(EXEEXT)

BENCHMARKS += tests/bench/report
EXTRA_DIST += tests/bench/report.py
CLEANFILES += tests/bench/report
tests/bench/report: Makefile tools/pak/pak$(EXEEXT) tests/bench/make_run$(EXEEXT) \
	tests/random_mpi/player$(EXEEXT) $(lib_LTLIBRARIES)

BENCHMARKS += tests/bench/large
EXTRA_DIST += tests/bench/large.py
CLEANFILES += tests/bench/large
tests/bench/large: Makefile tools/pak/pak$(EXEEXT) tests/bench/make_run$(EXEEXT)

# For tests too.
check_LTLIBRARIES += tests/bench/slow_open.la
tests_bench_slow_open_la_SOURCES = tests/bench/slow_open.c
tests_bench_slow_open_la_LIBADD = -ldl
tests_bench_slow_open_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere

BENCHMARKS += tests/bench/opens
EXTRA_DIST += tests/bench/opens.py
CLEANFILES += tests/bench/opens
tests/bench/opens: Makefile tools/pak/pak$(EXEEXT) tests/bench/make_run$(EXEEXT) \
	tests/bench/slow_open.la

BENCHMARKS += tests/bench/coupled
EXTRA_DIST += tests/bench/coupled.py tests/bench/oasis_puts.f90 tests/bench/yac_puts.c \
	tests/bench/put_cost.c tests/bench/put_cost.h
CLEANFILES += tests/bench/coupled
tests/bench/coupled: Makefile tools/pak/pak$(EXEEXT) $(lib_LTLIBRARIES) $(lib_LIBRARIES)

# These are Python behind a launcher, so that they are run like the other programs.
EXTRA_DIST += tests/bench/cases.py
tests/bench/summary tests/bench/report tests/bench/large tests/bench/coupled \
	tests/bench/opens tests/bench/production tests/bench/causes:
	$(AM_V_GEN)printf '%s\n' '#!/bin/sh' \
		"export PAK_BUILD_DIR='$(abs_top_builddir)' MPIEXEC='$(MPIEXEC)'" \
		"export MPICC='$(MPICC)' $(COUPLERS_ENV)" \
		"export PYTHONPATH='$(abs_top_srcdir)/tests' PYTHONDONTWRITEBYTECODE=1" \
		'test -n "$(PYTHON)" || exec echo "$(@F) is left out: it needs Python" >&2' \
		"exec '$(PYTHON)' -m bench.$(@F) \"\$$@\"" >$@ && chmod +x $@

BENCHMARKS += tests/bench/scale
EXTRA_DIST += tests/bench/scale.py
CLEANFILES += tests/bench/scale
tests/bench/scale: Makefile tools/pak/pak$(EXEEXT) tests/mpi/scale$(EXEEXT) $(lib_LTLIBRARIES)
	$(AM_V_GEN)printf '%s\n' '#!/bin/sh' \
		"export PAK_BUILD_DIR='$(abs_top_builddir)' MPIEXEC='$(MPIEXEC)'" \
		"export PYTHONPATH='$(abs_top_srcdir)/tests' PYTHONDONTWRITEBYTECODE=1" \
		'test -n "$(PYTHON)" || exec echo "the scale cases are left out: they need Python"' \
		"exec $(PYTHON) '$(abs_top_srcdir)/tests/bench/scale.py' \"\$$@\"" >$@ && chmod +x $@

# These take long and need LAMMPS, so they run only when BENCHMARKS names them.
EXTRA_DIST += tests/bench/causes.py
CLEANFILES += tests/bench/causes
tests/bench/causes: Makefile tools/pak/pak$(EXEEXT) tests/causes/model$(EXEEXT) $(lib_LTLIBRARIES)

EXTRA_DIST += tests/bench/production.py
CLEANFILES += tests/bench/production
tests/bench/production: Makefile tools/pak/pak$(EXEEXT) tests/random_mpi/player$(EXEEXT) \
	$(lib_LTLIBRARIES)

# One recipe, so that the programs run one at a time even under make -j.
.PHONY: bench
bench: $(BENCHMARKS)
	@for program in $(BENCHMARKS); do \
		case $$program in */hang$(EXEEXT)) rounds='--rounds 15' ;; *) rounds= ;; esac; \
		./$$program $$rounds $(BENCH_FLAGS) || exit; \
	done

# The preload library's benchmark needs Python and a launcher, and has cases of its own.
EXTRA_DIST += tests/bench/preload.py
EXTRA_PROGRAMS += tests/bench/round_trip
CLEANFILES += tests/bench/round_trip$(EXEEXT)
tests_bench_round_trip_SOURCES = tests/bench/bench.h tests/bench/round_trip.c
tests_bench_round_trip_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
tests_bench_round_trip_LDADD = $(MPI_LIBS) -ldl

.PHONY: bench-preload
bench-preload: all tests/bench/round_trip$(EXEEXT)
	@test -n '$(PYTHON)' && test -n '$(MPIEXEC)' || { \
		echo 'bench-preload needs the Python and the MPI launcher of `make check`.' >&2; \
		exit 1; }
	@PAK_BUILD_DIR='$(abs_top_builddir)' MPIEXEC='$(MPIEXEC)' PYTHONDONTWRITEBYTECODE=1 \
		PYTHONPATH='$(abs_top_srcdir)/tests' \
		$(PYTHON) $(srcdir)/tests/bench/preload.py $(BENCH_FLAGS)
