# One Check program per topic, linked with the layers that need no MPI.
EXTRA_DIST += tests/unit/unit.h

if HAVE_CHECK
UNIT_CPPFLAGS = $(AM_CPPFLAGS) -DPAK_WITHOUT_MPI $(CJSON_CFLAGS) $(CHECK_CFLAGS)
UNIT_LIBS = src/libcore.la $(CHECK_LIBS)
UNIT_TESTS = tests/unit/calendar \
	tests/unit/cause \
	tests/unit/clock \
	tests/unit/filter \
	tests/unit/function_name \
	tests/unit/labels \
	tests/unit/profile \
	tests/unit/read_back \
	tests/unit/ring \
	tests/unit/terminal \
	tests/unit/text \
	tests/unit/time_limits \
	tests/unit/timer_tree \
	tests/unit/yac_dates
check_PROGRAMS += $(UNIT_TESTS)
TESTS += $(UNIT_TESTS)

tests_unit_calendar_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_calendar_LDADD = $(UNIT_LIBS)
tests_unit_yac_dates_SOURCES = tests/unit/yac_dates.c src/intercept/yac/dates.c
tests_unit_yac_dates_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_yac_dates_LDADD = $(UNIT_LIBS)
tests_unit_cause_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_cause_LDADD = $(UNIT_LIBS)
tests_unit_filter_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_filter_LDADD = $(UNIT_LIBS)
tests_unit_function_name_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_function_name_LDADD = $(UNIT_LIBS)
tests_unit_labels_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_labels_LDADD = $(UNIT_LIBS)
tests_unit_clock_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_clock_LDADD = $(UNIT_LIBS)
tests_unit_profile_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_profile_LDADD = $(UNIT_LIBS)
tests_unit_ring_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_ring_LDADD = $(UNIT_LIBS)
tests_unit_text_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_text_LDADD = $(UNIT_LIBS)
tests_unit_time_limits_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_time_limits_LDADD = $(UNIT_LIBS)
tests_unit_timer_tree_CPPFLAGS = $(UNIT_CPPFLAGS)
tests_unit_timer_tree_LDADD = $(UNIT_LIBS)
tests_unit_read_back_CPPFLAGS = $(TOOL_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_read_back_LDADD = $(WITH_MODEL) $(CHECK_LIBS)
tests_unit_terminal_CPPFLAGS = $(TOOL_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_terminal_LDADD = $(WITH_MODEL) $(CHECK_LIBS)
endif
