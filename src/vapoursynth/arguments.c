#include "src/vapoursynth/arguments.h"

#include <limits.h>
#include <string.h>

const char arguments_signature[] = "clip:vnode;"
                                   "preset:data:opt;"
                                   "strength:float:opt;"
                                   "luma_strength:float:opt;"
                                   "chroma_strength:float:opt;"
                                   "sigma:float:opt;"
                                   "algorithm:data:opt;"
                                   "temporal_radius:int:opt;"
                                   "search_radius:int:opt;"
                                   "patch_radius:int:opt;"
                                   "field_order:data:opt;"
                                   "backend:data:opt;"
                                   "device:int:opt;"
                                   "threads:int:opt;"
                                   "dust:float:opt;"
                                   "deflicker:float:opt;";

/* The names are in the order of their enumeration. */
typedef struct Choices {
    const char *key, *in_words, *names[6];
} Choices;

static const Choices presets = {"preset",
                                "veryfast, fast, medium, slow or veryslow",
                                {"veryfast", "fast", "medium", "slow", "veryslow"}};
static const Choices algorithms = {"algorithm", "tubes or nlmeans", {"tubes", "nlmeans"}};
static const Choices field_orders = {
    "field_order", "auto, progressive, tff or bff", {"auto", "progressive", "tff", "bff"}};

/* Each reader leaves the value alone if the argument is absent. */
static bool read_choice(Instance *instance, const VSMap *map, const Choices *choices, int *value)
{
    int absent;
    const char *name = instance->vs->mapGetData(map, choices->key, 0, &absent);
    if (absent)
        return true;
    for (*value = 0; choices->names[*value]; ++*value)
        if (!strcmp(name, choices->names[*value]))
            return true;
    return instance_fail(instance, "%s must be %s", choices->key, choices->in_words);
}

static bool read_float(Instance *instance, const VSMap *map, const char *key, int most,
                       double *value)
{
    int absent;
    const double given = instance->vs->mapGetFloat(map, key, 0, &absent);
    if (absent)
        return true;
    *value = given;
    return (given >= 0 && given <= most) ||
           instance_fail(instance, "%s must be from 0 to %d", key, most);
}

static bool read_int(Instance *instance, const VSMap *map, const char *key, int least, int most,
                     int *value)
{
    int absent;
    const int64_t given = instance->vs->mapGetInt(map, key, 0, &absent);
    if (absent)
        return true;
    if (given < least || given > most)
        return instance_fail(instance, "%s must be from %d to %d", key, least, most);
    *value = (int)given;
    return true;
}

static bool read_radius(Instance *instance, const VSMap *map, const char *key, int most, int *value)
{
    return read_int(instance, map, key, 0, most, value) &&
           (*value == AVD_PRESET_RADIUS || instance->settings.algorithm == AVD_ALGORITHM_NLMEANS ||
            instance_fail(instance, "%s needs algorithm=\"nlmeans\"", key));
}

static bool read_settings(Instance *instance, const VSMap *map)
{
    avd_settings *s = &instance->settings;
    *s = (avd_settings)AVD_SETTINGS_INIT;
    int preset = s->preset, algorithm = s->algorithm, fields = FIELDS_AUTO;
    if (!read_choice(instance, map, &presets, &preset) ||
        !read_choice(instance, map, &algorithms, &algorithm) ||
        !read_choice(instance, map, &field_orders, &fields))
        return false;
    s->preset = preset;
    s->algorithm = algorithm;
    instance->fields = fields;
    return read_float(instance, map, "strength", AVD_MAX_STRENGTH, &s->strength) &&
           read_float(instance, map, "luma_strength", AVD_MAX_STRENGTH, &s->luma_strength) &&
           read_float(instance, map, "chroma_strength", AVD_MAX_STRENGTH, &s->chroma_strength) &&
           read_float(instance, map, "sigma", AVD_MAX_SIGMA, &s->sigma) &&
           read_float(instance, map, "dust", AVD_MAX_DUST, &s->dust) &&
           read_float(instance, map, "deflicker", 1, &s->deflicker) &&
           read_radius(instance, map, "temporal_radius", AVD_MAX_TEMPORAL_RADIUS,
                       &s->temporal_radius) &&
           read_radius(instance, map, "search_radius", AVD_MAX_SEARCH_RADIUS, &s->search_radius) &&
           read_radius(instance, map, "patch_radius", AVD_MAX_PATCH_RADIUS, &s->patch_radius);
}

static bool read_device(Instance *instance, avd_device_options *options, const VSMap *map)
{
    int absent;
    *options = (avd_device_options)AVD_DEVICE_OPTIONS_INIT;
    options->backends = instance->vs->mapGetData(map, "backend", 0, &absent);
    if (!absent && avd_backends_check(options->backends) != AVD_OK)
        return instance_fail(instance,
                             "backend must be auto, or any of cuda, rocm, vulkan and cpu, "
                             "split by commas");
    return read_int(instance, map, "device", 0, INT_MAX, &options->index) &&
           read_int(instance, map, "threads", 1, AVD_MAX_THREADS, &options->threads);
}

static bool check_video(Instance *instance)
{
    const VSVideoInfo *video = &instance->video;
    const VSVideoFormat *format = &video->format;
    char name[32];
    if (!video->width || format->colorFamily == cfUndefined ||
        !instance->vs->getVideoFormatName(format, name))
        return instance_fail(instance, "the clip's size or format varies; fix both with "
                                       "clip.resize.Bicubic(width, height, format=...)");
    if (format->colorFamily == cfRGB)
        return instance_fail(instance,
                             "%s is not gray or YUV; convert it with "
                             "clip.resize.Bicubic(format=vs.YUV444P16, matrix_s=\"709\")",
                             name);
    if (format->subSamplingW > 2 || format->subSamplingH > 2)
        return instance_fail(
            instance,
            "%s is subsampled by more than 4; denoise each plane of clip.std.SplitPlanes()", name);
    if (format->sampleType != stInteger)
        return instance_fail(instance,
                             "%s is not integer; convert it with clip.resize.Bicubic(format=vs.%s)",
                             name, format->colorFamily == cfGray ? "GRAY16" : "YUV444P16");
    if (format->bitsPerSample > 16)
        return instance_fail(instance, "%s has more than 16 bits; reduce its depth first", name);
    if (video->width > AVD_MAX_SIDE || video->height > AVD_MAX_SIDE ||
        video->width * video->height > AVD_MAX_AREA)
        return instance_fail(instance,
                             "%dx%d is too large; crop it to %d a side and %d pixels in all",
                             video->width, video->height, AVD_MAX_SIDE, AVD_MAX_AREA);
    return true;
}

bool arguments_read(Instance *instance, avd_device_options *options, const VSMap *map)
{
    return check_video(instance) && read_settings(instance, map) &&
           read_device(instance, options, map);
}
