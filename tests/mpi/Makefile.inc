# Each program is a table of scenarios (scenario.h), run by the test_*.py beside it.
EXTRA_DIST += $(srcdir)/tests/mpi/*.py

SCENARIO_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
SCENARIO_LIBS = tests/mpi/libscenario.la src/libpak.la $(MPI_LIBS) -lm

check_LTLIBRARIES += tests/mpi/libscenario.la
tests_mpi_libscenario_la_SOURCES = tests/mpi/pause.h tests/mpi/scenario.c tests/mpi/scenario.h
tests_mpi_libscenario_la_CPPFLAGS = $(SCENARIO_CPPFLAGS)

check_PROGRAMS += tests/mpi/clocks
tests_mpi_clocks_SOURCES = tests/mpi/clocks.c
tests_mpi_clocks_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_clocks_LDADD = $(SCENARIO_LIBS) -ldl
tests_mpi_clocks_LDFLAGS = -no-install

check_LTLIBRARIES += tests/mpi/skew.la
tests_mpi_skew_la_SOURCES = tests/mpi/skew.c
tests_mpi_skew_la_LIBADD = -ldl
tests_mpi_skew_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere

check_PROGRAMS += tests/mpi/components
tests_mpi_components_SOURCES = tests/mpi/components.c
tests_mpi_components_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_components_LDADD = $(SCENARIO_LIBS)
tests_mpi_components_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/control
tests_mpi_control_SOURCES = tests/mpi/control.c
tests_mpi_control_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_control_LDADD = $(SCENARIO_LIBS)
tests_mpi_control_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/events
tests_mpi_events_SOURCES = tests/mpi/events.c
tests_mpi_events_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_events_LDADD = $(SCENARIO_LIBS)
tests_mpi_events_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/failures
tests_mpi_failures_SOURCES = tests/mpi/failures.c
tests_mpi_failures_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_failures_LDADD = $(SCENARIO_LIBS)
tests_mpi_failures_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/host
tests_mpi_host_SOURCES = tests/mpi/host.c
tests_mpi_host_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_host_LDADD = $(SCENARIO_LIBS)
tests_mpi_host_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/lifecycle
tests_mpi_lifecycle_SOURCES = tests/mpi/lifecycle.c
tests_mpi_lifecycle_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_lifecycle_LDADD = $(SCENARIO_LIBS)
tests_mpi_lifecycle_LDFLAGS = -no-install

watch = tests/mpi/watch.h tests/mpi/watch_heap.c tests/mpi/watch_mpi.c

check_PROGRAMS += tests/mpi/scale
tests_mpi_scale_SOURCES = tests/mpi/scale.c $(watch)
tests_mpi_scale_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_scale_LDADD = $(SCENARIO_LIBS)
tests_mpi_scale_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/standard
tests_mpi_standard_SOURCES = tests/mpi/standard.c $(watch)
tests_mpi_standard_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_standard_LDADD = $(SCENARIO_LIBS)
tests_mpi_standard_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/names
tests_mpi_names_SOURCES = tests/mpi/names.c
tests_mpi_names_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_names_LDADD = $(SCENARIO_LIBS)
tests_mpi_names_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/threads
tests_mpi_threads_SOURCES = tests/mpi/threads.c
tests_mpi_threads_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_threads_LDADD = $(SCENARIO_LIBS)
tests_mpi_threads_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/timers
tests_mpi_timers_SOURCES = tests/mpi/timers.c
tests_mpi_timers_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_timers_LDADD = $(SCENARIO_LIBS)
tests_mpi_timers_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/limits
tests_mpi_limits_SOURCES = tests/mpi/limits.c
tests_mpi_limits_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_limits_LDADD = $(SCENARIO_LIBS)
tests_mpi_limits_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/live
tests_mpi_live_SOURCES = tests/mpi/live.c
tests_mpi_live_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_live_LDADD = $(SCENARIO_LIBS)
tests_mpi_live_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/signals
tests_mpi_signals_SOURCES = tests/mpi/signals.c tests/mpi/faults.c tests/mpi/faults.h
tests_mpi_signals_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_signals_LDADD = $(SCENARIO_LIBS)
tests_mpi_signals_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/overlap
tests_mpi_overlap_SOURCES = tests/mpi/overlap.c tests/mpi/faults.c tests/mpi/faults.h
tests_mpi_overlap_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_overlap_LDADD = $(SCENARIO_LIBS)
tests_mpi_overlap_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/scripted
tests_mpi_scripted_SOURCES = tests/mpi/scripted.c tests/mpi/faults.c tests/mpi/faults.h
tests_mpi_scripted_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_scripted_LDADD = $(SCENARIO_LIBS)
tests_mpi_scripted_LDFLAGS = -no-install

check_PROGRAMS += tests/mpi/model
tests_mpi_model_SOURCES = tests/mpi/model.c
tests_mpi_model_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_mpi_model_LDADD = $(SCENARIO_LIBS)
tests_mpi_model_LDFLAGS = -no-install

# The tests compile these themselves, in several ways.
EXTRA_DIST += tests/mpi/scopes.c tests/mpi/instrumented.c tests/mpi/faulty_disk.c tests/mpi/teams.c
