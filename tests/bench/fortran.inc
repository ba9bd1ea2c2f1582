# A program of its own, so that the other cases need no Fortran compiler.
if HAVE_FORTRAN
BENCHMARKS += tests/bench/fortran$(EXEEXT)
EXTRA_PROGRAMS += tests/bench/fortran
CLEANFILES += tests/bench/fortran$(EXEEXT)
tests_bench_fortran_SOURCES = $(bench_harness) tests/bench/workload.c tests/bench/evidence.c \
	tests/bench/case_floor.c tests/bench/case_fortran.c tests/bench/fortran_nests.f90
tests_bench_fortran_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
tests_bench_fortran_FCFLAGS = $(WARN_FCFLAGS) $(MPI_FCFLAGS)
tests_bench_fortran_LDFLAGS = -no-install
tests_bench_fortran_LDADD = src/fortran/libpak_fortran.la src/libpak.la $(MPI_LIBS)
$(am_tests_bench_fortran_OBJECTS): pak_mod.mod
endif
