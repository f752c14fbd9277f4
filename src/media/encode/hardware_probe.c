/* Tries the drivers of hardware codecs in a process that they may crash or hang. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "src/media/encode/codec_options.h"
#include "src/media/pixels/hardware.h"

enum {
    TRIAL_WIDTH = 640, /* some encoders refuse much less */
    TRIAL_HEIGHT = 384,
};

typedef struct Trial {
    const AVCodec *encoder; /* or else a device to decode with */
    enum AVHWDeviceType device;
    Complaint cause; /* empty if it works */
} Trial;

static int encode_black(AVCodecContext *context, AVFrame *frame, AVPacket *packet)
{
    const EncoderRecipe *recipe = recipes_find(context->codec);
    context->width = frame->width = TRIAL_WIDTH;
    context->height = frame->height = TRIAL_HEIGHT;
    context->pix_fmt = frame->format = recipe->encoders ? AV_PIX_FMT_NV12 : AV_PIX_FMT_YUV420P;
    context->framerate = (AVRational){25, 1};
    context->time_base = av_inv_q(context->framerate);
    frame->pts = 0;
    int ret;
    if ((ret = codec_options_follow_recipe(context, recipe, false, &(MediaCodec){.crf = -1})) < 0 ||
        (ret = hardware_prepare_encoder(context, recipe->device)) < 0 ||
        (ret = avcodec_open2(context, NULL, NULL)) < 0 || (ret = av_frame_get_buffer(frame, 0)) < 0)
        return ret;
    memset(frame->buf[0]->data, 0, frame->buf[0]->size);
    if ((ret = hardware_send_frame(context, frame)) < 0 ||
        (ret = hardware_send_frame(context, NULL)) < 0)
        return ret;
    return avcodec_receive_packet(context, packet);
}

static int try_encoder(const AVCodec *encoder)
{
    AVCodecContext *context = avcodec_alloc_context3(encoder);
    AVFrame *frame = av_frame_alloc();
    AVPacket *packet = av_packet_alloc();
    const int ret =
        context && frame && packet ? encode_black(context, frame, packet) : AVERROR(ENOMEM);
    av_packet_free(&packet);
    av_frame_free(&frame);
    avcodec_free_context(&context);
    return ret;
}

static void try_here(Trial *trial)
{
    AVBufferRef *device = NULL;
    const int ret = trial->encoder ? try_encoder(trial->encoder)
                                   : av_hwdevice_ctx_create(&device, trial->device, NULL, NULL, 0);
    av_buffer_unref(&device);
    trial->cause = report_take_complaint();
    if (ret >= 0)
        trial->cause.text[0] = '\0';
    else if (!trial->cause.text[0])
        snprintf(trial->cause.text, sizeof(trial->cause.text), "%s",
                 /* This is how libav tells of a kind of device that it was built without. */
                 ret == AVERROR(ENOMEM) ? "this FFmpeg lacks it" : "no device can be opened");
}

static bool try_in_child(void *context, int fd)
{
    Trial *trial = context;
    try_here(trial);
    return write(fd, trial->cause.text, sizeof(trial->cause.text)) == sizeof(trial->cause.text);
}

static void log_from_child(void *opaque, LogLevel level, const char *line)
{
    (void)opaque, (void)level;
    report(MEDIA_DEBUG, NULL, "%s", line);
}

static bool passes(Trial *trial, const char *name, double timeout)
{
    char *text = trial->cause.text;
    const size_t size = sizeof(trial->cause.text);
    Child child = {name, &(Log){log_from_child, NULL}, timeout, text, .reply_size = size};
    if (timeout == 0)
        try_here(trial);
    else if (!child_run(&child, try_in_child, trial))
        snprintf(text, size, "cannot probe: %s", strerror(errno));
    else if (child.received < size)
        child_explain(&child, text, size);
    text[size - 1] = '\0';
    return !text[0];
}

MediaHwaccel media_probe_hwaccel(MediaHwaccel wanted, double timeout)
{
    if (wanted == MEDIA_HWACCEL_NONE)
        return wanted;
    Buffer causes;
    buffer_open(&causes);
    MediaHwaccel found = MEDIA_HWACCEL_NONE;
    for (MediaHwaccel kind = MEDIA_HWACCEL_CUDA; !found && kind <= MEDIA_HWACCEL_VULKAN; kind++) {
        Trial trial = {.device = hardware_type(kind)};
        const char *name = av_hwdevice_get_type_name(trial.device);
        if (kind != wanted && wanted != MEDIA_HWACCEL_AUTO)
            continue;
        if (passes(&trial, name, timeout))
            found = kind;
        else
            av_bprintf(&causes, "%s%s: %s", causes.len ? "; " : "", name, trial.cause.text);
    }
    if (!found)
        report(MEDIA_NOTICE, NULL, "decoding in software (%s)", causes.str);
    buffer_close(&causes);
    return found;
}

bool media_probe_encoder(const MediaCodec *settings, double timeout)
{
    enum AVCodecID codec;
    Trial trial = {settings->name ? codec_options_named_encoder(settings->name, &codec) : NULL,
                   .device = AV_HWDEVICE_TYPE_NONE};
    if (!trial.encoder || !hardware_is_behind(trial.encoder) ||
        passes(&trial, settings->name, timeout))
        return true;
    report_error(NULL, "%s cannot be used on this machine (%s); --codec %s needs no hardware",
                 settings->name, trial.cause.text, avcodec_get_name(codec));
    return false;
}
