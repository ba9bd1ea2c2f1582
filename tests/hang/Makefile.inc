# One scripted program plays every coupled model that the test_*.py here hang, crash or kill.
EXTRA_DIST += $(srcdir)/tests/hang/*.py

check_PROGRAMS += tests/hang/actor
tests_hang_actor_SOURCES = tests/hang/actor.c
tests_hang_actor_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_hang_actor_LDADD = $(SCENARIO_LIBS)
tests_hang_actor_LDFLAGS = -no-install
