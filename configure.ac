AC_PREREQ([2.69])
AC_INIT([pak], [0.1.0])
AC_CONFIG_SRCDIR([include/pak.h])
AC_CONFIG_AUX_DIR([build-aux])
dnl The first directory receives libtool's copies, so m4/ holds only our own macros.
AC_CONFIG_MACRO_DIRS([build-aux/m4 m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

dnl libtool's current:revision:age. It follows the ABI, not the release number.
AC_SUBST([PAK_LT_VERSION], [1:0:1])

AC_PROG_CC
AM_PROG_AR
PAK_C11
PAK_WARNINGS
PAK_ACCEPTED_FLAGS([NO_PLT_CFLAGS], [-fno-plt])

m4_ifndef([PKG_PROG_PKG_CONFIG],
  [m4_fatal([pkg.m4 is missing; on Debian, install pkg-config])])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

# The library
PAK_MPI
PAK_REQUIRE([CJSON], [libcjson >= 1.7.13], [cJSON 1.7.13 or later], [libcjson-dev])
dnl Before glibc 2.34 these are libraries of their own.
AC_SEARCH_LIBS([timer_create], [rt])
AC_SEARCH_LIBS([dladdr], [dl])
PAK_COUPLER([oasis], [OASIS], [lib/libpsmile.MPI1.a],
  [test with the OASIS3-MCT built in PREFIX @<:@default: Debian's@:>@])
PAK_COUPLER([yac], [YAC], [include/yac.h],
  [test with the YAC in PREFIX @<:@default: only with a stand-in@:>@])

# The tool
PAK_REQUIRE([LIBDW], [libdw >= 0.171 libelf], [libdw 0.171 or later, of elfutils,], [libdw-dev])
PAK_REQUIRE([ZLIB], [zlib], [zlib], [zlib1g-dev])
AC_CHECK_LIB([stdc++], [__cxa_demangle], [:],
  [PAK_MISSING([libstdc++, which demangles C++ names,], [g++])])

# Optional parts
PAK_FORTRAN
PAK_FORTRAN_FLAGS
PAK_LIBUNWIND
PAK_OTF2
PAK_NVTX
PAK_PEER([gptl], [GPTL], [gptl.h], [GPTLinitialize])
PAK_PEER([caliper], [CALIPER], [caliper/cali.h], [cali_init])

# After every compiler has been chosen
LT_INIT
PAK_LINK_AS_NEEDED
AM_CONDITIONAL([HAVE_SHARED], [test "$enable_shared" = yes])

# The tests
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
PAK_PYTHON

AC_CONFIG_FILES([Makefile cmake/pakConfig.cmake cmake/pakConfigVersion.cmake
  src/pak.pc src/bindings/fortran/pak_fortran.pc src/bindings/functions/pak_functions.pc
  src/intercept/oasis/pak_oasis.pc src/intercept/yac/pak_yac.pc])
AC_OUTPUT

AS_IF([test "$have_check" = no], [have_check="no (Debian: check)"])
AS_IF([test "$have_libunwind" = no], [have_libunwind="innermost frames only (Debian: libunwind-dev)"])
AS_IF([test "$have_otf2" = no], [have_otf2="no (Debian: libotf2-trace-dev)"])
AS_IF([test "$have_nvtx" = no], [have_nvtx="no (--with-nvtx=PREFIX)"])
AS_IF([test "$have_fortran" = yes], [have_fortran="$FC $FCFLAGS"],
  [test "$enable_fortran" != no], [have_fortran="no (Debian: gfortran)"])
AC_MSG_NOTICE([pak $PACKAGE_VERSION
  prefix           $prefix
  compiler         $CC $CFLAGS
  MPI wrapper      $MPICC
  MPI launcher     ${MPIEXEC:-no (Debian: openmpi-bin)}
  Fortran          $have_fortran
  native stacks    $have_libunwind
  OTF2             $have_otf2
  NVTX             $have_nvtx
  unit tests       $have_check
  MPI tests        ${PYTHON:-no (Debian: python3-pytest-xdist python3-pandas)}
  benchmark peers  GPTL: $have_gptl, Caliper: $have_caliper])
