# _AVD_CUDA_NVCC: machine code for each architecture, and PTX for the oldest.
AC_DEFUN([_AVD_CUDA_NVCC], [
AS_CASE([$with_cuda_archs], ['' | yes | no], [
    # Machine code also runs on the later minor versions of its architecture.
    cuda_archs=$($NVCC --list-gpu-code 2>&AS_MESSAGE_LOG_FD |
        grep -xE 'sm_(61|70|75|80|86|90|100|120)')
], [cuda_archs=$with_cuda_archs])
cuda_archs=$(echo "$cuda_archs" | tr ', ' '\n\n' | sed 's/^sm_//; /^$/d' | sort -nu | xargs)
cuda_oldest=${cuda_archs%% *}
# PTX 7.0 knows nothing later than 8.0.
AS_IF([test "0${cuda_oldest%%@<:@a-z@:>@}" -gt 80], [cuda_oldest=80])
CUDA_PTX_ARCH=sm_$cuda_oldest
for arch in $cuda_archs; do
    CUDA_TARGETS="$CUDA_TARGETS -gencode arch=compute_$arch,code=sm_$arch"
done

# A dry run checks every name; one real run checks that nvcc accepts the host's compiler.
echo '__global__ void kernel() {}' >conftest.cu
AS_IF([test -z "$cuda_archs"], [cuda_missing="$NVCC lists no known architecture"],
    [! AC_RUN_LOG([$NVCC $NVCCFLAGS --dryrun -fatbin $CUDA_TARGETS conftest.cu]) ||
     ! AC_RUN_LOG([$NVCC $NVCCFLAGS -cubin -arch=sm_$cuda_oldest conftest.cu -o conftest.out])],
    [cuda_missing="$NVCC cannot compile for $cuda_archs; see config.log"])
cuda_release=$($NVCC --version | sed -n 's/.*release \(@<:@0-9.@:>@*\).*/\1/p')
AC_DEFINE_UNQUOTED([CUDA_TOOLKIT_MAJOR], [${cuda_release%%.*}], [Of the nvcc that made machine code.])
cuda_summary="yes, for $cuda_archs and PTX, with nvcc $cuda_release"
cuda_built_for="CUDA $cuda_release, architectures $cuda_archs"
])

# _AVD_CUDA_CLANG: only PTX, for the architecture that compile-ptx names.
AC_DEFUN([_AVD_CUDA_CLANG], [
cuda_oldest=61
cuda_archs="$cuda_oldest and later"
echo '#include "kernels/gpu/prelude.cuh"' >conftest.cu
AS_IF([! AC_RUN_LOG([CUDA_CLANG="$CUDA_CLANG" $SHELL "$srcdir/backends/cuda/compile-ptx" \
        -I"$srcdir" conftest.cu -o conftest.out])],
    [cuda_missing="$CUDA_CLANG cannot make PTX; see config.log"])
cuda_release=$($CUDA_CLANG -dumpversion 2>&AS_MESSAGE_LOG_FD)
cuda_summary="yes, as PTX for $cuda_archs, with Clang $cuda_release"
cuda_built_for="architectures $cuda_archs, as PTX by Clang $cuda_release"
])

# AVD_CUDA: chooses the compiler of the kernels, and the architectures to compile them for.
AC_DEFUN([AVD_CUDA], [
AC_ARG_ENABLE([cuda],
    [AS_HELP_STRING([--enable-cuda],
        [require the CUDA back end (default: if nvcc or Clang is found)])],
    [], [enable_cuda=auto])
AC_ARG_WITH([cuda-compiler],
    [AS_HELP_STRING([--with-cuda-compiler=nvcc|clang],
        [Clang makes only PTX, and needs no CUDA toolkit (default: nvcc if it is found)])],
    [AS_CASE([$withval], [nvcc | clang], [],
        [AC_MSG_ERROR([--with-cuda-compiler takes nvcc or clang, not '$withval'])])],
    [with_cuda_compiler=auto])
AC_ARG_WITH([cuda-archs],
    [AS_HELP_STRING([--with-cuda-archs=LIST],
        [architectures for nvcc, such as 86,90; the oldest is also embedded as PTX])])
AC_ARG_VAR([NVCC], [NVIDIA's CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [more flags for it])
AC_ARG_VAR([CUDA_CLANG], [the Clang that compiles the CUDA kernels in place of nvcc])

# These compilers run on the build machine and make no code for the host, so they have no prefix.
cuda_missing=
AS_IF([test "$enable_cuda" = no], [cuda_missing=disabled], [
    AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:/usr/local/cuda/bin:/opt/cuda/bin])
    AC_CHECK_PROG([CUDA_CLANG], [clang], [clang])
    AS_CASE([$with_cuda_compiler],
        [nvcc], [test -n "$NVCC" || cuda_missing="nvcc is missing"],
        [clang], [test -n "$CUDA_CLANG" || cuda_missing="clang is missing"],
        [AS_IF([test -n "$NVCC"], [with_cuda_compiler=nvcc],
            [test -n "$CUDA_CLANG"], [with_cuda_compiler=clang],
            [cuda_missing="nvcc and clang are missing"])])
    # Only a test reads cuda.h, whichever compiler makes the kernels.
    AS_IF([test -n "$NVCC"], [CUDA_HEADER_FLAGS="-idirafter $(dirname "$NVCC")/../include"],
        [CUDA_HEADER_FLAGS="-idirafter /usr/local/cuda/include -idirafter /opt/cuda/include"])
])

AS_IF([test -z "$cuda_missing"], [
    AC_MSG_CHECKING([for the CUDA architectures of $with_cuda_compiler])
    AS_IF([test "$with_cuda_compiler" = nvcc], [_AVD_CUDA_NVCC], [_AVD_CUDA_CLANG])
    rm -f conftest.cu conftest.out
    AC_MSG_RESULT([${cuda_missing:-$cuda_archs}])
])

AS_IF([test -z "$cuda_missing"], [
    AC_DEFINE([HAVE_CUDA], [1], [Define to 1 if the CUDA back end is built.])
    AC_DEFINE_UNQUOTED([CUDA_OLDEST_ARCH], [${cuda_oldest%%@<:@a-z@:>@}],
        [The lowest compute capability that the kernels run on, times ten.])
    AC_DEFINE_UNQUOTED([CUDA_BUILT_FOR], ["$cuda_built_for"],
        [What the CUDA kernels were compiled for.])
], [test "$enable_cuda" = yes], [AC_MSG_ERROR([cannot build the CUDA back end: $cuda_missing])],
    [cuda_summary="no: $cuda_missing"])
AC_SUBST([CUDA_TARGETS])
AC_SUBST([CUDA_PTX_ARCH])
AC_SUBST([CUDA_HEADER_FLAGS])
AM_CONDITIONAL([HAVE_CUDA], [test -z "$cuda_missing"])
AM_CONDITIONAL([CUDA_BY_CLANG], [test "$with_cuda_compiler" = clang])
])
