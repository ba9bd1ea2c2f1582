# Plain MPI programs that hang, or only seem to, for `pak run` and `pak hang` together.
EXTRA_DIST += $(srcdir)/tests/preload_hang/*.py

hang_steps = tests/preload_hang/steps.c tests/preload_hang/steps.h

check_PROGRAMS += tests/preload_hang/deadlocks
tests_preload_hang_deadlocks_SOURCES = tests/preload_hang/deadlocks.c $(hang_steps)
tests_preload_hang_deadlocks_CPPFLAGS = $(SCENARIO_CPPFLAGS)
# The tests read its call sites.
tests_preload_hang_deadlocks_CFLAGS = $(AM_CFLAGS) -g -fno-optimize-sibling-calls
tests_preload_hang_deadlocks_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload_hang/stragglers
tests_preload_hang_stragglers_SOURCES = tests/preload_hang/stragglers.c $(hang_steps)
tests_preload_hang_stragglers_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_hang_stragglers_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload_hang/correct
tests_preload_hang_correct_SOURCES = tests/preload_hang/correct.c $(hang_steps)
tests_preload_hang_correct_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_hang_correct_LDADD = $(PLAIN_MPI_LIBS)

check_PROGRAMS += tests/preload_hang/rare_calls
tests_preload_hang_rare_calls_SOURCES = tests/preload_hang/rare_calls.c $(hang_steps)
tests_preload_hang_rare_calls_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_preload_hang_rare_calls_CFLAGS = $(AM_CFLAGS) -g -fno-optimize-sibling-calls
tests_preload_hang_rare_calls_LDADD = $(PLAIN_MPI_LIBS)

if HAVE_FORTRAN
check_PROGRAMS += tests/preload_hang/exchange
tests_preload_hang_exchange_SOURCES = tests/preload_hang/exchange.f90
tests_preload_hang_exchange_FCFLAGS = $(MPI_FCFLAGS) -g
tests_preload_hang_exchange_LDADD = $(MPI_FCLIBS)
endif
