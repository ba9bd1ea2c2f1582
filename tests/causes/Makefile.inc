# The causes of a slow run: a model in which they are planted, and generated files.
EXTRA_DIST += $(srcdir)/tests/causes/*.py

check_PROGRAMS += tests/causes/model
tests_causes_model_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_causes_model_LDADD = $(SCENARIO_LIBS)
tests_causes_model_LDFLAGS = -no-install
