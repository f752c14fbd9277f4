# Vulkan needs glslc and the headers to build. Its loader is opened at run time.
AC_DEFUN([AVD_VULKAN], [
AC_ARG_ENABLE([vulkan],
    [AS_HELP_STRING([--enable-vulkan],
        [require the Vulkan back end @<:@default: build it if glslc and the headers are found@:>@])],
    [], [enable_vulkan=auto])
AC_ARG_VAR([GLSLC], [shaderc's compiler, for the Vulkan kernels])

have_vulkan=no
vulkan_summary="no: disabled"
AS_IF([test "$enable_vulkan" != no], [
    vulkan_missing=
    AC_PATH_PROG([GLSLC], [glslc])
    AC_MSG_CHECKING([whether glslc compiles a shader])
    printf '#version 450\nvoid main() {}\n' >conftest.comp
    AS_IF([test -n "$GLSLC" &&
           $GLSLC --target-env=vulkan1.1 -O conftest.comp -o conftest.spv >&AS_MESSAGE_LOG_FD 2>&1],
        [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no])
         vulkan_missing="a working glslc"])
    rm -f conftest.comp conftest.spv
    AC_CHECK_DECL([VK_API_VERSION_1_3], [],
        [vulkan_missing="${vulkan_missing:+$vulkan_missing and }the Vulkan 1.3 headers (libvulkan-dev)"],
        [[#include <vulkan/vulkan_core.h>]])

    AS_IF([test -z "$vulkan_missing"], [have_vulkan=yes vulkan_summary="yes, with $GLSLC"],
        [test "$enable_vulkan" = yes], [AC_MSG_ERROR([the Vulkan back end needs $vulkan_missing])],
        [vulkan_summary="no: needs $vulkan_missing"])
])

AS_IF([test "$have_vulkan" = yes], [
    AC_DEFINE([HAVE_VULKAN], [1], [Define to 1 if the Vulkan back end is built.])
    vulkan_loader=`$CC $LDFLAGS -print-file-name=libvulkan.so.1 2>/dev/null`
    AS_CASE([$vulkan_loader], [/*], [], [vulkan_loader=/usr/lib/libvulkan.so.1])
    AC_DEFINE_UNQUOTED([REAL_VULKAN_LOADER], ["$vulkan_loader"],
        [The file that the tests' Vulkan shim forwards to.])
])
AM_CONDITIONAL([HAVE_VULKAN], [test "$have_vulkan" = yes])
])
