cli_tests = \
	tests/cli/usage/test_batches.py \
	tests/cli/files/test_cases.py \
	tests/cli/files/test_containers.py \
	tests/cli/files/test_copiers.py \
	tests/cli/files/test_damage.py \
	tests/cli/usage/test_devices.py \
	tests/cli/usage/test_drivers.py \
	tests/cli/files/test_encoders.py \
	tests/cli/usage/test_errors.py \
	tests/cli/usage/test_folders.py \
	tests/cli/files/test_formats.py \
	tests/cli/usage/test_grain.py \
	tests/cli/files/test_hard_cases.py \
	tests/cli/files/test_image_labels.py \
	tests/cli/files/test_inputs.py \
	tests/cli/usage/test_looking.py \
	tests/cli/files/test_matrix.py \
	tests/cli/usage/test_memory.py \
	tests/cli/usage/test_messages.py \
	tests/cli/usage/test_output_file.py \
	tests/cli/usage/test_parts.py \
	tests/cli/usage/test_pictures.py \
	tests/cli/usage/test_pipes.py \
	tests/cli/usage/test_presets.py \
	tests/cli/usage/test_preview.py \
	tests/cli/usage/test_profiles.py \
	tests/cli/usage/test_ranges.py \
	tests/cli/usage/test_recipes.py \
	tests/cli/usage/test_repairs.py \
	tests/cli/usage/test_resume.py \
	tests/cli/files/test_riders.py \
	tests/cli/files/test_sequences.py \
	tests/cli/files/test_shapes.py \
	tests/cli/files/test_timing.py \
	tests/cli/usage/test_typing.py \
	tests/cli/usage/test_zones.py

TESTS += $(cli_tests)
EXTRA_DIST += $(cli_tests) tests/cli/harness.py tests/cli/make-ordinary-files tests/cli/run
EXTRA_DIST += tests/cli/failing_disk.c tests/cli/make-hard-files tests/cli/structure.py
EXTRA_DIST += tests/cli/stored-parts

clean-local:
	rm -rf test-files

PY_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
PY_LOG_COMPILER = $(SHELL) $(top_srcdir)/tests/cli/run $(abs_builddir)/avdenoise$(EXEEXT)
