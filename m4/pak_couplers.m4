dnl PAK_COUPLER(name, NAME, FILE, HELP): set NAME_WRAPS to ",--wrap=X" for each call in the adapter's
dnl table, and WITH_NAME to the prefix of --with-name, which must hold FILE. An adapter needs nothing
dnl of its coupler to be built, so the prefix serves the tests and the benchmark.
AC_DEFUN([PAK_COUPLER], [
  $2_WRAPS=`sed -n 's/^CALL(\(@<:@^,@:>@*\),.*/,--wrap=\1/p' "$srcdir/src/intercept/$1/symbols.def" |
    tr -d '\n'`
  AC_SUBST([$2_WRAPS])
  AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=PREFIX], [$4])])
  AS_CASE([$with_$1],
    [''|no], [WITH_$2=],
    [yes], [WITH_$2=/usr],
    [WITH_$2=`cd "$with_$1" 2>/dev/null && pwd || AS_ECHO(["$with_$1"])`])
  AS_IF([test -n "$WITH_$2" && test ! -f "$WITH_$2/$3"],
    [AC_MSG_ERROR([--with-$1: there is no $WITH_$2/$3])])
  AC_SUBST([WITH_$2])
])
