/* Sound that is stored as plain samples, and so can be cut and padded anywhere. */
#ifndef SRC_MEDIA_COMMON_RAW_SOUND_H
#define SRC_MEDIA_COMMON_RAW_SOUND_H

#include <string.h>

#include <libavcodec/avcodec.h>
#include <libavutil/avstring.h>

/* Of one sample in all channels; 0 for any other sound. */
static inline int recoder_sample_bytes(const AVCodecParameters *audio)
{
    const char *name = avcodec_get_name(audio->codec_id);
    if (!av_strstart(name, "pcm_", NULL) || strstr(name, "planar"))
        return 0;
    return av_get_exact_bits_per_sample(audio->codec_id) / 8 * audio->ch_layout.nb_channels;
}

static inline uint8_t recoder_silent_byte(const AVCodecParameters *audio)
{
    return audio->codec_id == AV_CODEC_ID_PCM_U8      ? 0x80
           : audio->codec_id == AV_CODEC_ID_PCM_ALAW  ? 0xd5
           : audio->codec_id == AV_CODEC_ID_PCM_MULAW ? 0xff
                                                      : 0;
}

#endif
