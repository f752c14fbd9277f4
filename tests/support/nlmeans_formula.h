/* Non-local means as docs/nlmeans.md states it: in floating point, one sample at a time. */
#ifndef TESTS_SUPPORT_NLMEANS_FORMULA_H
#define TESTS_SUPPORT_NLMEANS_FORMULA_H

#include "tests/support/video.h"

/* For one scene, a known sigma and a preset that does not track its cells. */
Video nlmeans_by_formula(const Video *noisy, const avd_settings *settings);

#endif
