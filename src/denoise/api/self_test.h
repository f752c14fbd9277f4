/* Compares a processor with the plain C reference. A wrong answer is ERROR_DEVICE. */
#ifndef SRC_DENOISE_API_SELF_TEST_H
#define SRC_DENOISE_API_SELF_TEST_H

#include "backends/probe.h"
#include "src/avdenoise.h"

/* For the probe: two tiny clips, of 8 bits and of 16, with the settings that `job` stands for. */
Error self_test_describe(char job[PROBE_JOB_SIZE], const avd_settings *settings);
Error self_test_briefly(Processor *processor, const char *job);

/* As avd_device_self_test(). */
Error self_test(Processor *processor, const avd_format *format, const avd_settings *wanted,
                double *psnr);

#endif
