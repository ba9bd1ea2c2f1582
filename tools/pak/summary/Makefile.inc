tools_pak_pak_LDADD += -lm
tools_pak_pak_SOURCES += \
	tools/pak/summary/command.c \
	tools/pak/summary/command.h \
	tools/pak/summary/exchanges.c \
	tools/pak/summary/exchanges.h \
	tools/pak/summary/filter_file.c \
	tools/pak/summary/filter_file.h \
	tools/pak/summary/findings.c \
	tools/pak/summary/index.c \
	tools/pak/summary/index.h \
	tools/pak/summary/ledger.c \
	tools/pak/summary/ledger.h \
	tools/pak/summary/mpi.c \
	tools/pak/summary/partners.c \
	tools/pak/summary/parts.h \
	tools/pak/summary/regions.c \
	tools/pak/summary/regions.h \
	tools/pak/summary/render_json.c \
	tools/pak/summary/render_text.c \
	tools/pak/summary/scan.c \
	tools/pak/summary/scan.h \
	tools/pak/summary/split.c \
	tools/pak/summary/summary.c \
	tools/pak/summary/summary.h \
	tools/pak/summary/table.c \
	tools/pak/summary/table.h
