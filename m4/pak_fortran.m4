dnl PAK_FORTRAN: set have_fortran, FC, MPIFC, MPI_FCFLAGS, MPI_FCLIBS, and the conditionals
dnl HAVE_FORTRAN and HAVE_MPI_F08. Call it after PAK_MPI. Like CC, FC stays the plain compiler.
AC_DEFUN([PAK_FORTRAN], [
  AC_ARG_ENABLE([fortran],
    [AS_HELP_STRING([--disable-fortran], [compile no Fortran @<:@default: if MPI has it@:>@])])
  AC_ARG_VAR([MPIFC], [MPI Fortran compiler wrapper, which is asked for its compiler and flags])
  AC_ARG_VAR([MPI_FCFLAGS], [Fortran compiler flags for MPI, overriding MPIFC's])
  AC_ARG_VAR([MPI_FCLIBS], [Fortran linker flags for MPI, overriding MPIFC's])
  dnl Required, so that they are expanded in this order and outside any shell condition.
  AC_REQUIRE([_PAK_FORTRAN_CHOOSE])
  AC_REQUIRE([AC_PROG_FC])

  have_fortran=no
  have_mpi_f08=no
  AS_IF([test -n "$FC" && test "$FC" != no], [
    _PAK_FORTRAN_TRY([mpi], [have_fortran])
    AS_IF([test "$have_fortran" = yes], [_PAK_FORTRAN_TRY([mpi_f08], [have_mpi_f08])])])
  AS_IF([test "$have_fortran" = no], [
    AS_IF([test "$enable_fortran" = yes],
      [PAK_MISSING([MPI for Fortran (tried MPIFC=$MPIFC, FC=$FC; see config.log)], [gfortran])])
    FC=no MPIFC= MPI_FCFLAGS= MPI_FCLIBS=])
  AM_CONDITIONAL([HAVE_FORTRAN], [test "$have_fortran" = yes])
  AM_CONDITIONAL([HAVE_MPI_F08], [test "$have_mpi_f08" = yes])
])

dnl MPI's modules can be read only by the compiler that made them, so the wrapper chooses FC.
dnl FC=no is libtool's word for "none".
AC_DEFUN([_PAK_FORTRAN_CHOOSE], [
  AS_IF([test "$enable_fortran" = no], [FC=no], [
    AS_CASE([$MPICC],
      [*mpicc*], [_PAK_FORTRAN_SIBLING([s|mpicc\([[^/ ]]*\)$|NAME\1|p], [mpifort mpif90])],
      [*mpiicx|*mpiicc], [_PAK_FORTRAN_SIBLING([s|mpiic.$|NAME|p], [mpiifx mpiifort])],
      [cc|*/cc], [_PAK_FORTRAN_SIBLING([s|cc$|NAME|p], [ftn])])
    AS_IF([test -n "$MPIFC"], [_PAK_FORTRAN_ASK_WRAPPER])])
])

dnl _PAK_FORTRAN_SIBLING(SED-SCRIPT, NAMES): only the wrapper of MPICC's own MPI will do.
AC_DEFUN([_PAK_FORTRAN_SIBLING], [
  for pak_name in $2; do
    pak_sibling=`AS_ECHO(["$MPICC"]) | sed -n '$1' | sed "s|NAME\([[^/]]*\)\$|$pak_name\1|"`
    AS_IF([test -z "$MPIFC" && command -v "$pak_sibling" >/dev/null 2>&1], [MPIFC=$pak_sibling])
  done
])

dnl A wrapper that does not answer -show, such as Cray's, is used as the compiler.
AC_DEFUN([_PAK_FORTRAN_ASK_WRAPPER], [
  AC_MSG_CHECKING([what $MPIFC adds])
  pak_command=`$MPIFC -show 2>&AS_MESSAGE_LOG_FD` || pak_command=
  pak_compiler= pak_flags= pak_libs= pak_previous=
  for pak_word in `AS_ECHO(["$pak_command"]) | tr -d "\"'"`; do
    AS_CASE([$pak_previous],
      [''], [pak_compiler=$pak_word],
      [-Xlinker], [pak_libs="$pak_libs -Wl,$pak_word"],
      [-I], [pak_flags="$pak_flags -I$pak_word"],
      [AS_CASE([$pak_word],
        [-I?*|-fallow-*], [pak_flags="$pak_flags $pak_word"],
        [-L?*|-l?*|-Wl,*|-pthread|*.a|*.so], [pak_libs="$pak_libs $pak_word"])])
    pak_previous=$pak_word
  done
  : "${FC:=${pak_compiler:-$MPIFC}}" "${MPI_FCFLAGS:=$pak_flags}" "${MPI_FCLIBS:=$pak_libs}"
  AC_MSG_RESULT([$MPI_FCFLAGS$MPI_FCLIBS])
])

dnl _PAK_FORTRAN_TRY(MODULE, VARIABLE)
AC_DEFUN([_PAK_FORTRAN_TRY], [
  AC_MSG_CHECKING([whether $FC can use $1])
  AC_LANG_PUSH([Fortran])
  pak_save_FCFLAGS=$FCFLAGS
  pak_save_LIBS=$LIBS
  FCFLAGS="$FCFLAGS $MPI_FCFLAGS"
  LIBS="$MPI_FCLIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[      use $1
      integer ierror
      call MPI_Init(ierror)]])], [$2=yes])
  FCFLAGS=$pak_save_FCFLAGS
  LIBS=$pak_save_LIBS
  AC_LANG_POP([Fortran])
  AC_MSG_RESULT([$$2])
])
