if HAVE_CHECK
check_PROGRAMS += tests/media/test_workspace
TESTS += tests/media/test_workspace
tests_media_test_workspace_CPPFLAGS = $(AM_CPPFLAGS) $(FFMPEG_CFLAGS)
tests_media_test_workspace_LDADD = libmedia.la $(LDADD)
endif
