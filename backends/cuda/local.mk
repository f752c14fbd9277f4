stream_sources = backends/cuda/common_api.h backends/cuda/streams.c backends/cuda/streams.h

if HAVE_CUDA
libdenoise_la_SOURCES += $(stream_sources) backends/cuda/cuda.c backends/cuda/driver_api.h
libdenoise_la_LIBADD += libcudakernels.la
noinst_LTLIBRARIES += libcudakernels.la
nodist_libcudakernels_la_SOURCES = backends/cuda/cuda_kernels.c

embed_ptx = $(top_srcdir)/tools/embed --string cuda_ptx backends/cuda/kernels.ptx

if CUDA_BY_CLANG
backends/cuda/kernels.ptx: backends/gpu/module.cu $(gpu_kernel_sources) backends/cuda/compile-ptx config.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	CUDA_CLANG='$(CUDA_CLANG)' $(SHELL) $(top_srcdir)/backends/cuda/compile-ptx \
	    -I$(top_srcdir) backends/gpu/module.cu -o $@

backends/cuda/cuda_kernels.c: backends/cuda/kernels.ptx tools/embed
	$(AM_V_GEN)$(embed_ptx) >$@.tmp && mv $@.tmp $@
else
# nvcc declares its own version of PTX, but needs it only for a hint. Assembling checks that.
backends/cuda/kernels.ptx: backends/gpu/module.cu $(gpu_kernel_sources) config.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) -ptx -arch=$(CUDA_PTX_ARCH) \
	    -I$(top_srcdir) $(NVCCFLAGS) backends/gpu/module.cu -o $@.new && \
	    sed -e 's/^\.version .*/.version 7.0/' -e '/\.pragma "used_bytes_mask/d' $@.new >$(@D)/older.ptx && rm $@.new && \
	    $(NVCC) -cubin -Xptxas -O0 -arch=$(CUDA_PTX_ARCH) $(@D)/older.ptx -o /dev/null && \
	    mv $(@D)/older.ptx $@

backends/cuda/kernels.fatbin: backends/gpu/module.cu $(gpu_kernel_sources) config.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) -fatbin -Xfatbin -compress-all $(CUDA_TARGETS) \
	    -I$(top_srcdir) $(NVCCFLAGS) backends/gpu/module.cu -o $@

backends/cuda/cuda_kernels.c: backends/cuda/kernels.fatbin backends/cuda/kernels.ptx tools/embed
	$(AM_V_GEN){ $(top_srcdir)/tools/embed cuda_machine_code backends/cuda/kernels.fatbin && \
	    $(embed_ptx); } >$@.tmp && mv $@.tmp $@
endif
endif
CLEANFILES += backends/cuda/kernels.fatbin backends/cuda/kernels.ptx backends/cuda/cuda_kernels.c
EXTRA_DIST += backends/cuda/compile-ptx tools/kernel-report
