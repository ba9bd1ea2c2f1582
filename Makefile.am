ACLOCAL_AMFLAGS = -I build-aux/m4 -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -include $(top_builddir)/config.h \
	-I$(top_srcdir)/include -I$(top_srcdir)/src
AM_CFLAGS = -std=c11 -pthread $(WARN_CFLAGS)
# Automake's own flags have a `u`, which draws a warning from GNU ar.
ARFLAGS = cr

# For a library that needs libpak: it finds the one beside it, wherever they are moved.
BESIDE_LIBPAK = -Wl,-rpath,'$$ORIGIN'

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
INSTALL_HOOKS =
EXTRA_DIST = LICENSE README.md tools/quickstart .ci/run .clang-format .clang-tidy .flake8

include_HEADERS = include/pak.h include/yac_pak.h
pkgconfig_DATA = src/pak.pc

include src/Makefile.inc
include src/bindings/fortran/Makefile.inc
include src/bindings/python/Makefile.inc
include cmake/Makefile.inc
include doc/Makefile.inc
include tools/generate/Makefile.inc
include tools/demo/Makefile.inc
include tools/pak/Makefile.inc
include tests/Makefile.inc
include tests/suite/Makefile.inc
include tests/layers/Makefile.inc
include tests/unit/Makefile.inc
include tests/mpi/Makefile.inc
include tests/preload/Makefile.inc
include tests/fortran/Makefile.inc
include tests/cli/Makefile.inc
include tests/compat/Makefile.inc
include tests/package/Makefile.inc
include tests/aarch64/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/random_mpi/Makefile.inc
include tests/soak/Makefile.inc
include tests/hang/Makefile.inc
include tests/history/Makefile.inc
include tests/causes/Makefile.inc
include tests/report/Makefile.inc
include tests/preload_hang/Makefile.inc
include tests/flight/Makefile.inc
include tests/couplers/Makefile.inc
include tests/stacks/Makefile.inc
include tests/apps/Makefile.inc
include tests/bench/Makefile.inc
include tests/bench/fortran.inc

# libtool's .la files would pin the prefix, and make other libtool builds link all that we do.
# Without them libtool uninstalls nothing, so the second hook does.
install-exec-hook: $(INSTALL_HOOKS)
	for library in $(lib_LTLIBRARIES); do rm -f '$(DESTDIR)$(libdir)/'"$${library##*/}"; done

uninstall-hook:
	for library in $(lib_LTLIBRARIES); do \
		stem='$(DESTDIR)$(libdir)/'$$(basename $$library .la); \
		rm -f "$$stem".a "$$stem".so "$$stem".so.*; \
	done
	rm -f '$(DESTDIR)$(pkglibdir)/libpak_mpi.so'
	rm -rf '$(DESTDIR)$(paktracedir)/__pycache__'
	for own in '$(DESTDIR)$(docdir)' '$(DESTDIR)$(pkglibdir)' '$(DESTDIR)$(cmakedir)' \
		'$(DESTDIR)$(paktracedir)'; do \
		case $$own in */$(PACKAGE) | */paktrace) test ! -d "$$own" || find "$$own" -type d -empty -delete ;; esac; \
	done

# These tell tools/quickstart and .ci/run what configure chose.
print-mpiexec:
	@echo $(MPIEXEC)

print-lint-flags:
	@echo $(DEFS) -I. -I$(top_srcdir)/tools/pak $(AM_CPPFLAGS) $(AM_CFLAGS) $(MPI_CFLAGS) $(CJSON_CFLAGS) \
		$(LIBDW_CFLAGS) $(ZLIB_CFLAGS) $(LIBUNWIND_CFLAGS) $(CHECK_CFLAGS) \
		$(NVTX_CFLAGS) $(OTF2_CFLAGS) $(GPTL_CFLAGS) $(CALIPER_CFLAGS)
