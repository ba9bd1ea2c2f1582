# The history of each rank: a model with planted waits, and generated files.
EXTRA_DIST += $(srcdir)/tests/history/*.py

check_PROGRAMS += tests/history/model
tests_history_model_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_history_model_LDADD = $(SCENARIO_LIBS)
tests_history_model_LDFLAGS = -no-install
