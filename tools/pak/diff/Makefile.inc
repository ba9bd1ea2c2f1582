tools_pak_pak_SOURCES += \
	tools/pak/diff/command.c \
	tools/pak/diff/command.h \
	tools/pak/diff/comparison.c \
	tools/pak/diff/comparison.h \
	tools/pak/diff/facts.c \
	tools/pak/diff/input.c \
	tools/pak/diff/input.h \
	tools/pak/diff/render_json.c \
	tools/pak/diff/render_text.c \
	tools/pak/diff/report_file.c \
	tools/pak/diff/report_file.h
