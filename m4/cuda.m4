# AVD_CUDA: looks for nvcc and chooses the architectures to compile the kernels for.
AC_DEFUN([AVD_CUDA], [
AC_ARG_ENABLE([cuda],
    [AS_HELP_STRING([--enable-cuda], [require the CUDA back end (default: if nvcc is found)])],
    [], [enable_cuda=auto])
AC_ARG_WITH([cuda-archs],
    [AS_HELP_STRING([--with-cuda-archs=LIST],
        [NVIDIA architectures, such as 86,90; the oldest is also embedded as PTX])])
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [more flags for it])

cuda_missing=
AS_IF([test "$enable_cuda" = no], [cuda_missing=disabled], [
    AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:/usr/local/cuda/bin:/opt/cuda/bin])
    AS_IF([test -z "$NVCC"], [cuda_missing="nvcc is missing"])
])

AS_IF([test -z "$cuda_missing"], [
    AC_MSG_CHECKING([for CUDA architectures])
    AS_CASE([$with_cuda_archs], ['' | yes | no], [
        # Machine code also runs on the later minor versions of its architecture.
        cuda_archs=$($NVCC --list-gpu-code 2>&AS_MESSAGE_LOG_FD |
            grep -xE 'sm_(61|70|75|80|86|90|100|120)')
    ], [cuda_archs=$with_cuda_archs])
    cuda_archs=$(echo "$cuda_archs" | tr ', ' '\n\n' | sed 's/^sm_//; /^$/d' | sort -nu | xargs)
    cuda_oldest=${cuda_archs%% *}
    CUDA_TARGETS="-gencode arch=compute_$cuda_oldest,code=compute_$cuda_oldest"
    for arch in $cuda_archs; do
        CUDA_TARGETS="$CUDA_TARGETS -gencode arch=compute_$arch,code=sm_$arch"
    done

    # A dry run checks every name; one real run checks that nvcc accepts the host's compiler.
    echo '__global__ void kernel() {}' >conftest.cu
    AS_IF([test -z "$cuda_archs"], [cuda_missing="$NVCC lists no known architecture"],
        [! AC_RUN_LOG([$NVCC $NVCCFLAGS --dryrun -fatbin $CUDA_TARGETS conftest.cu]) ||
         ! AC_RUN_LOG([$NVCC $NVCCFLAGS -cubin -arch=sm_$cuda_oldest conftest.cu -o conftest.out])],
        [cuda_missing="$NVCC cannot compile for $cuda_archs; see config.log"])
    rm -f conftest.cu conftest.out
    AC_MSG_RESULT([${cuda_missing:-$cuda_archs}])
])

AS_IF([test -z "$cuda_missing"], [
    cuda_release=$($NVCC --version | sed -n 's/.*release \(@<:@0-9.@:>@*\).*/\1/p')
    cuda_summary="yes, for $cuda_archs and PTX, with nvcc $cuda_release"
    CUDA_HEADER_FLAGS="-idirafter $(dirname "$NVCC")/../include"
    AC_DEFINE([HAVE_CUDA], [1], [Define to 1 if the CUDA back end is built.])
    AC_DEFINE_UNQUOTED([CUDA_OLDEST_ARCH], [${cuda_oldest%%@<:@a-z@:>@}],
        [The lowest compute capability that the kernels run on, times ten.])
    AC_DEFINE_UNQUOTED([CUDA_BUILT_FOR], ["CUDA $cuda_release, architectures $cuda_archs"],
        [What the CUDA kernels were compiled for.])
], [test "$enable_cuda" = yes], [AC_MSG_ERROR([cannot build the CUDA back end: $cuda_missing])],
    [cuda_summary="no: $cuda_missing"])
AC_SUBST([CUDA_TARGETS])
AC_SUBST([CUDA_HEADER_FLAGS])
AM_CONDITIONAL([HAVE_CUDA], [test -z "$cuda_missing"])
])
