fortran_includes = src/bindings/fortran/c_interfaces.inc src/bindings/fortran/constants.inc
EXTRA_DIST += $(fortran_includes)

if HAVE_FORTRAN
noinst_LTLIBRARIES += src/bindings/fortran/libglue.la
src_bindings_fortran_libglue_la_CFLAGS = $(LIBRARY_CFLAGS) $(MPI_CFLAGS)
src_bindings_fortran_libglue_la_SOURCES = src/bindings/fortran/glue.c src/bindings/fortran/glue.h src/bindings/fortran/report.c \
	src/base/log.c

# The compatibility tests, which never change, link the library at this place in the build tree.
lib_LTLIBRARIES += src/fortran/libpak_fortran.la
src_fortran_libpak_fortran_la_SOURCES = src/bindings/fortran/pak_mod.F90
src_fortran_libpak_fortran_la_CPPFLAGS =
src_fortran_libpak_fortran_la_FCFLAGS = $(WARN_FCFLAGS) $(MPI_FCFLAGS)
src_fortran_libpak_fortran_la_LIBADD = src/bindings/fortran/libglue.la src/libpak.la $(MPI_LIBS)
src_fortran_libpak_fortran_la_LDFLAGS = -version-info $(PAK_LT_VERSION) -no-undefined $(BESIDE_LIBPAK)
if HAVE_MPI_F08
src_fortran_libpak_fortran_la_CPPFLAGS += -DHAVE_MPI_F08
endif
$(am_src_fortran_libpak_fortran_la_OBJECTS): $(fortran_includes)

# Not among the headers: gfortran does not search /usr/include, and pkg-config would omit it.
fmoddir = $(pkglibdir)/fortran
fmod_DATA = pak_mod.mod
pkgconfig_DATA += src/bindings/fortran/pak_fortran.pc
CLEANFILES += pak_mod.mod

# Compilers write a module into the current directory, and leave an unchanged one as it is.
pak_mod.mod: src/fortran/libpak_fortran.la
	@test -f $@ || { rm -f $(am_src_fortran_libpak_fortran_la_OBJECTS) && \
		$(MAKE) $(AM_MAKEFLAGS) src/fortran/libpak_fortran.la; }
	@touch $@
endif
