libdenoise_la_SOURCES += \
    kernels/constants.h kernels/list.h \
    kernels/cpu/tubes/aggregate.c kernels/cpu/tubes/aggregate.h \
    kernels/cpu/tubes/cells.c kernels/cpu/tubes/cells.h \
    kernels/cpu/tubes/dsp.c kernels/cpu/tubes/dsp.h \
    kernels/cpu/features.c kernels/cpu/features.h \
    kernels/cpu/motion/field.c kernels/cpu/motion/field.h \
    kernels/cpu/fixed.h \
    kernels/cpu/tubes/flicker.c \
    kernels/cpu/tubes/gain.c kernels/cpu/tubes/gain.h \
    kernels/cpu/tubes/guide.c kernels/cpu/tubes/guide.h \
    kernels/cpu/lanes.h \
    kernels/cpu/nlmeans/layers.c \
    kernels/cpu/motion/motion.c kernels/cpu/motion/motion.h \
    kernels/cpu/motion/motion_dsp.c kernels/cpu/motion/motion_dsp.h \
    kernels/cpu/nlmeans/nlmeans.c kernels/cpu/nlmeans/nlmeans.h \
    kernels/cpu/nlmeans/nlmeans_dsp.c kernels/cpu/nlmeans/nlmeans_dsp.h \
    kernels/cpu/nlmeans/nlmeans_template.h \
    kernels/cpu/motion/pyramid.c kernels/cpu/motion/pyramid.h \
    kernels/cpu/motion/search.c kernels/cpu/motion/search.h \
    kernels/cpu/motion/search_template.h \
    kernels/cpu/tubes/paths_template.h \
    kernels/cpu/tubes/trace.c kernels/cpu/tubes/trace_template.h \
    kernels/cpu/tubes/tracking.c \
    kernels/cpu/tubes/transform.c \
    kernels/cpu/tubes/tube.c kernels/cpu/tubes/tube.h \
    kernels/motion_constants.h \
    kernels/nlmeans_constants.h \
    kernels/recipe.h \
    kernels/surface.c kernels/surface.h \
    kernels/tables.c kernels/tables.h \
    kernels/types.h \
    kernels/weights/chroma.inc \
    kernels/weights/dust.inc \
    kernels/weights/luma.inc \
    kernels/weights/pilot.inc \
    kernels/weights/quick.inc \
    kernels/weights/survey.inc \
    kernels/weights/wide.inc

if HAVE_AVX2
noinst_LTLIBRARIES += libavx2.la
libdenoise_la_LIBADD += libavx2.la
libavx2_la_CFLAGS = $(libdenoise_la_CFLAGS) $(AVX2_CFLAGS)
libavx2_la_SOURCES = \
    kernels/cpu/x86/aggregate_avx2.c \
    kernels/cpu/x86/aggregate_template.h \
    kernels/cpu/x86/avx2.h \
    kernels/cpu/x86/field_avx2.c \
    kernels/cpu/x86/gain_template.h \
    kernels/cpu/x86/guide_template.h \
    kernels/cpu/x86/nlmeans_avx2.c \
    kernels/cpu/x86/pyramid_avx2.c \
    kernels/cpu/x86/search_avx2.c \
    kernels/cpu/x86/spectrum_avx2.c \
    kernels/cpu/x86/time_template.h \
    kernels/cpu/x86/trace_avx2.c \
    kernels/cpu/x86/tracking_avx2.c \
    kernels/cpu/x86/transform_avx2.c \
    kernels/cpu/x86/words.h
endif

if HAVE_AVX512
noinst_LTLIBRARIES += libavx512.la
libdenoise_la_LIBADD += libavx512.la
libavx512_la_CFLAGS = $(libdenoise_la_CFLAGS) $(AVX512_CFLAGS)
libavx512_la_SOURCES = \
    kernels/cpu/x86/aggregate_avx512.c \
    kernels/cpu/x86/search_avx512.c \
    kernels/cpu/x86/spectrum_avx512.c \
    kernels/cpu/x86/trace_avx512.c \
    kernels/cpu/x86/tracking_avx512.c \
    kernels/cpu/x86/transform_avx512.c \
    kernels/cpu/x86/words512.h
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
