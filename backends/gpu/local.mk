libdenoise_la_SOURCES += \
    backends/gpu/backends.c \
    backends/gpu/constants.c backends/gpu/constants.h \
    backends/gpu/device.h \
    backends/gpu/engine.c backends/gpu/engine.h \
    backends/gpu/gpu.c backends/gpu/gpu.h \
    backends/gpu/library.c backends/gpu/library.h \
    backends/gpu/motion_passes.c \
    backends/gpu/nlmeans_passes.c \
    backends/gpu/passes.c backends/gpu/passes.h \
    backends/gpu/plane_passes.c \
    backends/gpu/stages.c \
    backends/gpu/tube_passes.c

# Everything that a compiled kernel depends on.
gpu_kernel_sources = $(top_srcdir)/kernels/*.h $(top_srcdir)/kernels/gpu/*/*.k \
    $(top_srcdir)/kernels/gpu/*/*.inc $(top_srcdir)/kernels/gpu/*.inc $(top_srcdir)/kernels/gpu/*.h \
    $(top_srcdir)/kernels/gpu/*.cuh $(top_srcdir)/kernels/gpu/*.glsl kernels/gpu/generate
EXTRA_DIST += $(gpu_kernel_sources) kernels/gpu/language.md tools/embed

backends/gpu/module.cu: kernels/list.h kernels/gpu/generate
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $(top_srcdir)/kernels/gpu/generate cuda >$@.tmp && \
	    mv $@.tmp $@
CLEANFILES += backends/gpu/module.cu
