if HAVE_VAPOURSYNTH
vapoursynth_LTLIBRARIES = libvsavdenoise.la
libvsavdenoise_la_CPPFLAGS = $(AM_CPPFLAGS) $(VAPOURSYNTH_CFLAGS)
libvsavdenoise_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libvsavdenoise_la_LDFLAGS = -module -avoid-version -shared -no-undefined
libvsavdenoise_la_LIBADD = libavdenoise.la
libvsavdenoise_la_SOURCES = \
    src/vapoursynth/arguments.c src/vapoursynth/arguments.h \
    src/vapoursynth/instance.c src/vapoursynth/instance.h \
    src/vapoursynth/nodes.c src/vapoursynth/nodes.h \
    src/vapoursynth/plugin.c \
    src/vapoursynth/seeker.c src/vapoursynth/seeker.h \
    src/vapoursynth/frame_cache.c src/vapoursynth/frame_cache.h \
    src/vapoursynth/stream.c src/vapoursynth/stream.h

# Libtool links the plug-in again as it installs it, so the library has to be there first. Automake
# would drop its own rule for a target that is named outright.
install_plugin = install-vapoursynthLTLIBRARIES
$(install_plugin): install-libLTLIBRARIES

# Nothing links to a plug-in. Without the .la file, Libtool no longer knows what to uninstall.
install-data-hook:
	rm -f '$(DESTDIR)$(vapoursynthdir)/libvsavdenoise.la'
uninstall-local:
	rm -f '$(DESTDIR)$(vapoursynthdir)/libvsavdenoise.so'
endif

if BUILD_PROGRAM
TESTS += tests/vapoursynth/test_plugin.py
endif
EXTRA_DIST += tests/vapoursynth/test_plugin.py tests/vapoursynth/host.py tools/time-vapoursynth
