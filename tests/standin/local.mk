# The stand-ins are programs to Automake, since Libtool would choose their names and folders.
standin_cflags = $(AM_CFLAGS) -fPIC -fvisibility=hidden
check_LTLIBRARIES += tests/standin/libcore.la
tests_standin_libcore_la_CFLAGS = $(standin_cflags)
tests_standin_libcore_la_SOURCES = \
    tests/standin/core.c tests/standin/core.h \
    tests/standin/execute.c tests/standin/execute.h \
    tests/standin/fiber.c tests/standin/fiber.h \
    tests/standin/prelude.h \
    tests/standin/rule.h \
    tests/standin/standin.h
tests_standin_libcore_la_LIBADD = $(standin_kernels)
tests_standin_libcore_la_DEPENDENCIES = $(standin_kernels)

# One object for each kernel.
standin_kernels = $(KERNEL_NAMES:%=tests/standin/kernels/%.lo)
$(standin_kernels): $(gpu_kernel_sources) tests/standin/prelude.h tests/standin/execute.h
	$(AM_V_CC)$(MKDIR_P) $(@D) && \
	    $(SHELL) $(top_srcdir)/kernels/gpu/generate standin $(@F:.lo=) >$(@:.lo=.c) && \
	    $(LTCOMPILE) $(standin_cflags) -c $(@:.lo=.c) -o $@
CLEANFILES += tests/standin/kernels/*.[co] tests/standin/kernels/*.lo tests/standin/kernels/.libs/*

standin_libraries = \
    tests/standin/cuda/libcuda.so.1 \
    tests/standin/cuda-incomplete/libcuda.so.1 \
    tests/standin/rocm/libamdhip64.so.7 \
    tests/standin/rocm-incomplete/libamdhip64.so.7
check_PROGRAMS += $(standin_libraries)
cuda_standin_sources = tests/standin/common_calls.c tests/standin/cuda_calls.c
cuda_standin_ldflags = -Wc,-shared -Wl,-soname,libcuda.so.1
rocm_standin_sources = tests/standin/common_calls.c tests/standin/hip_calls.c
rocm_standin_ldflags = -Wc,-shared -Wl,-soname,libamdhip64.so.7

tests_standin_cuda_libcuda_so_1_SOURCES = $(cuda_standin_sources)
tests_standin_cuda_libcuda_so_1_CFLAGS = $(standin_cflags)
tests_standin_cuda_libcuda_so_1_LDFLAGS = $(cuda_standin_ldflags)
tests_standin_cuda_libcuda_so_1_LDADD = tests/standin/libcore.la

tests_standin_cuda_incomplete_libcuda_so_1_SOURCES = $(cuda_standin_sources)
tests_standin_cuda_incomplete_libcuda_so_1_CFLAGS = $(standin_cflags) -DSTANDIN_INCOMPLETE
tests_standin_cuda_incomplete_libcuda_so_1_LDFLAGS = $(cuda_standin_ldflags)
tests_standin_cuda_incomplete_libcuda_so_1_LDADD = tests/standin/libcore.la

tests_standin_rocm_libamdhip64_so_7_SOURCES = $(rocm_standin_sources)
tests_standin_rocm_libamdhip64_so_7_CFLAGS = $(standin_cflags) -DSTANDIN_HIP
tests_standin_rocm_libamdhip64_so_7_LDFLAGS = $(rocm_standin_ldflags)
tests_standin_rocm_libamdhip64_so_7_LDADD = tests/standin/libcore.la

tests_standin_rocm_incomplete_libamdhip64_so_7_SOURCES = $(rocm_standin_sources)
tests_standin_rocm_incomplete_libamdhip64_so_7_CFLAGS = $(standin_cflags) -DSTANDIN_HIP -DSTANDIN_INCOMPLETE
tests_standin_rocm_incomplete_libamdhip64_so_7_LDFLAGS = $(rocm_standin_ldflags)
tests_standin_rocm_incomplete_libamdhip64_so_7_LDADD = tests/standin/libcore.la

check_PROGRAMS += tests/standin/check_cuda_api tests/standin/check_hip_api
TESTS += tests/standin/check_cuda_api tests/standin/check_hip_api
tests_standin_check_cuda_api_SOURCES = tests/standin/check_cuda_api.c tests/standin/same.h
tests_standin_check_cuda_api_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_HEADER_FLAGS)
tests_standin_check_cuda_api_LDADD =
tests_standin_check_hip_api_CPPFLAGS = $(AM_CPPFLAGS) $(ROCM_HEADER_FLAGS)
tests_standin_check_hip_api_LDADD =

if HAVE_CHECK
standin_tests = tests/standin/test_driver_calls tests/standin/test_planted
check_PROGRAMS += $(standin_tests)
tests_standin_test_driver_calls_SOURCES = tests/standin/test_driver_calls.c tests/standin/load.h
tests_standin_test_planted_LDADD = tests/standin/libcore.la $(LDADD)
TESTS += $(standin_tests)
TESTS += tests/standin/suite-on-cuda tests/standin/suite-on-rocm
endif
EXTRA_DIST += tests/standin/suite-on-cuda tests/standin/suite-on-rocm
