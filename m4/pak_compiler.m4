dnl PAK_MISSING(WHAT, DEBIAN-PACKAGES)
AC_DEFUN([PAK_MISSING], [AC_MSG_ERROR([$1 was not found. On Debian: apt-get install $2])])

dnl PAK_C11: stop unless CC has C11 atomics, thread-local storage and POSIX threads.
AC_DEFUN([PAK_C11], [
  AC_MSG_CHECKING([whether $CC has C11 atomics and POSIX threads])
  pak_save_CFLAGS=$CFLAGS
  CFLAGS="-std=c11 -pthread $CFLAGS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <pthread.h>
#include <stdatomic.h>
static _Thread_local atomic_int count;
static pthread_key_t key;]],
      [[return atomic_fetch_add(&count, 1) + pthread_key_create(&key, 0);]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     PAK_MISSING([A C11 compiler], [gcc libc6-dev])])
  CFLAGS=$pak_save_CFLAGS
])

dnl PAK_ACCEPTED_FLAGS(VARIABLE, FLAGS): set it to those of the flags that CC knows.
AC_DEFUN([PAK_ACCEPTED_FLAGS], [
  $1=
  pak_save_CFLAGS=$CFLAGS
  for pak_flag in $2; do
    AC_MSG_CHECKING([whether $CC accepts $pak_flag])
    CFLAGS="$pak_save_CFLAGS -Werror $pak_flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern int unused;]])],
      [AC_MSG_RESULT([yes])
       $1="$$1 $pak_flag"],
      [AC_MSG_RESULT([no])])
  done
  CFLAGS=$pak_save_CFLAGS
  AC_SUBST([$1])
])

dnl PAK_WARNINGS: set WARN_CFLAGS.
AC_DEFUN([PAK_WARNINGS], [
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
  PAK_ACCEPTED_FLAGS([WARN_CFLAGS],
    [-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes])
  AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
])

dnl PAK_LINK_AS_NEEDED: after LT_INIT. A shared library then needs only those of MPI's and libtool's
dnl libraries that it calls. In LDFLAGS the flag would do nothing, as libtool puts it after them.
AC_DEFUN([PAK_LINK_AS_NEEDED], [
  AS_IF([test "$with_gnu_ld" = yes], [
    archive_cmds=`AS_ECHO(["$archive_cmds"]) | sed 's/ -shared / -shared $wl--as-needed /'`
    archive_cmds_FC=`AS_ECHO(["$archive_cmds_FC"]) | sed 's/ -shared / -shared $wl--as-needed /'`])
])

dnl PAK_SYSTEM_INCLUDES(VARIABLE): turn -I into -isystem, so that our warnings spare other
dnl projects' headers. /usr/include is left out, as naming it would reorder the search path.
AC_DEFUN([PAK_SYSTEM_INCLUDES], [
  pak_flags=
  for pak_flag in $$1; do
    AS_CASE([$pak_flag],
      [-I/usr/include], [],
      [-I?*], [pak_flags="$pak_flags -isystem ${pak_flag@%:@-I}"],
      [pak_flags="$pak_flags $pak_flag"])
  done
  $1=$pak_flags
])

dnl PAK_RUN_PATHS(VARIABLE): what its -L finds in the link is found at run time too. pkg-config
dnl gives no -L for the system's own directories.
AC_DEFUN([PAK_RUN_PATHS], [
  for pak_flag in $$1; do
    AS_CASE([$pak_flag], [-L/*],
      [AS_CASE([" $$1 "], [*"-rpath,${pak_flag@%:@-L} "*], [],
        [$1="$$1 -Wl,-rpath,${pak_flag@%:@-L}"])])
  done
])

dnl PAK_REQUIRE(PREFIX, MODULES, WHAT, DEBIAN-PACKAGE): set PREFIX_CFLAGS and PREFIX_LIBS, or stop.
AC_DEFUN([PAK_REQUIRE], [
  PKG_CHECK_MODULES([$1], [$2], [], [PAK_MISSING([$3], [$4 pkg-config])])
  PAK_SYSTEM_INCLUDES([$1_CFLAGS])
  PAK_RUN_PATHS([$1_LIBS])
])

dnl PAK_TRY_LINK(PREFIX, HEADER, FUNCTION, IF-YES, IF-NO): try PREFIX_CFLAGS and PREFIX_LIBS.
AC_DEFUN([PAK_TRY_LINK], [
  AC_MSG_CHECKING([for $3 in <$2>])
  pak_save_CPPFLAGS=$CPPFLAGS
  pak_save_LIBS=$LIBS
  CPPFLAGS="$CPPFLAGS $$1_CFLAGS"
  LIBS="$$1_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$2>]],
      [[void (*volatile address)(void) = (void (*)(void))$3; return address == 0;]])],
    [pak_linked=yes], [pak_linked=no])
  CPPFLAGS=$pak_save_CPPFLAGS
  LIBS=$pak_save_LIBS
  AC_MSG_RESULT([$pak_linked])
  AS_IF([test "$pak_linked" = yes], [$4], [$5])
])
