libdenoise_la_SOURCES += \
    kernels/constants.h kernels/list.h \
    kernels/cpu/aggregate.c kernels/cpu/aggregate.h \
    kernels/cpu/cells.c kernels/cpu/cells.h \
    kernels/cpu/dsp.c kernels/cpu/dsp.h \
    kernels/cpu/features.c kernels/cpu/features.h \
    kernels/cpu/field.c kernels/cpu/field.h \
    kernels/cpu/fixed.h \
    kernels/cpu/gain.c kernels/cpu/gain.h \
    kernels/cpu/guide.c kernels/cpu/guide.h \
    kernels/cpu/lanes.h \
    kernels/cpu/layers.c \
    kernels/cpu/motion.c kernels/cpu/motion.h \
    kernels/cpu/motion_dsp.c kernels/cpu/motion_dsp.h \
    kernels/cpu/nlmeans.c kernels/cpu/nlmeans.h \
    kernels/cpu/nlmeans_dsp.c kernels/cpu/nlmeans_dsp.h \
    kernels/cpu/nlmeans_template.h \
    kernels/cpu/pyramid.c kernels/cpu/pyramid.h \
    kernels/cpu/search.c kernels/cpu/search.h \
    kernels/cpu/search_template.h \
    kernels/cpu/trace.c \
    kernels/cpu/tracking.c \
    kernels/cpu/transform.c \
    kernels/cpu/tube.c kernels/cpu/tube.h \
    kernels/motion_constants.h \
    kernels/nlmeans_constants.h \
    kernels/recipe.h \
    kernels/surface.c kernels/surface.h \
    kernels/tables.c kernels/tables.h \
    kernels/types.h \
    kernels/weights.c \
    kernels/weights/chroma.inc \
    kernels/weights/luma.inc \
    kernels/weights/pilot.inc \
    kernels/weights/quick.inc \
    kernels/weights/wide.inc

if HAVE_AVX2
noinst_LTLIBRARIES += libavx2.la
libdenoise_la_LIBADD += libavx2.la
libavx2_la_CFLAGS = $(libdenoise_la_CFLAGS) $(AVX2_CFLAGS)
libavx2_la_SOURCES = \
    kernels/cpu/x86/aggregate_avx2.c \
    kernels/cpu/x86/avx2.h \
    kernels/cpu/x86/field_avx2.c \
    kernels/cpu/x86/gain_avx2.c \
    kernels/cpu/x86/guide_avx2.c \
    kernels/cpu/x86/nlmeans_avx2.c \
    kernels/cpu/x86/pyramid_avx2.c \
    kernels/cpu/x86/search_avx2.c \
    kernels/cpu/x86/tracking_avx2.c \
    kernels/cpu/x86/transform_avx2.c \
    kernels/cpu/x86/words.h
endif

if HAVE_NEON
libdenoise_la_SOURCES += \
    kernels/cpu/arm/aggregate_neon.c \
    kernels/cpu/arm/field_neon.c \
    kernels/cpu/arm/gain_neon.c \
    kernels/cpu/arm/guide_neon.c \
    kernels/cpu/arm/neon.h \
    kernels/cpu/arm/nlmeans_neon.c \
    kernels/cpu/arm/pyramid_neon.c \
    kernels/cpu/arm/rows.h \
    kernels/cpu/arm/search_neon.c \
    kernels/cpu/arm/tracking_neon.c \
    kernels/cpu/arm/transform_neon.c
endif
