cli_tests = \
	tests/cli/test_batches.py \
	tests/cli/test_cases.py \
	tests/cli/test_containers.py \
	tests/cli/test_copiers.py \
	tests/cli/test_damage.py \
	tests/cli/test_devices.py \
	tests/cli/test_drivers.py \
	tests/cli/test_encoders.py \
	tests/cli/test_errors.py \
	tests/cli/test_formats.py \
	tests/cli/test_grain.py \
	tests/cli/test_hard_cases.py \
	tests/cli/test_image_labels.py \
	tests/cli/test_inputs.py \
	tests/cli/test_looking.py \
	tests/cli/test_matrix.py \
	tests/cli/test_memory.py \
	tests/cli/test_messages.py \
	tests/cli/test_output_file.py \
	tests/cli/test_parts.py \
	tests/cli/test_pictures.py \
	tests/cli/test_pipes.py \
	tests/cli/test_presets.py \
	tests/cli/test_ranges.py \
	tests/cli/test_recipes.py \
	tests/cli/test_resume.py \
	tests/cli/test_riders.py \
	tests/cli/test_sequences.py \
	tests/cli/test_shapes.py \
	tests/cli/test_timing.py \
	tests/cli/test_typing.py

TESTS += $(cli_tests)
EXTRA_DIST += $(cli_tests) tests/cli/harness.py tests/cli/make-ordinary-files tests/cli/run
EXTRA_DIST += tests/cli/failing_disk.c tests/cli/make-hard-files tests/cli/structure.py
EXTRA_DIST += tests/cli/stored-parts

clean-local:
	rm -rf test-files

PY_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
PY_LOG_COMPILER = $(SHELL) $(top_srcdir)/tests/cli/run $(abs_builddir)/avdenoise$(EXEEXT)
