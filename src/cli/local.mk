bin_PROGRAMS += avdenoise
avdenoise_LDADD = libmedia.la libavdenoise.la
avdenoise_SOURCES = \
	src/cli/device.c \
	src/cli/device.h \
	src/cli/diagnostics.c \
	src/cli/diagnostics.h \
	src/cli/main.c \
	src/cli/message.c \
	src/cli/message.h \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/output_file.c \
	src/cli/output_file.h \
	src/cli/progress.c \
	src/cli/progress.h \
	src/cli/signals.c \
	src/cli/signals.h
