dnl PAK_MPI: set MPICC, MPI_CFLAGS, MPI_LIBS, MPICXX and MPIEXEC.
dnl CC stays the plain compiler, so that only the targets that name these flags link MPI.
AC_DEFUN([PAK_MPI], [
  AC_ARG_VAR([MPICC], [MPI C compiler wrapper, which is asked for its flags])
  AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI, overriding MPICC's])
  AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, overriding MPICC's])
  AC_ARG_VAR([MPICXX], [MPI C++ compiler wrapper, for the tests])
  AC_ARG_VAR([MPIEXEC], [MPI launcher, for the tests and the demo])

  dnl On Cray systems, or with CC=mpicc, the compiler needs no flags.
  AS_IF([test -z "$MPICC$MPI_LIBS"], [PAK_TRY_LINK([MPI], [mpi.h], [PMPI_Init], [MPICC=$CC])])
  AC_CHECK_PROGS([MPICC], [mpicc mpiicx mpiicc])
  AS_IF([test -z "$MPICC$MPI_LIBS"],
    [PAK_MISSING([MPI (set MPICC to its compiler wrapper)], [libopenmpi-dev openmpi-bin])])
  AS_IF([test -z "$MPI_LIBS" && test "$MPICC" != "$CC"], [_PAK_MPI_ASK_WRAPPER])
  PAK_SYSTEM_INCLUDES([MPI_CFLAGS])
  PAK_TRY_LINK([MPI], [mpi.h], [PMPI_Init], [],
    [PAK_MISSING([A working MPI (tried MPICC=$MPICC; see config.log)],
                 [libopenmpi-dev openmpi-bin])])

  _PAK_MPI_IDENTIFY

  _PAK_MPI_SIBLING([MPICXX], [mpicxx], [mpicxx mpic++ CC])
  _PAK_MPI_SIBLING([MPIEXEC], [mpiexec], [mpiexec mpirun srun])
])

dnl The preload library links no MPI. It knows the one that libpak is built for by its soname,
dnl and others that would do by their ABI.
AC_DEFUN([_PAK_MPI_IDENTIFY], [
  AC_CHECK_TOOL([OBJDUMP], [objdump], [false])
  AC_MSG_CHECKING([for the MPI version and library])
  pak_saved_CPPFLAGS=$CPPFLAGS pak_saved_LIBS=$LIBS
  CPPFLAGS="$CPPFLAGS $MPI_CFLAGS" LIBS="$MPI_LIBS $LIBS"
  AC_COMPUTE_INT([pak_mpi_version], [MPI_VERSION], [#include <mpi.h>], [pak_mpi_version=3])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([#include <mpi.h>], [return PMPI_Finalize();])],
    [pak_mpi_soname=`$OBJDUMP -p conftest$EXEEXT | sed -n 's/^ *NEEDED *\(libmpi.*\)/\1/p' | sed 1q`])
  dnl Open MPI 5 says version 3, but has these.
  AC_LINK_IFELSE([AC_LANG_CALL([], [PMPI_Isendrecv])], [pak_has_mpi_4=1], [pak_has_mpi_4=0])
  pak_has_mpich_abi=0
  AS_CASE([$pak_mpi_soname], [*.so.12],
    [AC_LINK_IFELSE([AC_LANG_CALL([], [MPIR_Dup_fn])], [pak_has_mpich_abi=1])])
  CPPFLAGS=$pak_saved_CPPFLAGS LIBS=$pak_saved_LIBS
  AC_MSG_RESULT([$pak_mpi_version, ${pak_mpi_soname:-unknown}])
  AC_DEFINE_UNQUOTED([PAK_MPI_VERSION], [$pak_mpi_version], [MPI_VERSION of the MPI built for.])
  AC_DEFINE_UNQUOTED([PAK_HAS_MPI_4_CALLS], [$pak_has_mpi_4], [1 if it has MPI 4's new calls.])
  AC_DEFINE_UNQUOTED([PAK_MPI_SONAME], ["$pak_mpi_soname"], [Its library, or empty if unknown.])
  AC_DEFINE_UNQUOTED([PAK_HAS_MPICH_ABI], [$pak_has_mpich_abi], [1 if that has MPICH's ABI.])
  AM_CONDITIONAL([HAS_MPICH_ABI], [test "$pak_has_mpich_abi" = 1])
  AC_SUBST([PAK_MPI_SONAME], [$pak_mpi_soname])
])

dnl Open MPI, MPICH and their derivatives all print their command line for -show.
AC_DEFUN([_PAK_MPI_ASK_WRAPPER], [
  AC_MSG_CHECKING([what $MPICC adds])
  AS_IF([pak_command=`$MPICC -show 2>&AS_MESSAGE_LOG_FD`], [],
    [AC_MSG_RESULT([unknown])
     AC_MSG_ERROR(['$MPICC -show' failed. Set MPICC to an MPI compiler wrapper, or use the
wrapper as CC, or set MPI_CFLAGS and MPI_LIBS.
On Debian: apt-get install libopenmpi-dev openmpi-bin])])
  pak_cflags=
  pak_previous=
  for pak_word in `AS_ECHO(["$pak_command"]) | tr -d "\"'"`; do
    AS_CASE([$pak_previous],
      [-Xlinker], [MPI_LIBS="$MPI_LIBS -Wl,$pak_word"],
      [-I|-isystem], [pak_cflags="$pak_cflags -I$pak_word"],
      [AS_CASE([$pak_word],
        [-I?*|-D?*], [pak_cflags="$pak_cflags $pak_word"],
        [-L?*|-l?*|-Wl,*|-pthread|*.a|*.so], [MPI_LIBS="$MPI_LIBS $pak_word"])])
    pak_previous=$pak_word
  done
  : "${MPI_CFLAGS:=$pak_cflags}"
  AC_MSG_RESULT([$MPI_CFLAGS$MPI_LIBS])
])

dnl _PAK_MPI_SIBLING(VARIABLE, NAME, FALLBACKS): prefer the program of MPICC's own MPI, such
dnl as mpiexec.mpich for mpicc.mpich. Another MPI's launcher would start unconnected processes.
AC_DEFUN([_PAK_MPI_SIBLING], [
  AS_IF([test -z "$$1"], [
    pak_sibling=`AS_ECHO(["$MPICC"]) | sed -n 's|mpicc\([[^/ ]]*\)$|$2\1|p'`
    AS_IF([test -n "$pak_sibling" && command -v "$pak_sibling" >/dev/null 2>&1],
      [$1=$pak_sibling])])
  AC_CHECK_PROGS([$1], [$3])
])
