noinst_LTLIBRARIES += libmedia.la
libmedia_la_CPPFLAGS = $(AM_CPPFLAGS) $(FFMPEG_CFLAGS)
libmedia_la_LIBADD = $(FFMPEG_LIBS)
libmedia_la_SOURCES = \
	src/media/compat.h \
	src/media/components.c \
	src/media/components.h \
	src/media/container.c \
	src/media/container.h \
	src/media/converter.c \
	src/media/converter.h \
	src/media/encoder.c \
	src/media/encoder.h \
	src/media/file_io.c \
	src/media/file_io.h \
	src/media/filter.c \
	src/media/filter.h \
	src/media/formats.c \
	src/media/formats.h \
	src/media/frame_pool.c \
	src/media/frame_pool.h \
	src/media/header.c \
	src/media/header.h \
	src/media/images.c \
	src/media/images.h \
	src/media/input.c \
	src/media/input.h \
	src/media/interleaver.c \
	src/media/interleaver.h \
	src/media/layout.h \
	src/media/media.h \
	src/media/metadata.c \
	src/media/metadata.h \
	src/media/output.c \
	src/media/output.h \
	src/media/pipeline.c \
	src/media/pixels.c \
	src/media/pixels.h \
	src/media/recoder.c \
	src/media/recoder.h \
	src/media/recoder_audio.c \
	src/media/recoder_text.c \
	src/media/report.c \
	src/media/report.h \
	src/media/streams.c \
	src/media/streams.h \
	src/media/timeline.c \
	src/media/timeline.h \
	src/media/video_stream.c \
	src/media/video_stream.h \
	src/media/workspace.c \
	src/media/workspace.h \
	src/media/y4m.c \
	src/media/y4m.h
