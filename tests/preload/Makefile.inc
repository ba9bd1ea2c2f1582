# Programs for the preload library, run by the test_*.py beside them. test_binaries.py builds
# the rest itself, each in several ways.
EXTRA_DIST += $(srcdir)/tests/preload/*.py \
	tests/preload/bindings.cpp \
	tests/preload/other_tool.c \
	tests/preload/solver.c \
	tests/preload/solver_loader.c \
	tests/preload/solver_main.c

PLAIN_MPI_LIBS = tests/preload/libprogram.la $(MPI_LIBS)

check_LTLIBRARIES += tests/preload/libprogram.la
tests_preload_libprogram_la_SOURCES = tests/preload/program.c tests/preload/program.h
tests_preload_libprogram_la_CPPFLAGS = $(SCENARIO_CPPFLAGS)

check_PROGRAMS += tests/preload/callbacks
tests_preload_callbacks_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_callbacks_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload/corners
tests_preload_corners_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_corners_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload/collectives
tests_preload_collectives_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_collectives_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload/communicators
tests_preload_communicators_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_communicators_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload/messages
tests_preload_messages_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_messages_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload/newer_calls
tests_preload_newer_calls_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_newer_calls_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload/process
tests_preload_process_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_process_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload/requests
tests_preload_requests_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_requests_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload/sites
tests_preload_sites_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_sites_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload/joining
tests_preload_joining_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_joining_LDADD = $(SCENARIO_LIBS)
tests_preload_joining_LDFLAGS = -no-install

check_PROGRAMS += tests/preload/spawning
tests_preload_spawning_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_spawning_LDADD = $(SCENARIO_LIBS)
tests_preload_spawning_LDFLAGS = -no-install

if HAVE_FORTRAN
check_PROGRAMS += tests/preload/mpif_h
tests_preload_mpif_h_SOURCES = tests/preload/calls.F90
tests_preload_mpif_h_CPPFLAGS = -DUSE_MPIF_H
tests_preload_mpif_h_FCFLAGS = $(MPI_FCFLAGS)
tests_preload_mpif_h_LDADD = $(MPI_FCLIBS)

check_PROGRAMS += tests/preload/use_mpi
tests_preload_use_mpi_SOURCES = tests/preload/calls.F90
tests_preload_use_mpi_CPPFLAGS = -DUSE_MPI
tests_preload_use_mpi_FCFLAGS = $(MPI_FCFLAGS)
tests_preload_use_mpi_LDADD = $(MPI_FCLIBS)
endif

if HAVE_MPI_F08
check_PROGRAMS += tests/preload/use_mpi_f08
tests_preload_use_mpi_f08_SOURCES = tests/preload/calls.F90
tests_preload_use_mpi_f08_CPPFLAGS = -DUSE_MPI_F08
tests_preload_use_mpi_f08_FCFLAGS = $(MPI_FCFLAGS)
tests_preload_use_mpi_f08_LDADD = $(MPI_FCLIBS)
endif
