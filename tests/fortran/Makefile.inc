EXTRA_DIST += $(srcdir)/tests/fortran/*.py

if HAVE_FORTRAN
check_PROGRAMS += tests/fortran/scenarios
tests_fortran_scenarios_SOURCES = tests/fortran/scenarios.f90
tests_fortran_scenarios_FCFLAGS = $(WARN_FCFLAGS) $(OPENMP_FCFLAGS) $(MPI_FCFLAGS)
tests_fortran_scenarios_LDADD = src/fortran/libpak_fortran.la src/libpak.la \
	tests/fortran/liballocations.la $(MPI_FCLIBS)
tests_fortran_scenarios_LDFLAGS = -no-install
$(am_tests_fortran_scenarios_OBJECTS): pak_mod.mod

# Shared, and so compiled and linked as C whatever CFLAGS holds.
check_LTLIBRARIES += tests/fortran/liballocations.la
tests_fortran_liballocations_la_SOURCES = tests/fortran/allocations.c
tests_fortran_liballocations_la_LDFLAGS = -avoid-version -rpath /nowhere
endif
