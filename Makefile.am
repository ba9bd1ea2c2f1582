ACLOCAL_AMFLAGS = -I build-aux/m4 -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -include $(top_builddir)/config.h \
	-I$(top_srcdir)/include -I$(top_srcdir)/src
AM_CFLAGS = -std=c11 -pthread $(WARN_CFLAGS)

# The fragments below add to these.
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
BUILT_SOURCES =
CLEANFILES =
manual = $(srcdir)/doc/*.md $(srcdir)/doc/*.png
EXTRA_DIST = LICENSE README.md tools/quickstart $(manual) \
	.ci/run .clang-format .clang-tidy .flake8

include_HEADERS = include/pak.h include/yac_pak.h
pkgconfig_DATA = src/pak.pc

include src/Makefile.inc
include src/fortran/Makefile.inc
include doc/examples/Makefile.inc
include tools/demo/Makefile.inc
include tools/pak/Makefile.inc
include tests/Makefile.inc
include tests/unit/Makefile.inc
include tests/mpi/Makefile.inc
include tests/preload/Makefile.inc
include tests/fortran/Makefile.inc
include tests/cli/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/soak/Makefile.inc
include tests/hang/Makefile.inc
include tests/preload_hang/Makefile.inc
include tests/apps/Makefile.inc
include tests/bench/Makefile.inc
include tests/bench/fortran.inc

# The manual keeps its place relative to the README, so that the links hold.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/doc'
	$(INSTALL_DATA) $(srcdir)/README $(srcdir)/LICENSE '$(DESTDIR)$(docdir)'
	$(INSTALL_DATA) $(manual) '$(DESTDIR)$(docdir)/doc'

uninstall-local:
	for page in $(manual); do rm -f '$(DESTDIR)$(docdir)/doc/'"$${page##*/}"; done
	rm -f '$(DESTDIR)$(docdir)/README' '$(DESTDIR)$(docdir)/LICENSE'

# These tell tools/quickstart and .ci/run what configure chose.
print-mpiexec:
	@echo $(MPIEXEC)

print-lint-flags:
	@echo $(DEFS) -I. -I$(top_srcdir)/tools/pak $(AM_CPPFLAGS) $(AM_CFLAGS) $(MPI_CFLAGS) $(CJSON_CFLAGS) \
		$(CHECK_CFLAGS) $(OTF2_CFLAGS) $(GPTL_CFLAGS) $(CALIPER_CFLAGS)
