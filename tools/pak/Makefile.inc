# The tool links no MPI, and the library none of the readers.
TOOL_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/tools/pak -DPAK_WITHOUT_MPI $(CJSON_CFLAGS)

READER_FILES = \
	src/format/read_buffer.c \
	src/format/read_checksums.c \
	src/format/read_columns.h \
	src/format/read_comments.c \
	src/format/read_comments.h \
	src/format/read_csv.c \
	src/format/read_csv.h \
	src/format/read_file.c \
	src/format/read_file.h \
	src/format/read_memory.c \
	src/format/read_memory.h \
	src/format/read_mpi.c \
	src/format/read_mpi.h \
	src/format/read_quick.h \
	src/format/read_record.c \
	src/format/read_row.c \
	src/format/read_row.h \
	src/format/read_tail.c \
	src/format/read_text.c \
	src/format/read_text.h \
	src/format/read_value.c \
	src/format/read_value.h

FRAME_FILES = \
	tools/pak/cli/cli.h \
	tools/pak/cli/message.c \
	tools/pak/cli/options.c \
	tools/pak/cli/print.c \
	tools/pak/cli/print.h \
	tools/pak/run/anchors.c \
	tools/pak/run/anchors.h \
	tools/pak/run/census.c \
	tools/pak/run/census.h \
	tools/pak/run/events.c \
	tools/pak/run/events.h \
	tools/pak/run/find.c \
	tools/pak/run/listing.c \
	tools/pak/run/listing.h \
	tools/pak/run/metadata.c \
	tools/pak/run/metadata.h \
	tools/pak/run/polyline.c \
	tools/pak/run/polyline.h \
	tools/pak/run/processes.c \
	tools/pak/run/processes.h \
	tools/pak/run/profile.c \
	tools/pak/run/profile.h \
	tools/pak/run/run.c \
	tools/pak/run/run.h \
	tools/pak/run/snapshot.c \
	tools/pak/run/snapshot.h \
	tools/pak/run/timescale.c \
	tools/pak/run/timescale.h \
	tools/pak/symbols/addr2line.c \
	tools/pak/symbols/addr2line.h \
	tools/pak/symbols/binary.c \
	tools/pak/symbols/binary.h \
	tools/pak/symbols/symbols.c \
	tools/pak/symbols/symbols.h

noinst_LTLIBRARIES += tools/pak/libreader.la
tools_pak_libreader_la_CPPFLAGS = $(TOOL_CPPFLAGS)
tools_pak_libreader_la_SOURCES = $(READER_FILES) $(FRAME_FILES)
tools_pak_libreader_la_LIBADD = src/libcore.la $(CJSON_LIBS)

# Each command's fragment adds to the sources.
bin_PROGRAMS += tools/pak/pak
tools_pak_pak_CPPFLAGS = $(TOOL_CPPFLAGS)
tools_pak_pak_SOURCES = tools/pak/main.c
tools_pak_pak_LDADD = tools/pak/libreader.la

include tools/pak/export/Makefile.inc
include tools/pak/hang/Makefile.inc
include tools/pak/html/Makefile.inc
include tools/pak/launch/Makefile.inc
include tools/pak/steps/Makefile.inc
include tools/pak/diff/Makefile.inc
include tools/pak/summary/Makefile.inc
