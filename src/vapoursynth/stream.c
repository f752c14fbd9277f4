#include "src/vapoursynth/stream.h"

#include <stdlib.h>

/* As in the program, fields are denoised apart for this many frames after an interlaced one. */
#define FIELD_HOLD 60

/* A frame that is in the denoisers. */
struct Waiting {
    Waiting *newer;
    VSMap *properties;
    VSFrame *result; /* once a lane may need it */
    int lanes_left;
};

bool stream_open(Stream *stream, Instance *instance, int first_result)
{
    int before, after;
    if (!instance_check(instance, avd_settings_context(&instance->settings, &before, &after)))
        return false;
    if (instance->fields == FIELDS_AUTO)
        before += FIELD_HOLD;
    *stream = (Stream){
        .instance = instance,
        .next_source = first_result > before ? first_result - before : 0,
        .next_result = first_result,
        .last_interlaced = -1,
    };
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

static void close_lanes(Stream *stream)
{
    while (stream->lane_count)
        avd_denoiser_destroy(&stream->lanes[--stream->lane_count].denoiser);
}

void stream_close(Stream *stream)
{
    close_lanes(stream);
    while (stream->oldest)
        drop_oldest(stream);
    *stream = (Stream){0};
}

static bool open_lanes(Stream *stream, int count)
{
    Instance *instance = stream->instance;
    const VSVideoInfo *video = &instance->video;
    const int rows = count << video->format.subSamplingH;
    if (video->height % rows)
        return instance_fail(instance,
                             "frame %d is interlaced, so its height must be a multiple of %d; use "
                             "std.AddBorders or std.Crop, or field_order=\"progressive\"",
                             stream->next_source, rows);

    avd_format format = AVD_FORMAT_INIT;
    format.width = video->width;
    format.height = video->height / count;
    format.color = video->format.colorFamily == cfGray ? AVD_COLOR_GRAY : AVD_COLOR_YUV;
    format.depth = video->format.bitsPerSample;
    format.chroma_shift_x = video->format.subSamplingW;
    format.chroma_shift_y = video->format.subSamplingH;
    avd_settings settings = instance->settings;
    settings.first_frame = stream->next_source;

    close_lanes(stream);
    for (; stream->lane_count < count; stream->lane_count++)
        if (!instance_check(instance,
                            avd_denoiser_create(&stream->lanes[stream->lane_count].denoiser,
                                                instance->device, &format, &settings)))
            return false;
    return true;
}

static bool finish_lanes(const Stream *stream)
{
    for (int i = 0; i < stream->lane_count; i++)
        if (!instance_check(stream->instance, avd_denoiser_finish(stream->lanes[i].denoiser)))
            return false;
    return true;
}

/* Only results are written to, and those are new frames that share nothing. */
static avd_planes lane_planes(const Stream *stream, int lane, const VSFrame *frame)
{
    const VSAPI *vs = stream->instance->vs;
    avd_planes planes = {0};
    for (int p = 0; p < stream->instance->video.format.numPlanes; p++) {
        const ptrdiff_t stride = vs->getStride(frame, p);
        planes.data[p] = (uint8_t *)vs->getReadPtr(frame, p) + lane * stride;
        planes.stride[p] = stream->lane_count * stride;
    }
    return planes;
}

static bool is_interlaced(const Instance *instance, const VSFrame *frame)
{
    if (instance->fields != FIELDS_AUTO)
        return instance->fields != FIELDS_PROGRESSIVE;
    int absent;
    return instance->vs->mapGetInt(instance->vs->getFramePropertiesRO(frame), "_FieldBased", 0,
                                   &absent) > 0;
}

static bool add_waiting(Stream *stream, const VSFrame *source)
{
    const VSAPI *vs = stream->instance->vs;
    Waiting *waiting = malloc(sizeof(*waiting));
    if (!waiting)
        return instance_check(stream->instance, AVD_ERROR_MEMORY);
    *waiting = (Waiting){.properties = vs->createMap(), .lanes_left = stream->lane_count};
    vs->copyMap(vs->getFramePropertiesRO(source), waiting->properties);
    *(stream->newest ? &stream->newest->newer : &stream->oldest) = waiting;
    stream->newest = waiting;
    for (int i = 0; i < stream->lane_count; i++)
        if (!stream->lanes[i].next)
            stream->lanes[i].next = waiting;
    return true;
}

/* A frame that needs other lanes is not taken until the present ones are empty. */
static bool feed(Stream *stream, const VSFrame *source)
{
    Instance *instance = stream->instance;
    const int number = stream->next_source;
    if (is_interlaced(instance, source))
        stream->last_interlaced = number;
    const int lanes =
        stream->last_interlaced >= 0 && number - stream->last_interlaced <= FIELD_HOLD ? 2 : 1;
    if (lanes != stream->lane_count) {
        if (stream->oldest)
            return finish_lanes(stream);
        if (!open_lanes(stream, lanes))
            return false;
    }

    const bool wanted = number >= stream->next_result;
    if (wanted && !add_waiting(stream, source))
        return false;
    for (int i = 0; i < lanes; i++) {
        avd_denoiser *denoiser = stream->lanes[i].denoiser;
        const avd_planes planes = lane_planes(stream, i, source);
        if (!instance_check(instance,
                            (wanted ? avd_denoiser_send : avd_denoiser_prime)(denoiser, &planes)))
            return false;
    }
    return ++stream->next_source < instance->video.numFrames || finish_lanes(stream);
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

static avd_status receive_from(Stream *stream, int index)
{
    const Instance *instance = stream->instance;
    Lane *lane = &stream->lanes[index];
    Waiting *waiting = lane->next;
    if (!waiting)
        return AVD_AGAIN;
    if (!waiting->result)
        waiting->result =
            instance->vs->newVideoFrame(&instance->video.format, instance->video.width,
                                        instance->video.height, NULL, instance->core);

    const avd_planes planes = lane_planes(stream, index, waiting->result);
    avd_frame_info info = AVD_FRAME_INFO_INIT;
    const avd_status status = avd_denoiser_receive(lane->denoiser, &planes, &info);
    if (status != AVD_OK)
        return status;
    lane->next = waiting->newer;
    waiting->lanes_left--;
    return index == 0 ? describe(instance, waiting, &info) : AVD_OK;
}

/* AVD_AGAIN once no lane has a picture ready; only then do all take another. */
static avd_status receive(Stream *stream)
{
    avd_status result = AVD_AGAIN;
    for (int i = 0; result >= AVD_OK && i < stream->lane_count; i++) {
        const avd_status status = receive_from(stream, i);
        if (status <= AVD_OK)
            result = status;
    }
    return result;
}

Outcome stream_next(Stream *stream, FrameCache *sources, const VSFrame **result)
{
    while (!stream->oldest || stream->oldest->lanes_left) {
        const avd_status status = receive(stream);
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
