/* The devices of libav's hardware codecs, and frames on their way to and from them. */
#ifndef SRC_MEDIA_PIXELS_HARDWARE_H
#define SRC_MEDIA_PIXELS_HARDWARE_H

#include <libavutil/hwcontext.h>

#include "src/media/common/media.h"
#include "src/media/pixels/converter.h"

/* AV_HWDEVICE_TYPE_NONE unless it names one. */
enum AVHWDeviceType hardware_type(MediaHwaccel hwaccel);

static inline bool hardware_is_behind(const AVCodec *codec)
{
    return codec->capabilities & (AV_CODEC_CAP_HARDWARE | AV_CODEC_CAP_HYBRID);
}

/* Brings a decoder's frame into memory, as software would have decoded it into `format`. The
 * converter starts zeroed. */
int hardware_download(Converter *converter, AVFrame *frame, enum AVPixelFormat format);

/* Gives an encoder that takes only frames on its device a pool of those. Leaves others alone. */
int hardware_prepare_encoder(AVCodecContext *context, enum AVHWDeviceType type);

/* As avcodec_send_frame(), by way of that pool if there is one. */
int hardware_send_frame(AVCodecContext *context, const AVFrame *frame);

#endif
