tools_pak_pak_CPPFLAGS += -DPAK_BINDIR='"$(bindir)"' -DPAK_LIBDIR='"$(libdir)"'
tools_pak_pak_SOURCES += \
	tools/pak/launch/command.c \
	tools/pak/launch/command.h \
	tools/pak/launch/environment.c \
	tools/pak/launch/environment.h \
	tools/pak/launch/execute.c \
	tools/pak/launch/execute.h \
	tools/pak/launch/library.c \
	tools/pak/launch/library.h
