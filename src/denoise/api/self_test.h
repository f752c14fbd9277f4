/* Compares a processor with the plain C reference. A wrong answer is ERROR_DEVICE. */
#ifndef SRC_DENOISE_API_SELF_TEST_H
#define SRC_DENOISE_API_SELF_TEST_H

#include "backends/backend.h"
#include "src/avdenoise.h"

/* One tiny job, for the probe. */
Error self_test_briefly(Processor *processor);

/* As avd_device_self_test(). */
Error self_test(Processor *processor, const avd_format *format, const avd_settings *wanted,
                double *psnr);

#endif
