noinst_PROGRAMS += tools/demo/pak-demo

tools_demo_pak_demo_SOURCES = \
	tools/demo/coupler.c tools/demo/coupler.h \
	tools/demo/main.c \
	tools/demo/model.c tools/demo/model.h \
	tools/demo/options.c tools/demo/options.h \
	tools/demo/slab.c tools/demo/slab.h
tools_demo_pak_demo_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
tools_demo_pak_demo_LDADD = src/libpak.la $(MPI_LIBS) -lm
# A real executable rather than libtool's script, so that a debugger or a pid means the demo.
tools_demo_pak_demo_LDFLAGS = -no-install
