# What later releases must keep: see the README here.
EXTRA_DIST += $(srcdir)/tests/compat/*.py $(srcdir)/tests/compat/*.txt tests/compat/README \
	tests/compat/record.sh tests/compat/format-1 tests/compat/format-1-extended

check_PROGRAMS += tests/compat/interface
tests_compat_interface_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
tests_compat_interface_LDADD = src/libpak.la $(MPI_LIBS)
tests_compat_interface_LDFLAGS = -no-install

check_PROGRAMS += tests/compat/interface_yac
tests_compat_interface_yac_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
tests_compat_interface_yac_LDADD = src/libpak.la $(MPI_LIBS)
tests_compat_interface_yac_LDFLAGS = -no-install

if HAVE_FORTRAN
check_PROGRAMS += tests/compat/interface_fortran
tests_compat_interface_fortran_SOURCES = tests/compat/interface.f90
tests_compat_interface_fortran_FCFLAGS = $(WARN_FCFLAGS) $(MPI_FCFLAGS)
tests_compat_interface_fortran_LDADD = src/fortran/libpak_fortran.la src/libpak.la $(MPI_FCLIBS)
tests_compat_interface_fortran_LDFLAGS = -no-install
$(am_tests_compat_interface_fortran_OBJECTS): pak_mod.mod
endif
