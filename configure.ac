dnl Writes config.mk, which the hand-written Makefile reads. A bare `make` runs this itself.
AC_INIT([ctx], [1.1.0])
: "${CFLAGS=-O2 -g}"

AC_PROG_CC

AC_ARG_ENABLE([static-libs],
  [AS_HELP_STRING([--disable-static-libs],
    [link shared libraries; programs start more slowly])],
  [], [enable_static_libs=yes])
AC_ARG_WITH([libcurl],
  [AS_HELP_STRING([--without-libcurl], [leave out ctx-call's HTTP, ctx-proxy, embedding servers and OpenSearch])],
  [], [with_libcurl=yes])
AC_ARG_WITH([libpq],
  [AS_HELP_STRING([--without-libpq], [leave out memory on PostgreSQL])],
  [], [with_libpq=yes])
AC_ARG_WITH([libmicrohttpd],
  [AS_HELP_STRING([--without-libmicrohttpd], [leave out ctx-proxy])],
  [], [with_libmicrohttpd=yes])

missing=
defines=
includes=
libraries=
given_cppflags=$CPPFLAGS

dnl CTX_INCLUDES(PKG-CONFIG-NAME): as system headers, so that our warnings stay ours.
AC_DEFUN([CTX_INCLUDES],
  [for flag in `pkg-config --cflags-only-I $1 2>/dev/null`; do
     includes="$includes -isystem ${flag#-I}"
   done
   CPPFLAGS="$given_cppflags $includes"])

dnl CTX_FLAGS(VARIABLE, FLAG...): adds each flag that the toolchain takes without a warning.
AC_DEFUN([CTX_FLAGS],
  [for flag in $2; do
     given_cflags=$CFLAGS
     CFLAGS="$CFLAGS -Werror $flag"
     AC_LINK_IFELSE([AC_LANG_SOURCE([[#include <stdio.h>
       int main(void) { return puts(""); }]])], [$1="$$1 $flag"])
     CFLAGS=$given_cflags
   done])

dnl CTX_LIBRARY(NAME, HEADER, FUNCTION, PACKAGE, [PROLOGUE])
AC_DEFUN([CTX_LIBRARY],
  [found=no
   AC_CHECK_HEADER([$2], [AC_CHECK_LIB([$1], [$3], [found=yes], [], [-lm])], [], [$5
     #include <stdio.h>])
   AS_IF([test $found = no], [missing="$missing $4"],
     [test "$enable_static_libs" = yes && test -f "`$CC $LDFLAGS -print-file-name=lib$1.a`"],
       [libraries="$libraries -l:lib$1.a"],
     [libraries="$libraries -l$1"])])

dnl CTX_LOADED(NAME, HEADER, MACRO, PACKAGE): loaded on use, so only its header is needed.
AC_DEFUN([CTX_LOADED],
  [AS_IF([test "$with_$1" != no],
    [CTX_INCLUDES([$1])
     AC_CHECK_HEADER([$2], [defines="$defines -D$3"],
       [missing="$missing $4"
        optional="$optional; or configure --without-$1"])])])

CTX_LIBRARY([yaml], [yaml.h], [yaml_parser_parse], [libyaml-dev])
CTX_LIBRARY([pcre2-8], [pcre2.h], [pcre2_compile_8], [libpcre2-dev],
  [#define PCRE2_CODE_UNIT_WIDTH 8])
CTX_LIBRARY([sqlite3], [sqlite3.h], [sqlite3_open_v2], [libsqlite3-dev])
CTX_LIBRARY([stemmer], [libstemmer.h], [sb_stemmer_new], [libstemmer-dev])
CTX_LIBRARY([utf8proc], [utf8proc.h], [utf8proc_iterate], [libutf8proc-dev])
CTX_LIBRARY([nettle], [nettle/sha2.h], [nettle_sha256_init], [nettle-dev])
CTX_LIBRARY([cmark], [cmark.h], [cmark_parse_document], [libcmark-dev])
CTX_LOADED([libcurl], [curl/curl.h], [HAVE_LIBCURL], [libcurl4-openssl-dev])
CTX_LOADED([libpq], [libpq-fe.h], [HAVE_LIBPQ], [libpq-dev])

dnl Only ctx-proxy links it, and that needs libcurl too.
proxy_libraries=
AS_IF([test "$with_libmicrohttpd" != no && test "$with_libcurl" != no],
  [AC_CHECK_HEADER([microhttpd.h], [proxy_libraries=-lmicrohttpd],
    [missing="$missing libmicrohttpd-dev"
     optional="$optional; or configure --without-libmicrohttpd"])])

dnl Loaded on use too: its tables would slow the start of every program that can read a source.
xml_flags=`pkg-config --cflags-only-I libxml-2.0 2>/dev/null | sed 's/\(^\| \)-I/ -isystem /g'`
xml=`$CC $LDFLAGS -print-file-name=libxml2.so`
xml_soname=`objdump -p "$xml" 2>/dev/null | sed -n 's/^ *SONAME *//p'`
AS_IF([test -z "$xml_flags" || test -z "$xml_soname"], [missing="$missing libxml2-dev"])

AS_IF([test -n "$missing"],
  [pkg-config --version >/dev/null 2>&1 || missing="$missing pkg-config"
   AC_MSG_ERROR([libraries are missing. Run 'make deps', or install these Debian packages or your system's like:$missing$optional])])

dnl English is linked from the static library, if there is one; the shared one is loaded on use.
stemmer=`$CC $LDFLAGS -print-file-name=libstemmer.so`
stemmer_soname=`objdump -p "$stemmer" | sed -n 's/^ *SONAME *//p'`
AS_IF([test -z "$stemmer_soname"], [AC_MSG_ERROR([libstemmer.so is missing; install libstemmer-dev])])
stemmer_flags="-DSTEMMER_SONAME='\"$stemmer_soname\"'"
AS_CASE([$libraries], [*libstemmer.a*], [stemmer_flags="$stemmer_flags -DHAVE_ENGLISH_STEMMER"])

hardening= fortify= link_hardening=
CTX_FLAGS([hardening], [-fstack-protector-strong -fstack-clash-protection -fcf-protection])
CTX_FLAGS([fortify], [-D_FORTIFY_SOURCE=2])
dnl Packed relocations win back part of what a random address costs at each start.
CTX_FLAGS([link_hardening],
  [-Wl,-z,relro -Wl,-z,now -Wl,--fatal-warnings,-z,pack-relative-relocs])
link_hardening=`echo "$link_hardening" | sed s/--fatal-warnings,//`

check_libs=`pkg-config --libs check 2>/dev/null`
AS_IF([test -z "$check_libs"],
  [AC_MSG_WARN([Check is missing, so 'make check' cannot run; install the package check])])

test "$prefix" = NONE && prefix=$ac_default_prefix
test "$exec_prefix" = NONE && exec_prefix='${prefix}'
cat >config.mk <<END
VERSION = $PACKAGE_VERSION
prefix = $prefix
exec_prefix = $exec_prefix
bindir = $bindir
datarootdir = $datarootdir
datadir = $datadir
mandir = $mandir
CC = $CC
CFLAGS = $CFLAGS
CPPFLAGS = $given_cppflags
LDFLAGS = $LDFLAGS
HARDENING = $hardening
FORTIFY = $fortify
LINK_HARDENING = $link_hardening
STEMMER = $stemmer_flags
XML = $xml_flags -DXML_SONAME='"$xml_soname"'
FEATURES = $defines $includes
LIBRARIES = $libraries $LIBS
PROXY_LIBRARIES = $proxy_libraries
CHECK_LIBS = $check_libs
END

AC_OUTPUT
