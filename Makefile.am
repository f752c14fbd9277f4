ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(top_srcdir) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS) $(PREFIX_MAP_CFLAGS)

# Each folder's local.mk adds to these.
bin_PROGRAMS =
noinst_LTLIBRARIES =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
check_LTLIBRARIES =
check_PROGRAMS =
check_SCRIPTS =
TESTS =
EXTRA_DIST =
BUILT_SOURCES =
CLEANFILES =

TEST_EXTENSIONS = .py
EXTRA_DIST += README.md docs quickstart tools/install-packages
EXTRA_DIST += tools/before-after tools/benchmark tools/check-includes tools/ladder
EXTRA_DIST += mypy.ini tools/retrain tools/scoring tools/training
EXTRA_DIST += tests/leaks.supp tests/quality.tsv

include src/denoise/local.mk
include base/local.mk
include kernels/local.mk
include backends/local.mk
include backends/gpu/local.mk
include backends/cuda/local.mk
include backends/rocm/local.mk
include backends/vulkan/local.mk
include tests/unit/local.mk
include tests/standin/local.mk
include tests/vulkan/local.mk
include tests/interpreter/local.mk
include tests/gpu-check.mk
include tools/train/local.mk
include src/vapoursynth/local.mk
include examples/local.mk
include docs/local.mk
include man/local.mk

if BUILD_PROGRAM
include src/media/local.mk
include src/cli/local.mk
include tests/cli/local.mk
include tests/media/local.mk
include completions/local.mk
else
dist-hook:
	@echo 'The tarball would be incomplete; configure without --disable-program.' >&2; exit 1
endif
