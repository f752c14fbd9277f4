# `make gpu-check-kit` fills gpu-check/ with all that a machine with a GPU needs for the check.
check_PROGRAMS += gpu-check/gpu-diagnose
gpu_check_gpu_diagnose_LDADD = libdenoise.la
gpu_check_gpu_diagnose_SOURCES = \
    src/cli/device.c \
    src/cli/diagnostics.c \
    src/cli/console/escape.c \
    src/cli/options/ffmpeg_spelling.c \
    src/cli/console/message.c \
    src/cli/options/option_table.c \
    src/cli/options/options.c \
    src/cli/console/results.c \
    src/cli/options/values.c \
    tests/gpu-diagnose.c

# Vulkan's loader goes along if it is here, since a server often has only the driver.
gpu-check-kit: $(BUILT_SOURCES)
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) gpu-check/gpu-diagnose$(EXEEXT)
	$(AM_V_GEN)$(INSTALL_SCRIPT) $(srcdir)/tests/gpu-check gpu-check/gpu-check
	$(AM_V_at)loader=$$($(CC) -print-file-name=libvulkan.so.1); \
	test ! -f "$$loader" || $(INSTALL_DATA) "$$loader" gpu-check/libvulkan.so.1
.PHONY: gpu-check-kit

EXTRA_DIST += tests/gpu-check
CLEANFILES += gpu-check/gpu-check gpu-check/libvulkan.so.1
