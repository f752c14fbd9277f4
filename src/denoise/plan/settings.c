#include "src/denoise/plan/settings.h"

#include <math.h>

#include "base/common.h"

_Static_assert(AVD_MAX_TEMPORAL_RADIUS == MAX_TEMPORAL_RADIUS &&
                   AVD_MAX_SEARCH_RADIUS == MAX_SEARCH_RADIUS &&
                   AVD_MAX_PATCH_RADIUS == MAX_PATCH_RADIUS,
               "the kernels have room for the API's radii");

/* A larger picture has so little detail in a cell that the vectors of half its size will do, at the
 * quick effort and at the normal one. */
#define QUICK_AREA  (1600 * 900)
#define NORMAL_AREA (2560 * 1600)

static bool within(double value, double low, double high)
{
    return value >= low && value <= high;
}

static Error check_format(const avd_format *format)
{
    if (format->width < 1 || format->height < 1)
        return ERROR_ARGUMENT;
    if (format->width > AVD_MAX_SIDE || format->height > AVD_MAX_SIDE ||
        format->width * format->height > AVD_MAX_AREA)
        return ERROR_TOO_LARGE;
    const bool yuv = format->color == AVD_COLOR_YUV && within(format->chroma_shift_x, 0, 2) &&
                     within(format->chroma_shift_y, 0, 2);
    if (!within(format->depth, 8, 16) || !(yuv || format->color == AVD_COLOR_GRAY))
        return ERROR_UNSUPPORTED;
    return OK;
}

static bool radius_valid(const avd_settings *settings, int radius, int most)
{
    return radius == AVD_PRESET_RADIUS ||
           (settings->algorithm == AVD_ALGORITHM_NLMEANS && within(radius, 0, most));
}

static bool profile_valid(const avd_profile *profile)
{
    bool valid = true;
    for (int p = 0; p < AVD_MAX_PLANES; p++) {
        valid &= within(profile->noise[p].sigma, 0, AVD_MAX_SIGMA);
        for (int bin = 0; bin < AVD_BRIGHTNESS_BINS; bin++)
            valid &= within(profile->noise[p].by_brightness[bin], -1, AVD_MAX_SIGMA);
        for (int i = 0; i < AVD_SPECTRUM_SIZE; i++)
            valid &= within(profile->spectra[p][i], 0, AVD_MAX_VARIANCE);
    }
    return valid;
}

static bool settings_valid(const avd_settings *settings)
{
    return (!settings->profile || (settings->sigma < 0 && profile_valid(settings->profile))) &&
           !settings->reserved && within(settings->strength, 0, AVD_MAX_STRENGTH) &&
           within(settings->luma_strength, 0, AVD_MAX_STRENGTH) &&
           within(settings->chroma_strength, 0, AVD_MAX_STRENGTH) &&
           within(settings->dust, 0, AVD_MAX_DUST) && within(settings->deflicker, 0, 1) &&
           within(settings->sigma, -INFINITY, AVD_MAX_SIGMA) && settings->first_frame >= 0 &&
           settings->first_frame <= LAST_FIRST_FRAME &&
           within(settings->preset, AVD_PRESET_VERYFAST, AVD_PRESET_VERYSLOW) &&
           within(settings->algorithm, AVD_ALGORITHM_TUBES, AVD_ALGORITHM_NONE) &&
           radius_valid(settings, settings->temporal_radius, AVD_MAX_TEMPORAL_RADIUS) &&
           radius_valid(settings, settings->search_radius, AVD_MAX_SEARCH_RADIUS) &&
           radius_valid(settings, settings->patch_radius, AVD_MAX_PATCH_RADIUS);
}

static int radius_or(int radius, int otherwise)
{
    return radius == AVD_PRESET_RADIUS ? otherwise : radius;
}

static Preset preset_of(const avd_settings *settings)
{
    if (settings->algorithm != AVD_ALGORITHM_NLMEANS)
        return presets[settings->preset];
    Preset preset = nlmeans_presets[settings->preset];
    Nlmeans *nlmeans = &preset.nlmeans;
    nlmeans->temporal_radius = radius_or(settings->temporal_radius, nlmeans->temporal_radius);
    nlmeans->search_radius = radius_or(settings->search_radius, nlmeans->search_radius);
    nlmeans->patch_radius = radius_or(settings->patch_radius, nlmeans->patch_radius);
    return preset;
}

Error settings_init(Settings *out, const avd_format *format, const avd_settings *settings)
{
    const Error error = check_format(format);
    if (error)
        return error;
    if (!settings_valid(settings))
        return ERROR_ARGUMENT;

    const int area = format->width * format->height;
    *out = (Settings){
        .planes = format->color == AVD_COLOR_GRAY ? 1 : 3,
        .measure = settings->sigma < 0 && !settings->profile,
        .has_profile = settings->profile != NULL,
        .full_size_from = area > NORMAL_AREA  ? MOTION_THOROUGH
                          : area > QUICK_AREA ? MOTION_NORMAL
                                              : MOTION_QUICK,
        .sigma = (float)fmax(settings->sigma, 0),
        .dust = (float)settings->dust,
        .deflicker = (float)settings->deflicker,
        .first_frame = settings->first_frame,
        .algorithm = settings->algorithm,
        .preset = preset_of(settings),
    };
    if (out->has_profile)
        out->profile = *settings->profile;
    if (out->algorithm == AVD_ALGORITHM_NONE)
        out->preset.round_count = 1;
    for (int p = 0; p < out->planes; p++) {
        const int shift_x = p ? format->chroma_shift_x : 0;
        const int shift_y = p ? format->chroma_shift_y : 0;
        out->shapes[p] = (PlaneShape){
            .width = ceil_div(format->width, 1 << shift_x),
            .height = ceil_div(format->height, 1 << shift_y),
            .shift_x = shift_x,
            .shift_y = shift_y,
            .depth = format->depth,
        };
        const double factor = p ? settings->chroma_strength : settings->luma_strength;
        out->strength[p] = settings->sigma == 0 ? 0 : (float)(settings->strength * factor);
    }
    return OK;
}
