/* Rewrites a stream that the container cannot hold as it is, and changes as little as it can. */
#ifndef SRC_MEDIA_STREAMS_RECODER_H
#define SRC_MEDIA_STREAMS_RECODER_H

#include <stdbool.h>

#include <libavcodec/avcodec.h>
#include <libavcodec/bsf.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>

#include "src/media/common/packets.h"

/* Without a codec, only the framing changes. */
typedef struct RecoderForm {
    enum AVCodecID codec;
    int sample_rate, channels;
    bool exact;
} RecoderForm;

typedef struct Recoder Recoder;
struct Recoder {
    AVCodecParameters *parameters; /* of the result */
    AVRational time_base;          /* of the result */
    bool lossy;

    /* A NULL packet follows the last. */
    int (*convert)(Recoder *recoder, AVPacket *packet, const PacketSink *sink);

    const char *name; /* of the output, for messages */
    const AVStream *source;
    AVPacket *result;
    AVBSFContext *filter;
    AVCodecContext *decoder, *encoder;
    bool wants_header; /* the container has a place for it */
    struct SwrContext *resampler;
    AVAudioFifo *samples;
    int64_t next_pts; /* of the first of `samples` */
    bool told_of_damage, told_of_styling, told_of_mixing;
};

/* The forms that are worth trying, best first. Returns whether there is one with this index. */
bool recoder_form(const AVCodecParameters *source, int index, RecoderForm *form);

/*
 * `parameters` are the source's, or truer ones. Fails without a message if this FFmpeg cannot do
 * the job. The result needs freeing even then.
 */
int recoder_create(Recoder **created, const char *name, const AVStream *source,
                   const AVCodecParameters *parameters, const RecoderForm *form, bool wants_header);
void recoder_free(Recoder **freed);

/* Warns once. */
void recoder_name_lost_styling(Recoder *recoder);

/* What follows is shared by the kinds of recoder. Audio and text find their codecs allocated. */
int recoder_open_framing(Recoder *recoder);
bool recoder_audio_form(const AVCodecParameters *source, int index, RecoderForm *form);
int recoder_open_audio(Recoder *recoder, const RecoderForm *form);
bool recoder_text_form(const AVCodecParameters *source, int index, RecoderForm *form);
int recoder_open_text(Recoder *recoder);

/* Warns once that a packet is left out, and returns 0 unless `error` is fatal. */
int recoder_skip(Recoder *recoder, int error);

#endif
