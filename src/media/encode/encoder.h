/* Opens the video encoder that best suits the source, and feeds it. */
#ifndef SRC_MEDIA_ENCODE_ENCODER_H
#define SRC_MEDIA_ENCODE_ENCODER_H

#include "src/media/common/packets.h"
#include "src/media/encode/av1_grain.h"
#include "src/media/encode/candidates.h"
#include "src/media/encode/frame_times.h"
#include "src/media/pixels/reshape.h"

typedef struct Encoder {
    const OutputPlan *plan;
    const char *name;
    AVCodecContext *context;
    Shape shape;
    unsigned treatments; /* the plan's, and those that follow from the codec */
    unsigned riders;     /* the kinds that it carries */
    bool follows_shapes; /* by starting anew; or else frames are fitted into the first */
    bool copies_image_labels, drops_alpha, lossless_source;

    Candidate choice;
    Reshape reshape;
    FrameTimes times;
    Av1Grain grain;
    double seconds; /* that went by in the codec */
    AVPacket *packet;
    Shape first_shape;
    int64_t first_number;                  /* of the frames, in the input */
    int64_t frames_of_run, packets_of_run; /* since the codec started */
    bool is_ending, has_new_headers;       /* before and after a change of shape */
    unsigned told_riders;
    bool told_of_shrinking, told_of_alpha;
} Encoder;

/*
 * `encoder` starts zeroed, and needs closing even if opening fails. For parts, the packets suit any
 * container that holds the codec. For coded video, it only describes that, and takes no frames.
 */
int encoder_open(Encoder *encoder, const OutputPlan *plan);
void encoder_close(Encoder *encoder);

int encoder_parameters(const Encoder *encoder, AVCodecParameters *parameters);

/* The parameters need freeing even if this fails. */
int encoder_describe(const Encoder *encoder, CodedVideo *coded);

/* Starts a new stream of the first one's kind, after the last has been drained. */
int encoder_restart(Encoder *encoder);

/* Makes a frame ready to be encoded once or more. A new shape may push out earlier packets. */
int encoder_prepare(Encoder *encoder, AVFrame *frame, const PacketSink *sink);

/* Its packet gets these times. A NULL frame drains the encoder. */
int encoder_encode(Encoder *encoder, AVFrame *frame, TimeSpan span, bool repeat,
                   const PacketSink *sink);

void encoder_add_costs(const Encoder *encoder, MediaCosts *costs);

/* As fate_tell(). */
int encoder_tell_of_alpha(const Encoder *encoder, const OutputPlan *plan);

#endif
