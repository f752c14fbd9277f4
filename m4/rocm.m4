# AVD_ROCM: looks for hipcc and chooses the architectures to compile the kernels for.
AC_DEFUN([AVD_ROCM], [
AC_ARG_ENABLE([rocm],
    [AS_HELP_STRING([--enable-rocm], [require the ROCm back end (default: if hipcc is found)])],
    [], [enable_rocm=auto])
AC_ARG_WITH([rocm-archs],
    [AS_HELP_STRING([--with-rocm-archs=LIST], [AMD architectures, such as gfx90a,gfx1030])])
AC_ARG_VAR([HIPCC], [the HIP compiler])
AC_ARG_VAR([HIPCCFLAGS], [more flags for it])

# hipcc would hand the work to nvcc, if it found that.
rocm_compiles() {
    AC_RUN_LOG([HIP_PLATFORM=amd $HIPCC $HIPCCFLAGS --genco --offload-arch=$[]1 conftest.cu \
        -o conftest.out >&2])
}

rocm_missing=
AS_IF([test "$enable_rocm" = no], [rocm_missing=disabled], [
    AC_PATH_PROG([HIPCC], [hipcc], [], [$PATH:/opt/rocm/bin])
    AS_IF([test -z "$HIPCC"], [rocm_missing="hipcc is missing"])
])

AS_IF([test -z "$rocm_missing"], [
    AC_MSG_CHECKING([for ROCm architectures])
    # Code runs only on the very architecture it was made for.
    AS_CASE([$with_rocm_archs], ['' | yes | no], [
        rocm_chosen=no
        rocm_wanted="gfx900 gfx906 gfx908 gfx90a gfx942 gfx950
            gfx1010 gfx1030 gfx1031 gfx1032 gfx1034 gfx1035 gfx1036
            gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1200 gfx1201"
    ], [
        rocm_chosen=yes
        rocm_wanted=$(echo "$with_rocm_archs" | tr , ' ')
    ])
    rocm_archs=
    echo '__attribute__((global)) void kernel() {}' >conftest.cu
    for arch in $rocm_wanted; do
        AS_IF([rocm_compiles $arch], [
            rocm_archs="${rocm_archs:+$rocm_archs }$arch"
            ROCM_TARGETS="$ROCM_TARGETS --offload-arch=$arch"
        ], [test $rocm_chosen = yes],
            [rocm_missing="$HIPCC cannot compile for $arch; see config.log"])
    done
    echo '#include <hip/hip_runtime.h>' >>conftest.cu
    AS_IF([test -n "$rocm_missing"], [],
        [test -z "$rocm_archs"],
        [rocm_missing="$HIPCC compiles nothing; are the ROCm device libraries missing?"],
        [! rocm_compiles ${rocm_archs%% *}], [rocm_missing="the HIP headers are missing or unusable"])
    rm -f conftest.cu conftest.out
    AC_MSG_RESULT([${rocm_missing:-$rocm_archs}])
])

AS_IF([test -z "$rocm_missing"], [
    rocm_summary="yes, for $rocm_archs"
    ROCM_HEADER_FLAGS="-idirafter $(dirname "$HIPCC")/../include"
    AC_DEFINE([HAVE_ROCM], [1], [Define to 1 if the ROCm back end is built.])
    AC_DEFINE_UNQUOTED([ROCM_BUILT_FOR], ["$rocm_archs"], [What the HIP kernels were compiled for.])
], [test "$enable_rocm" = yes], [AC_MSG_ERROR([cannot build the ROCm back end: $rocm_missing])],
    [rocm_summary="no: $rocm_missing"])
AC_SUBST([ROCM_TARGETS])
AC_SUBST([ROCM_HEADER_FLAGS])
AM_CONDITIONAL([HAVE_ROCM], [test -z "$rocm_missing"])
])
