if HAVE_CHECK
check_LTLIBRARIES += tests/unit/libsupport.la
tests_unit_libsupport_la_LIBADD = libdenoise.la $(CHECK_LIBS)
tests_unit_libsupport_la_SOURCES = \
    tests/support/dsp_cases.c tests/support/dsp_cases.h \
    tests/support/nlmeans_formula.c tests/support/nlmeans_formula.h \
    tests/support/runner.c tests/support/runner.h \
    tests/support/versions.h \
    tests/support/video.c tests/support/video.h
AM_CPPFLAGS += $(CHECK_CFLAGS)

# A program that names no sources and no libraries has its own .c file and these.
LDADD = tests/unit/libsupport.la
unit_tests = \
    tests/unit/test_abi \
    tests/unit/test_allocation \
    tests/unit/test_api \
    tests/unit/test_backend \
    tests/unit/test_base \
    tests/unit/test_denoiser \
    tests/unit/test_fields \
    tests/unit/test_handles \
    tests/unit/test_helper \
    tests/unit/test_kernels \
    tests/unit/test_motion_vector \
    tests/unit/test_nlmeans \
    tests/unit/test_nlmeans_vector \
    tests/unit/test_noise \
    tests/unit/test_probe \
    tests/unit/test_real_noise \
    tests/unit/test_repairs \
    tests/unit/test_vector \
    tests/unit/test_zones
check_PROGRAMS += $(unit_tests) tests/unit/time_vector
TESTS += $(unit_tests)

tests_unit_test_allocation_LDFLAGS = \
    -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=mmap,--wrap=mmap64
else
TESTS += tests/unit/check-is-missing
endif
EXTRA_DIST += tests/unit/check-is-missing
