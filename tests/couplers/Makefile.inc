# Models for real couplers, and a stand-in for YAC. builds.py links each in several ways.
EXTRA_DIST += $(srcdir)/tests/couplers/*.py tests/couplers/yac_model.c \
	$(srcdir)/tests/couplers/*.f90 $(srcdir)/tests/couplers/stand_in/*.[ch]

check_PROGRAMS += tests/couplers/plain_model
tests_couplers_plain_model_CPPFLAGS = $(SCENARIO_CPPFLAGS)
tests_couplers_plain_model_LDADD = $(MPI_LIBS)
