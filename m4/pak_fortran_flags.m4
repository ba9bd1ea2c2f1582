dnl PAK_FORTRAN_FLAGS: set WARN_FCFLAGS and OPENMP_FCFLAGS, after PAK_WARNINGS and PAK_FORTRAN.
AC_DEFUN([PAK_FORTRAN_FLAGS], [
  WARN_FCFLAGS=
  OPENMP_FCFLAGS=
  AS_IF([test "$have_fortran" = yes], [
    _PAK_FORTRAN_FLAG([-std=f2018 -Wall -Wextra -Wimplicit-interface], [WARN_FCFLAGS], [])
    AS_IF([test "$enable_werror" = yes && test -n "$WARN_FCFLAGS"],
      [WARN_FCFLAGS="$WARN_FCFLAGS -Werror"])
    for pak_flag in -fopenmp -qopenmp -mp; do
      AS_IF([test -z "$OPENMP_FCFLAGS"],
        [_PAK_FORTRAN_FLAG([$pak_flag], [OPENMP_FCFLAGS], [      call omp_set_num_threads(1)])])
    done])
  AC_SUBST([WARN_FCFLAGS])
  AC_SUBST([OPENMP_FCFLAGS])
])

dnl _PAK_FORTRAN_FLAG(FLAGS, VARIABLE, STATEMENT): set VARIABLE to FLAGS if that links with them.
AC_DEFUN([_PAK_FORTRAN_FLAG], [
  AC_MSG_CHECKING([whether $FC accepts $1])
  AC_LANG_PUSH([Fortran])
  pak_save_FCFLAGS=$FCFLAGS
  FCFLAGS="$FCFLAGS $1"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([], [$3])], [$2="$1"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
  FCFLAGS=$pak_save_FCFLAGS
  AC_LANG_POP([Fortran])
])
