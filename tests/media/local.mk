if HAVE_CHECK
media_tests = tests/media/test_parsers tests/media/test_relay tests/media/test_workspace \
	tests/media/test_hardware_codecs
check_PROGRAMS += $(media_tests)
TESTS += $(media_tests)
tests_media_test_parsers_SOURCES = tests/media/test_parsers.c tests/media/remake.c \
	tests/media/remake.h
tests_media_test_parsers_CPPFLAGS = $(AM_CPPFLAGS) $(FFMPEG_CFLAGS)
tests_media_test_parsers_LDADD = libmedia.la $(LDADD)
tests_media_test_relay_LDADD = libmedia.la $(LDADD)
tests_media_test_workspace_CPPFLAGS = $(AM_CPPFLAGS) $(FFMPEG_CFLAGS)
tests_media_test_workspace_LDADD = libmedia.la $(LDADD)
tests_media_test_hardware_codecs_CPPFLAGS = $(AM_CPPFLAGS) $(FFMPEG_CFLAGS)
tests_media_test_hardware_codecs_LDADD = libmedia.la $(LDADD)
endif
