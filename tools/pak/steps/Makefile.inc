tools_pak_pak_SOURCES += \
	tools/pak/steps/command.c \
	tools/pak/steps/command.h \
	tools/pak/steps/print_csv.c \
	tools/pak/steps/print_json.c \
	tools/pak/steps/step_reader.c \
	tools/pak/steps/step_reader.h \
	tools/pak/steps/step_rows.c \
	tools/pak/steps/step_rows.h \
	tools/pak/steps/table.c \
	tools/pak/steps/table.h
