/* Rewrites a stream that the container cannot hold as it is, without changing what it says. */
#ifndef SRC_MEDIA_RECODER_H
#define SRC_MEDIA_RECODER_H

#include <stdbool.h>

#include <libavcodec/avcodec.h>
#include <libavcodec/bsf.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>

/* Receives each result, and may take its contents. */
typedef struct PacketSink {
    int (*write)(void *opaque, AVPacket *packet);
    void *opaque;
} PacketSink;

typedef struct Recoder Recoder;
struct Recoder {
    AVCodecParameters *parameters; /* of the result */
    AVRational time_base;          /* of the result */

    /* A NULL packet follows the last. */
    int (*convert)(Recoder *recoder, AVPacket *packet, const PacketSink *sink);

    const char *name; /* of the output, for messages */
    const AVStream *source;
    AVPacket *result;
    AVBSFContext *filter;
    AVCodecContext *decoder, *encoder;
    AVAudioFifo *samples;
    int64_t next_pts; /* of the first of `samples` */
    bool told_of_damage, told_of_styling;
};

/* The codecs worth trying for `source`, best first. The list ends with AV_CODEC_ID_NONE. */
const enum AVCodecID *recoder_targets(const AVCodecParameters *source);

/*
 * With the source's own codec as `target`, changes only the framing. Fails without a
 * message if this FFmpeg cannot do the job. The result needs freeing even then.
 */
int recoder_create(Recoder **created, const char *name, const AVStream *source,
                   enum AVCodecID target);
void recoder_free(Recoder **freed);

/* Warns once. */
void recoder_name_lost_styling(Recoder *recoder);

/* What follows is shared by the kinds of recoder. Audio and text find their codecs allocated. */
int recoder_open_framing(Recoder *recoder);
const enum AVCodecID *recoder_audio_targets(const AVCodecParameters *source);
int recoder_open_audio(Recoder *recoder);
const enum AVCodecID *recoder_text_targets(const AVCodecParameters *source);
int recoder_open_text(Recoder *recoder);

/* Warns once that a packet is left out, and returns 0 unless `error` is fatal. */
int recoder_skip(Recoder *recoder, int error);

#endif
