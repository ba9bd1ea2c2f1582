tools_pak_pak_SOURCES += \
	tools/pak/export/causality.c \
	tools/pak/export/causality.h \
	tools/pak/export/command.c \
	tools/pak/export/command.h \
	tools/pak/export/comms.c \
	tools/pak/export/comms.h \
	tools/pak/export/destination.c \
	tools/pak/export/destination.h \
	tools/pak/export/export.c \
	tools/pak/export/export.h \
	tools/pak/export/gaps.c \
	tools/pak/export/gaps.h \
	tools/pak/export/hatchet.c \
	tools/pak/export/hatchet.h \
	tools/pak/export/hatchet_tree.c \
	tools/pak/export/hatchet_tree.h \
	tools/pak/export/lanes.c \
	tools/pak/export/lanes.h \
	tools/pak/export/links.c \
	tools/pak/export/links.h \
	tools/pak/export/match.h \
	tools/pak/export/match_fields.c \
	tools/pak/export/match_mpi.c \
	tools/pak/export/numbering.c \
	tools/pak/export/numbering.h \
	tools/pak/export/otf2.h \
	tools/pak/export/perfetto.c \
	tools/pak/export/perfetto.h \
	tools/pak/export/ports.c \
	tools/pak/export/ports.h \
	tools/pak/export/sorter.c \
	tools/pak/export/sorter.h \
	tools/pak/export/sources.c \
	tools/pak/export/sources.h \
	tools/pak/export/timeline.c \
	tools/pak/export/timeline.h \
	tools/pak/export/whole.c \
	tools/pak/export/whole.h

if HAVE_OTF2
tools_pak_pak_CPPFLAGS += $(OTF2_CFLAGS)
tools_pak_pak_LDADD += $(OTF2_LIBS)
tools_pak_pak_SOURCES += \
	tools/pak/export/otf2.c \
	tools/pak/export/otf2_archive.c \
	tools/pak/export/otf2_archive.h \
	tools/pak/export/otf2_calls.c \
	tools/pak/export/otf2_calls.h \
	tools/pak/export/otf2_files.c \
	tools/pak/export/otf2_files.h \
	tools/pak/export/otf2_records.c \
	tools/pak/export/otf2_records.h
endif
