/* What programs built against the first release have compiled in. None of it may ever change. */
#include "base/common.h"
#include "src/avdenoise.h"
#include "tests/support/runner.h"

typedef struct Fact {
    const char *name;
    long found, expected;
} Fact;

// clang-format off
#define VALUE(name, expected)     {#name, name, expected}
#define AT(type, member, offset)  {#type "." #member, offsetof(type, member), offset}
// clang-format on

static const Fact values[] = {
    VALUE(AVD_AGAIN, 1),           VALUE(AVD_END, 2),
    VALUE(AVD_ERROR_ARGUMENT, -1), VALUE(AVD_ERROR_NO_BACKEND, -6),
    VALUE(AVD_ERROR_THREAD, -10),  VALUE(AVD_LOG_DEBUG, 2),
    VALUE(AVD_COLOR_YUV, 1),       VALUE(AVD_PRESET_MEDIUM, 2),
    VALUE(AVD_PRESET_VERYSLOW, 4), VALUE(AVD_ALGORITHM_NLMEANS, 1),
    VALUE(AVD_ALGORITHM_NONE, 2),  VALUE(AVD_DEVICE_FAULTY, 4),
    VALUE(AVD_FRAME_REPEAT, 2),    VALUE(AVD_BEST_DEVICE, -1),
    VALUE(AVD_PRESET_RADIUS, -1),  VALUE(AVD_MAX_PLANES, 3),
    VALUE(sizeof(avd_noise), 44),
};

/* Where pointers have 64 bits. */
static const Fact offsets[] = {
    AT(avd_device_options, threads, 32),
    AT(avd_device_options, index, 48),
    AT(avd_device_options, probe_helper, 64),
    AT(avd_device_info, memory, 32),
    AT(avd_device_info, flags, 44),
    AT(avd_format, depth, 20),
    AT(avd_format, chroma_shift_y, 28),
    AT(avd_settings, sigma, 32),
    AT(avd_settings, preset, 48),
    AT(avd_settings, patch_radius, 64),
    AT(avd_speed, serial_share, 16),
    AT(avd_planes, stride, 24),
    AT(avd_frame_info, noise, 20),
    AT(avd_noise, by_brightness, 12),
};

START_TEST(constants_and_layouts_stay)
{
    const Fact *fact = _i < COUNT_OF(values) ? &values[_i] : &offsets[_i - COUNT_OF(values)];
    ck_assert_msg(fact->found == fact->expected, "%s is %ld", fact->name, fact->found);
}
END_TEST

const char *add_tests(TCase *tests)
{
    const int facts = COUNT_OF(values) + (sizeof(void *) == 8 ? COUNT_OF(offsets) : 0);
    tcase_add_loop_test(tests, constants_and_layouts_stay, 0, facts);
    return NULL;
}
