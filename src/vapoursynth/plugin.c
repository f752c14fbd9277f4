/* What VapourSynth sees: core.avdenoise.Denoise(). */
#include <stdlib.h>

#include "src/vapoursynth/arguments.h"
#include "src/vapoursynth/nodes.h"

static void VS_CC denoise(const VSMap *in, VSMap *out, void *unused, VSCore *core, const VSAPI *vs)
{
    (void)unused;
    Instance *instance = malloc(sizeof(*instance));
    if (!instance) {
        vs->mapSetError(out, "avdenoise: out of memory");
        return;
    }
    VSNode *clip = vs->mapGetNode(in, "clip", 0, NULL), *result = NULL;
    *instance = (Instance){.vs = vs, .core = core, .video = *vs->getVideoInfo(clip)};
    avd_device_options options;
    if (arguments_read(instance, &options, in) && instance_open_device(instance, options))
        result = nodes_create(instance, clip);
    vs->freeNode(clip);

    if (result) {
        vs->mapConsumeNode(out, "clip", result, maReplace);
        return;
    }
    vs->mapSetError(out, instance->error);
    avd_device_close(&instance->device);
    free(instance);
}

VS_EXTERNAL_API(void) VapourSynthPluginInit2(VSPlugin *plugin, const VSPLUGINAPI *api);

VS_EXTERNAL_API(void) VapourSynthPluginInit2(VSPlugin *plugin, const VSPLUGINAPI *api)
{
    char *dot;
    const int major = (int)strtol(avd_version(), &dot, 10), minor = (int)strtol(dot + 1, NULL, 10);
    /* VapourSynth logs a failure of either. */
    if (api->configPlugin("avdenoise", "avdenoise", "Measures the noise in video and removes it",
                          VS_MAKE_VERSION(major, minor), VS_MAKE_VERSION(4, 0), 0, plugin))
        api->registerFunction("Denoise", arguments_signature, "clip:vnode;", denoise, NULL, plugin);
}
