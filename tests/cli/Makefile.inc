check_PROGRAMS += tests/cli/dump
tests_cli_dump_CPPFLAGS = $(TOOL_CPPFLAGS)
tests_cli_dump_LDADD = tools/pak/libreader.la
