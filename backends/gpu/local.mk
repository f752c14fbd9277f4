libavdenoise_la_SOURCES += \
    backends/gpu/backends.c \
    backends/gpu/device.h \
    backends/gpu/library.c backends/gpu/library.h

# Everything that a compiled kernel depends on.
gpu_kernel_sources = \
    kernels/constants.h \
    kernels/gpu/arguments.h \
    kernels/gpu/launch.h
EXTRA_DIST += $(gpu_kernel_sources) tools/embed
