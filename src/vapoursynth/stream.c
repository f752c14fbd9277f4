#include "src/vapoursynth/stream.h"

#include <stdlib.h>

/* A frame that is in the denoiser. */
struct Waiting {
    Waiting *newer;
    VSMap *properties;
    VSFrame *result; /* once it is the oldest */
};

bool stream_open(Stream *stream, Instance *instance, int first_result)
{
    int before, after;
    if (!instance_check(instance, avd_settings_context(&instance->settings, &before, &after)))
        return false;
    const VSVideoInfo *video = &instance->video;
    avd_format format = AVD_FORMAT_INIT;
    format.width = video->width;
    format.height = video->height;
    format.color = video->format.colorFamily == cfGray ? AVD_COLOR_GRAY : AVD_COLOR_YUV;
    format.depth = video->format.bitsPerSample;
    format.chroma_shift_x = video->format.subSamplingW;
    format.chroma_shift_y = video->format.subSamplingH;
    avd_settings settings = instance->settings;
    settings.first_frame = first_result > before ? first_result - before : 0;

    avd_denoiser *denoiser;
    if (!instance_check(instance,
                        avd_denoiser_create(&denoiser, instance->device, &format, &settings)))
        return false;
    *stream = (Stream){instance, (int)settings.first_frame, first_result, .denoiser = denoiser};
    return true;
}

static void drop_oldest(Stream *stream)
{
    Waiting *oldest = stream->oldest;
    if (!(stream->oldest = oldest->newer))
        stream->newest = NULL;
    stream->instance->vs->freeMap(oldest->properties);
    stream->instance->vs->freeFrame(oldest->result);
    free(oldest);
}

void stream_close(Stream *stream)
{
    avd_denoiser_destroy(&stream->denoiser);
    while (stream->oldest)
        drop_oldest(stream);
    *stream = (Stream){0};
}

/* Only results are written to, and those are new frames that share nothing. */
static avd_planes planes_of(const Stream *stream, const VSFrame *frame)
{
    const VSAPI *vs = stream->instance->vs;
    avd_planes planes = {0};
    for (int p = 0; p < stream->instance->video.format.numPlanes; p++) {
        planes.data[p] = (uint8_t *)vs->getReadPtr(frame, p);
        planes.stride[p] = vs->getStride(frame, p);
    }
    return planes;
}

static avd_scan scan_of(const Instance *instance, const VSFrame *frame)
{
    if (instance->fields != FIELDS_AUTO)
        return instance->fields == FIELDS_PROGRESSIVE ? AVD_SCAN_PROGRESSIVE : AVD_SCAN_INTERLACED;
    int absent;
    return instance->vs->mapGetInt(instance->vs->getFramePropertiesRO(frame), "_FieldBased", 0,
                                   &absent) > 0
               ? AVD_SCAN_INTERLACED
               : AVD_SCAN_UNKNOWN;
}

static bool add_waiting(Stream *stream, const VSFrame *source)
{
    const VSAPI *vs = stream->instance->vs;
    Waiting *waiting = malloc(sizeof(*waiting));
    if (!waiting)
        return instance_check(stream->instance, AVD_ERROR_MEMORY);
    *waiting = (Waiting){.properties = vs->createMap()};
    vs->copyMap(vs->getFramePropertiesRO(source), waiting->properties);
    *(stream->newest ? &stream->newest->newer : &stream->oldest) = waiting;
    stream->newest = waiting;
    return true;
}

static bool feed(Stream *stream, const VSFrame *source)
{
    Instance *instance = stream->instance;
    avd_hints hints = AVD_HINTS_INIT;
    hints.scan = scan_of(instance, source);
    const bool wanted = stream->next_source >= stream->next_result;
    const avd_planes planes = planes_of(stream, source);
    return (!wanted || add_waiting(stream, source)) &&
           instance_check(instance, avd_denoiser_hint(stream->denoiser, &hints)) &&
           instance_check(instance, (wanted ? avd_denoiser_send
                                            : avd_denoiser_prime)(stream->denoiser, &planes)) &&
           (++stream->next_source < instance->video.numFrames ||
            instance_check(instance, avd_denoiser_finish(stream->denoiser)));
}

static avd_status describe(const Instance *instance, const Waiting *waiting,
                           const avd_frame_info *info)
{
    double sigmas[AVD_MAX_PLANES];
    for (int p = 0; p < AVD_MAX_PLANES; p++)
        sigmas[p] = info->noise[p].sigma;
    VSMap *properties = instance->vs->getFramePropertiesRW(waiting->result);
    instance->vs->copyMap(waiting->properties, properties);
    return instance->vs->mapSetFloatArray(properties, "AvdenoiseSigma", sigmas,
                                          instance->video.format.numPlanes)
               ? AVD_ERROR_ARGUMENT
               : AVD_OK;
}

static avd_status receive(Stream *stream)
{
    const Instance *instance = stream->instance;
    Waiting *waiting = stream->oldest;
    if (!waiting)
        return AVD_AGAIN;
    if (!waiting->result)
        waiting->result =
            instance->vs->newVideoFrame(&instance->video.format, instance->video.width,
                                        instance->video.height, NULL, instance->core);

    const avd_planes planes = planes_of(stream, waiting->result);
    avd_frame_info info = AVD_FRAME_INFO_INIT;
    const avd_status status = avd_denoiser_receive(stream->denoiser, &planes, &info);
    return status == AVD_OK ? describe(instance, waiting, &info) : status;
}

Outcome stream_next(Stream *stream, FrameCache *sources, const VSFrame **result)
{
    for (avd_status status; (status = receive(stream)) != AVD_OK;) {
        bool ok = instance_check(stream->instance, status);
        if (status == AVD_AGAIN) {
            const VSFrame *source = frame_cache_get(sources, stream->next_source);
            if (!source)
                return OUTCOME_HUNGRY;
            ok = feed(stream, source);
            stream->instance->vs->freeFrame(source);
        }
        if (!ok) {
            stream_close(stream);
            return OUTCOME_FAILED;
        }
    }
    *result = stream->instance->vs->addFrameRef(stream->oldest->result);
    drop_oldest(stream);
    stream->next_result++;
    return OUTCOME_FRAME;
}
