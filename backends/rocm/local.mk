if HAVE_ROCM
if !HAVE_CUDA
libdenoise_la_SOURCES += $(stream_sources)
endif
libdenoise_la_SOURCES += backends/rocm/rocm.c backends/rocm/runtime_api.h
libdenoise_la_LIBADD += librocmkernels.la
noinst_LTLIBRARIES += librocmkernels.la
nodist_librocmkernels_la_SOURCES = backends/rocm/rocm_kernels.c

# Without -cuid, later compilers name a symbol after a hash of the source's path.
backends/rocm/kernels.co: backends/gpu/module.cu $(gpu_kernel_sources) config.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && HIP_PLATFORM=amd $(HIPCC) --genco -O3 -std=c++17 -cuid=avdenoise \
	    $(ROCM_TARGETS) -I$(top_srcdir) $(HIPCCFLAGS) backends/gpu/module.cu -o $@

backends/rocm/rocm_kernels.c: backends/rocm/kernels.co tools/embed
	$(AM_V_GEN)$(top_srcdir)/tools/embed rocm_kernels backends/rocm/kernels.co >$@.tmp && \
	    mv $@.tmp $@
endif
CLEANFILES += backends/rocm/kernels.co backends/rocm/rocm_kernels.c
