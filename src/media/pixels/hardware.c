#include "src/media/pixels/hardware.h"

enum AVHWDeviceType hardware_type(MediaHwaccel hwaccel)
{
    return hwaccel == MEDIA_HWACCEL_CUDA     ? AV_HWDEVICE_TYPE_CUDA
           : hwaccel == MEDIA_HWACCEL_VAAPI  ? AV_HWDEVICE_TYPE_VAAPI
           : hwaccel == MEDIA_HWACCEL_VULKAN ? AV_HWDEVICE_TYPE_VULKAN
                                             : AV_HWDEVICE_TYPE_NONE;
}

int hardware_download(Converter *converter, AVFrame *frame, enum AVPixelFormat format)
{
    AVFrame *copy = av_frame_alloc();
    int ret = copy ? av_hwframe_transfer_data(copy, frame, 0) : AVERROR(ENOMEM);
    /* On the device, only the right and the bottom could be cropped. */
    if (ret >= 0 && (ret = av_frame_copy_props(copy, frame)) >= 0)
        ret = av_frame_apply_cropping(copy, AV_FRAME_CROP_UNALIGNED);
    av_frame_unref(frame);
    if (ret >= 0)
        av_frame_move_ref(frame, copy);
    av_frame_free(&copy);
    if (ret < 0)
        return ret;

    PictureFormat picture = pixels_picture_of(frame);
    picture.format = pixels_plain_twin(format);
    return converter_bring_to(converter, frame, &picture);
}

/* AV_PIX_FMT_NONE if the encoder has none for such a device. */
static enum AVPixelFormat format_on(const AVCodec *encoder, enum AVHWDeviceType type)
{
    const AVCodecHWConfig *config;
    for (int i = 0; (config = avcodec_get_hw_config(encoder, i)); i++)
        if (config->device_type == type &&
            config->methods & AV_CODEC_HW_CONFIG_METHOD_HW_FRAMES_CTX)
            return config->pix_fmt;
    return AV_PIX_FMT_NONE;
}

int hardware_prepare_encoder(AVCodecContext *context, enum AVHWDeviceType type)
{
    if (type == AV_HWDEVICE_TYPE_NONE)
        return 0;
    AVBufferRef *device;
    const int ret = av_hwdevice_ctx_create(&device, type, NULL, NULL, 0);
    if (ret < 0)
        return ret;
    context->hw_frames_ctx = av_hwframe_ctx_alloc(device);
    av_buffer_unref(&device);
    if (!context->hw_frames_ctx)
        return AVERROR(ENOMEM);

    AVHWFramesContext *frames = (AVHWFramesContext *)context->hw_frames_ctx->data;
    frames->sw_format = context->sw_pix_fmt = context->pix_fmt;
    frames->format = context->pix_fmt = format_on(context->codec, type);
    frames->width = context->width;
    frames->height = context->height;
    return av_hwframe_ctx_init(context->hw_frames_ctx);
}

int hardware_send_frame(AVCodecContext *context, const AVFrame *frame)
{
    if (!frame || !context->hw_frames_ctx)
        return avcodec_send_frame(context, frame);
    AVFrame *copy = av_frame_alloc();
    int ret = copy ? av_hwframe_get_buffer(context->hw_frames_ctx, copy, 0) : AVERROR(ENOMEM);
    if (ret >= 0 && (ret = av_hwframe_transfer_data(copy, frame, 0)) >= 0 &&
        (ret = av_frame_copy_props(copy, frame)) >= 0)
        ret = avcodec_send_frame(context, copy);
    av_frame_free(&copy);
    return ret;
}
