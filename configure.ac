AC_PREREQ([2.69])
AC_INIT([avdenoise], [0.1.0])
AC_CONFIG_SRCDIR([src/avdenoise.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST

AM_INIT_AUTOMAKE([1.15 foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

cflags_given=${CFLAGS+yes}
AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([install pkg-config and run autoreconf again])])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_SEARCH_LIBS([exp], [m], [], [AC_MSG_ERROR([the C maths library is missing])])

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])],
    [], [enable_werror=no])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

# Autoconf's default of -g would put the folders of the build into the binaries. Whoever gives
# CFLAGS decides that too: some distributions need the real names to package the sources.
AS_IF([test -z "$cflags_given"], [
    AC_MSG_CHECKING([whether $CC takes -ffile-prefix-map])
    saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS -ffile-prefix-map=/a=."
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM], [have_prefix_map=yes], [have_prefix_map=no])
    CFLAGS=$saved_CFLAGS
    AC_MSG_RESULT([$have_prefix_map])
    AS_IF([test "$have_prefix_map" = yes], [AC_SUBST([PREFIX_MAP_CFLAGS],
        ['-ffile-prefix-map="$(abs_top_srcdir)"=. -ffile-prefix-map="$$PWD"=.'])])
])

# Only the AVX2 kernels get these flags, so the same binary runs on processors without AVX2.
have_avx2=no
AS_CASE([$host_cpu], [x86_64 | amd64], [
    AC_MSG_CHECKING([whether $CC can build AVX2 code])
    saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS -mavx2 -mfma"
    AC_COMPILE_IFELSE(
        [AC_LANG_PROGRAM([[#include <immintrin.h>]],
            [[__m256 x = _mm256_setzero_ps();
              __m256i y = _mm256_cvtps_epi32(_mm256_fmadd_ps(x, x, x));
              return _mm256_movemask_epi8(_mm256_add_epi32(y, y));]])],
        [have_avx2=yes])
    CFLAGS=$saved_CFLAGS
    AC_MSG_RESULT([$have_avx2])
])
AS_IF([test "$have_avx2" = yes], [
    AC_SUBST([AVX2_CFLAGS], ["-mavx2 -mfma"])
    AC_DEFINE([HAVE_AVX2], [1], [Define to 1 if the AVX2 kernels are built.])
])
AM_CONDITIONAL([HAVE_AVX2], [test "$have_avx2" = yes])

have_avx512=no
avx512_flags="-mavx2 -mfma -mavx512bw -mavx512vl -mavx512vbmi -mavx512vnni"
AS_IF([test "$have_avx2" = yes], [
    AC_MSG_CHECKING([whether $CC can build AVX-512 code])
    saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS $avx512_flags"
    AC_COMPILE_IFELSE(
        [AC_LANG_PROGRAM([[#include <immintrin.h>]],
            [[__m512i x = _mm512_zextsi256_si512(_mm256_setzero_si256());
              return _mm512_reduce_add_epi32(_mm512_dpwssd_epi32(x, x, x));]])],
        [have_avx512=yes])
    CFLAGS=$saved_CFLAGS
    AC_MSG_RESULT([$have_avx512])
])
AS_IF([test "$have_avx512" = yes], [
    AC_SUBST([AVX512_CFLAGS], [$avx512_flags])
    AC_DEFINE([HAVE_AVX512], [1], [Define to 1 if the AVX-512 kernels are built.])
])
AM_CONDITIONAL([HAVE_AVX512], [test "$have_avx512" = yes])

# NEON is part of aarch64, and needs no flags.
have_neon=no
AS_CASE([$host_cpu], [aarch64 | arm64], [AC_CHECK_HEADER([arm_neon.h], [have_neon=yes])])
AS_IF([test "$have_neon" = yes],
    [AC_DEFINE([HAVE_NEON], [1], [Define to 1 if the NEON kernels are built.])])
AM_CONDITIONAL([HAVE_NEON], [test "$have_neon" = yes])

AC_SEARCH_LIBS([dlopen], [dl], [], [AC_MSG_ERROR([dlopen is missing])])
AVD_CUDA
AVD_ROCM
AVD_VULKAN

AC_ARG_ENABLE([program],
    [AS_HELP_STRING([--disable-program], [build only the library, which needs no FFmpeg])],
    [], [enable_program=yes])
program_summary=no
AS_IF([test "$enable_program" = yes], [
    PKG_CHECK_MODULES([FFMPEG],
        [libavformat >= 59.27 libavcodec >= 59.37 libavutil >= 57.28 libswresample >= 4.7
         libswscale >= 6.7], [],
        [AC_MSG_ERROR([the development files of FFmpeg 5.1 or later are missing.
On Debian and Ubuntu, run ./quickstart or install
libavformat-dev, libavcodec-dev, libavutil-dev, libswresample-dev and libswscale-dev.])])
    program_summary="yes, with libavformat $($PKG_CONFIG --modversion libavformat)"
])
AM_CONDITIONAL([BUILD_PROGRAM], [test "$enable_program" = yes])

PKG_CHECK_MODULES([CHECK], [check >= 0.12], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
AS_IF([test "$have_check" = yes], [check_summary=yes], [check_summary="no: Check is missing"])

AVD_VAPOURSYNTH
AVD_COMPLETIONS

KERNEL_NAMES=$($SHELL "$srcdir/kernels/gpu/generate" names)
AC_SUBST([KERNEL_NAMES])
AC_SUBST([CONFIG_STATUS_DEPENDENCIES], ['$(top_srcdir)/kernels/list.h'])

AC_CONFIG_FILES([Makefile avdenoise.pc:src/avdenoise.pc.in])
AC_OUTPUT

cat <<SUMMARY

$PACKAGE_STRING

  Prefix:        $prefix
  Compiler:      $CC $CFLAGS
  Program:       $program_summary
  AVX2 kernels:  $have_avx2
  AVX-512:       $have_avx512
  NEON kernels:  $have_neon
  CUDA:          $cuda_summary
  ROCm:          $rocm_summary
  Vulkan:        $vulkan_summary
  VapourSynth:   $vapoursynth_summary
  Unit tests:    $check_summary

SUMMARY
