# Times code that was compiled with -finstrument-functions. It uses only libpak's public calls.
lib_LTLIBRARIES += src/libpak_functions.la
pkgconfig_DATA += src/bindings/functions/pak_functions.pc
src_libpak_functions_la_CPPFLAGS = $(AM_CPPFLAGS) -DPAK_WITHOUT_MPI
src_libpak_functions_la_CFLAGS = $(LIBRARY_CFLAGS)
src_libpak_functions_la_LIBADD = src/libpak.la
src_libpak_functions_la_LDFLAGS = -version-info $(PAK_LT_VERSION) -no-undefined -Wl,-z,nodelete \
	$(BESIDE_LIBPAK)
src_libpak_functions_la_SOURCES = \
	src/bindings/functions/functions.c \
	src/bindings/functions/functions.h \
	src/bindings/functions/hooks.c \
	src/bindings/functions/symbols.c \
	src/bindings/functions/symbols.h \
	src/format/function_name.c
