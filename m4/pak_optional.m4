dnl PAK_LIBUNWIND: set have_libunwind, LIBUNWIND_CFLAGS and HAVE_LIBUNWIND. The library is not linked,
dnl but loaded at run time, by the name in LIBUNWIND_FILE.
AC_DEFUN([PAK_LIBUNWIND], [
  AC_REQUIRE([AC_CANONICAL_HOST])
  AC_ARG_WITH([libunwind],
    [AS_HELP_STRING([--with-libunwind@<:@=PREFIX@:>@],
      [take native stacks with libunwind @<:@default: if installed@:>@])])
  have_libunwind=no
  pak_libdir=
  AS_IF([test "$with_libunwind" != no], [
    AS_CASE([$with_libunwind], [''|yes], [LIBUNWIND_LIBS=], [
      pak_libdir=$with_libunwind/lib/
      AS_IF([test -f "$with_libunwind/lib64/libunwind.so"], [pak_libdir=$with_libunwind/lib64/])
      LIBUNWIND_CFLAGS="-isystem $with_libunwind/include"
      LIBUNWIND_LIBS=-L$pak_libdir])
    LIBUNWIND_LIBS="$LIBUNWIND_LIBS -lunwind-$host_cpu -lunwind"
    AS_CASE([$host_cpu], [x86_64|aarch64],
      [PAK_TRY_LINK([LIBUNWIND], [libunwind.h], [unw_create_addr_space], [have_libunwind=yes])])
    AS_IF([test "$have_libunwind" = no && test -n "$with_libunwind"],
      [PAK_MISSING([libunwind], [libunwind-dev])])])
  AC_DEFINE_UNQUOTED([LIBUNWIND_FILE], ["${pak_libdir}libunwind-$host_cpu.so.8"],
    [The part of libunwind that unwinds through callbacks.])
  AC_SUBST([LIBUNWIND_CFLAGS])
  _PAK_CONCLUDE([libunwind], [LIBUNWIND])
])

dnl PAK_OTF2: set have_otf2, OTF2_CFLAGS, OTF2_LIBS and HAVE_OTF2.
AC_DEFUN([PAK_OTF2], [
  AC_ARG_WITH([otf2],
    [AS_HELP_STRING([--with-otf2@<:@=PREFIX@:>@], [use OTF2 @<:@default: if installed@:>@])])
  have_otf2=no
  AS_IF([test "$with_otf2" != no], [
    _PAK_PREFIX_FLAGS([otf2], [OTF2])
    PKG_CHECK_MODULES([OTF2], [otf2], [], [OTF2_LIBS=-lotf2])
    PAK_SYSTEM_INCLUDES([OTF2_CFLAGS])
    PAK_RUN_PATHS([OTF2_LIBS])
    PAK_TRY_LINK([OTF2], [otf2/otf2.h], [OTF2_GlobalDefWriter_WriteInterComm], [have_otf2=yes],
      [AS_IF([test -n "$with_otf2"], [PAK_MISSING([OTF2], [libotf2-trace-dev])])])])
  _PAK_CONCLUDE([otf2], [OTF2])
])

dnl PAK_NVTX: set have_nvtx, NVTX_CFLAGS and HAVE_NVTX. Version 3 is all in its headers.
AC_DEFUN([PAK_NVTX], [
  AC_ARG_WITH([nvtx],
    [AS_HELP_STRING([--with-nvtx@<:@=PREFIX@:>@],
      [forward regions to NVTX @<:@default: if under $CUDA_HOME, beside nvcc or installed@:>@])])
  have_nvtx=no
  AS_IF([test "$with_nvtx" != no], [
    pak_nvcc=`command -v nvcc` && pak_nvcc=`readlink -f "$pak_nvcc"`
    AS_CASE([$with_nvtx], [''|yes],
      [pak_prefixes="$CUDA_HOME ${pak_nvcc%/bin/nvcc}"], [pak_prefixes=$with_nvtx])
    NVTX_CFLAGS=
    for pak_prefix in $pak_prefixes; do
      for pak_directory in "$pak_prefix/include" "$pak_prefix"/targets/*/include; do
        AS_IF([test -f "$pak_directory/nvtx3/nvToolsExt.h"],
          [: "${NVTX_CFLAGS:=-idirafter $pak_directory}"])
      done
    done
    PAK_TRY_LINK([NVTX], [nvtx3/nvToolsExt.h], [nvtxRangePushA], [have_nvtx=yes],
      [AS_IF([test -n "$with_nvtx"],
        [AC_MSG_ERROR([nvtx3/nvToolsExt.h was not found: give --with-nvtx=PREFIX or CUDA_HOME])])])])
  AC_SUBST([NVTX_CFLAGS])
  _PAK_CONCLUDE([nvtx], [NVTX])
])

dnl PAK_PEER(name, NAME, HEADER, FUNCTION): a library that only the benchmark compares with.
dnl Sets have_name, NAME_CFLAGS, NAME_LIBS and HAVE_NAME.
AC_DEFUN([PAK_PEER], [
  AC_ARG_WITH([$1],
    [AS_HELP_STRING([--with-$1@<:@=PREFIX@:>@],
      [compare with $1 in the benchmark @<:@default: if installed@:>@])])
  AC_ARG_VAR([$2_CFLAGS], [C compiler flags for $1])
  AC_ARG_VAR([$2_LIBS], [linker flags for $1])
  have_$1=no
  AS_IF([test "$with_$1" != no], [
    _PAK_PREFIX_FLAGS([$1], [$2])
    : "${$2_LIBS:=-l$1}"
    PAK_TRY_LINK([$2], [$3], [$4], [have_$1=yes],
      [AS_IF([test -n "$with_$1"],
        [AC_MSG_ERROR([$1 was not found: give --with-$1=PREFIX, or $2_CFLAGS and $2_LIBS])])])])
  _PAK_CONCLUDE([$1], [$2])
])

dnl _PAK_PREFIX_FLAGS(name, NAME): the flags for --with-name=PREFIX, unless the user gave some.
AC_DEFUN([_PAK_PREFIX_FLAGS], [
  AS_CASE([$with_$1], [''|yes], [], [
    pak_libdir=$with_$1/lib
    AS_IF([ls "$with_$1"/lib64/lib$1.* >/dev/null 2>&1], [pak_libdir=$with_$1/lib64])
    : "${$2_CFLAGS:=-I$with_$1/include}"
    : "${$2_LIBS:=-L$pak_libdir -Wl,-rpath,$pak_libdir -l$1}"
    PAK_SYSTEM_INCLUDES([$2_CFLAGS])])
])

dnl _PAK_CONCLUDE(name, NAME)
AC_DEFUN([_PAK_CONCLUDE], [
  AS_IF([test "$have_$1" = yes],
    [AC_DEFINE([HAVE_$2], [1], [Define if $1 is available.])],
    [$2_CFLAGS= $2_LIBS=])
  AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])
])

dnl PAK_PYTHON: set PYTHON to the first interpreter that can run the tests, or to nothing.
dnl The first on PATH is often a private one, which lacks the system's packages.
AC_DEFUN([PAK_PYTHON], [
  AC_ARG_VAR([PYTHON], [Python 3 with pytest, pytest-xdist and pandas, for the tests])
  AC_MSG_CHECKING([for a Python with pytest, pytest-xdist and pandas])
  AS_IF([test -z "$PYTHON"], [
    for pak_python in python3 /usr/bin/python3 python; do
      AS_IF([$pak_python -c 'import pytest, xdist, pandas' >&AS_MESSAGE_LOG_FD 2>&1],
        [PYTHON=`command -v $pak_python`
         break])
    done])
  AC_MSG_RESULT([${PYTHON:-no}])
])
