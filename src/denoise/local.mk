# The program and the tests link this, and the installed library is its public part.
noinst_LTLIBRARIES += libdenoise.la
libdenoise_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libdenoise_la_LIBADD =
libdenoise_la_SOURCES = \
    src/denoise/api.c src/denoise/api.h \
    src/denoise/api_cache.c \
    src/denoise/api_denoiser.c \
    src/denoise/api_device.c \
    src/denoise/api_probe.c \
    src/denoise/bars.c src/denoise/bars.h \
    src/denoise/benchmark.c src/denoise/benchmark.h \
    src/denoise/clip.c src/denoise/clip.h \
    src/denoise/cuts.c src/denoise/cuts.h \
    src/denoise/denoiser.c src/denoise/denoiser.h \
    src/denoise/explain.c src/denoise/explain.h \
    src/denoise/motion_planner.c src/denoise/motion_planner.h \
    src/denoise/noise_model.c src/denoise/noise_model.h \
    src/denoise/noise_survey.c src/denoise/noise_survey.h \
    src/denoise/noise_table.c src/denoise/noise_table.h \
    src/denoise/pass_list.h \
    src/denoise/planner.c src/denoise/planner.h \
    src/denoise/presets.c src/denoise/presets.h \
    src/denoise/quantile.c src/denoise/quantile.h \
    src/denoise/repeats.c src/denoise/repeats.h \
    src/denoise/self_test.c src/denoise/self_test.h \
    src/denoise/settings.c src/denoise/settings.h \
    src/denoise/transfer.c src/denoise/transfer.h \
    src/denoise/weighing.c src/denoise/weighing.h \
    src/denoise/window.c src/denoise/window.h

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
probe_object = src/denoise/libdenoise_la-api_probe.lo
$(probe_object): folders.h

# Only make expands the folders in full.
folders.h: Makefile
	$(AM_V_GEN)echo '#define PROBE_HELPER "$(helperdir)/avdenoise-probe$(EXEEXT)"' >$@.tmp && \
	    if cmp -s $@.tmp $@; then rm $@.tmp; else mv $@.tmp $@; fi
CLEANFILES += folders.h

nodist_pkgconfig_DATA = avdenoise.pc
EXTRA_DIST += src/avdenoise.pc.in
