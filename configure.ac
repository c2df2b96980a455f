AC_INIT([Sobolab], [0.2.0], [], [sobolab])
m4_syscmd([build-aux/list-files])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_PROG_LN_S
AC_OPENMP
AS_IF([test -z "$OPENMP_CFLAGS"], [AC_MSG_ERROR([the compiler must support OpenMP])])

PKG_PROG_PKG_CONFIG
for lua_module in lua5.4 lua-5.4 lua54 lua; do
  PKG_CHECK_EXISTS([$lua_module >= 5.4 $lua_module < 5.5], [break])
done
PKG_CHECK_MODULES([LUA], [$lua_module >= 5.4 $lua_module < 5.5])

dnl OpenBLAS replaces GSL's own CBLAS, and comes first so that GSL binds to it.
PKG_CHECK_MODULES([BLAS], [openblas])
PKG_CONFIG="$PKG_CONFIG --define-variable=GSL_CBLAS_LIB=-lopenblas"
PKG_CHECK_MODULES([DEPENDENCY], [gsl >= 2.5 ncursesw readline jansson cairo libarchive expat zlib])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs cmocka])])
AC_CHECK_LIB([csv], [csv_parse], [DEPENDENCY_LIBS="$DEPENDENCY_LIBS -lcsv"],
             [AC_MSG_ERROR([libcsv is missing])])
AC_SEARCH_LIBS([dladdr], [dl])
AC_SEARCH_LIBS([iconv_open], [iconv])
AC_CHECK_FUNC([posix_spawn_file_actions_addchdir_np], [],
              [AC_MSG_ERROR([posix_spawn_file_actions_addchdir_np is missing; it came with glibc 2.29 and musl 1.1.24])])
AC_CHECK_LIB([mvec], [_ZGVeN8v_exp],
             [AC_DEFINE([HAVE_LIBMVEC], [1], [glibc's vector math])
              DEPENDENCY_LIBS="$DEPENDENCY_LIBS -lmvec"], [], [-lm])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
