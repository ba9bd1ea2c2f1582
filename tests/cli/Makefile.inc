check_PROGRAMS += tests/cli/dump
tests_cli_dump_SOURCES = tests/cli/dump.c tools/pak/commands/options.c tools/pak/render/json.c
tests_cli_dump_CPPFLAGS = $(TOOL_CPPFLAGS)
tests_cli_dump_LDADD = $(WITH_MODEL)
check_PROGRAMS += tests/cli/filtered
tests_cli_filtered_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
tests_cli_filtered_LDFLAGS = -no-install
tests_cli_filtered_LDADD = src/libpak.la $(MPI_LIBS)
