#ifndef SRC_DENOISE_API_BENCHMARK_H
#define SRC_DENOISE_API_BENCHMARK_H

#include "backends/backend.h"
#include "src/avdenoise.h"

/* As avd_device_benchmark(). */
Error benchmark(Processor *processor, avd_format *format, const avd_settings *wanted,
                avd_speed *speed, avd_pass_callback *each_pass, void *opaque);

#endif
