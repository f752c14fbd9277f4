# The program and the tests link this, and the installed library is its public part.
noinst_LTLIBRARIES += libdenoise.la
libdenoise_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libdenoise_la_LIBADD =
libdenoise_la_SOURCES = \
    src/denoise/api/api.c src/denoise/api/api.h \
    src/denoise/api/api_cache.c \
    src/denoise/api/api_denoiser.c \
    src/denoise/api/api_device.c \
    src/denoise/api/api_probe.c \
    src/denoise/api/benchmark.c src/denoise/api/benchmark.h \
    src/denoise/api/clip.c src/denoise/api/clip.h \
    src/denoise/api/self_test.c src/denoise/api/self_test.h \
    src/denoise/noise/classes.h \
    src/denoise/noise/inset.c src/denoise/noise/inset.h \
    src/denoise/noise/layer.h \
    src/denoise/noise/nlmeans_weights.c src/denoise/noise/nlmeans_weights.h \
    src/denoise/noise/noise_model.c src/denoise/noise/noise_model.h \
    src/denoise/noise/noise_survey.c src/denoise/noise/noise_survey.h \
    src/denoise/noise/noise_table.c src/denoise/noise/noise_table.h \
    src/denoise/noise/quantile.c src/denoise/noise/quantile.h \
    src/denoise/noise/safeguards.c src/denoise/noise/safeguards.h \
    src/denoise/noise/survey_network.c src/denoise/noise/survey_network.h \
    src/denoise/noise/trained_gain.c src/denoise/noise/trained_gain.h \
    src/denoise/plan/explain.c src/denoise/plan/explain.h \
    src/denoise/plan/motion_passes.c \
    src/denoise/plan/passes.c src/denoise/plan/passes.h \
    src/denoise/plan/planner.c src/denoise/plan/planner.h \
    src/denoise/plan/presets.c src/denoise/plan/presets.h \
    src/denoise/plan/schedule.c src/denoise/plan/schedule.h \
    src/denoise/plan/settings.c src/denoise/plan/settings.h \
    src/denoise/repair/dither.h \
    src/denoise/repair/dust.c src/denoise/repair/dust.h \
    src/denoise/repair/exposure.c src/denoise/repair/exposure.h \
    src/denoise/repair/flicker.c src/denoise/repair/flicker.h \
    src/denoise/repair/hot_pixels.c src/denoise/repair/hot_pixels.h \
    src/denoise/repair/mask.h \
    src/denoise/repair/neighbour.h \
    src/denoise/repair/speck.c src/denoise/repair/speck.h \
    src/denoise/repair/speck_facts.c src/denoise/repair/speck_facts.h \
    src/denoise/repair/speckle.c src/denoise/repair/speckle.h \
    src/denoise/repair/speckle_watch.c src/denoise/repair/speckle_watch.h \
    src/denoise/repair/stripes.c src/denoise/repair/stripes.h \
    src/denoise/repair/suspects.c src/denoise/repair/suspects.h \
    src/denoise/stream/bars.c src/denoise/stream/bars.h \
    src/denoise/stream/camera.c src/denoise/stream/camera.h \
    src/denoise/stream/coarse.c src/denoise/stream/coarse.h \
    src/denoise/stream/combing.c src/denoise/stream/combing.h \
    src/denoise/stream/cuts.c src/denoise/stream/cuts.h \
    src/denoise/stream/denoiser.c src/denoise/stream/denoiser.h \
    src/denoise/stream/frame_copy.c src/denoise/stream/frame_copy.h \
    src/denoise/stream/repeats.c src/denoise/stream/repeats.h \
    src/denoise/stream/restorer.c src/denoise/stream/restorer.h \
    src/denoise/stream/scan.c src/denoise/stream/scan.h \
    src/denoise/stream/splitter.c src/denoise/stream/splitter.h \
    src/denoise/stream/transfer.c src/denoise/stream/transfer.h \
    src/denoise/stream/understudy.c src/denoise/stream/understudy.h \
    src/denoise/stream/window.c src/denoise/stream/window.h \
    src/denoise/stream/zones.c src/denoise/stream/zones.h

# Raise the first and the last number when the API grows, which keeps the soname.
lib_LTLIBRARIES = libavdenoise.la
libavdenoise_la_SOURCES =
libavdenoise_la_LIBADD = libdenoise.la
libavdenoise_la_LDFLAGS = -version-info 1:0:1 -no-undefined -export-symbols-regex '^avd_' -pthread
include_HEADERS = src/avdenoise.h

# It belongs to one build of the library, and so lies beside it.
helperdir = $(libdir)/libavdenoise0
helper_PROGRAMS = avdenoise-probe
avdenoise_probe_SOURCES = src/probe/main.c
avdenoise_probe_LDADD = libavdenoise.la

# Automake would drop its own rule for an object that is named outright.
probe_object = src/denoise/api/libdenoise_la-api_probe.lo
$(probe_object): folders.h

# Only make expands the folders in full.
folders.h: Makefile
	$(AM_V_GEN)echo '#define PROBE_HELPER "$(helperdir)/avdenoise-probe$(EXEEXT)"' >$@.tmp && \
	    if cmp -s $@.tmp $@; then rm $@.tmp; else mv $@.tmp $@; fi
CLEANFILES += folders.h

nodist_pkgconfig_DATA = avdenoise.pc
EXTRA_DIST += src/avdenoise.pc.in
