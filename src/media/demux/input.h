/* The state of a file that is being read, which the demuxing and the decoding share. */
#ifndef SRC_MEDIA_DEMUX_INPUT_H
#define SRC_MEDIA_DEMUX_INPUT_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/fifo.h>

#include "src/media/common/report.h"
#include "src/media/common/shape.h"
#include "src/media/copiers/copier.h"
#include "src/media/demux/image_reader.h"
#include "src/media/demux/joints.h"
#include "src/media/demux/y4m.h"
#include "src/media/pixels/converter.h"
#include "src/media/riders/riders.h"

enum {
    MAX_SHAPES = 32,
    MAX_FRAMES_IN_DECODER = 256,
};

typedef struct Shapes {
    Shape list[MAX_SHAPES];
    int count;
} Shapes;

/* What opening is told. All of it may stay zeroed. */
typedef struct InputWishes {
    bool with_other_streams; /* they are going to be copied */
    bool is_ours;            /* the file is an output, and its packets come as they are */
    const AVInputFormat *format;
    Fingerprints *prints;
    MediaHwaccel hwaccel;
} InputWishes;

typedef struct Input {
    const char *name;
    AVFormatContext *demuxer;
    AVStream *video;
    AVRational frame_rate;
    AVFrame *first_frame; /* of the file, which describes the video */
    int profile;          /* of the codec, at that frame */
    Complaint damage;     /* the first sign of it */

    Original original;
    Shapes shapes;
    bool surveyed, is_pulldown, sound_pauses;
    AVPacket **samples; /* the first few packets of the other streams */
    int sample_count;
    struct {
        bool cut;
        int64_t start, end; /* in nanoseconds */
    } range;

    InputWishes wishes;
    FileView view;
    AVIOContext *io;
    Lookahead ahead;
    Joints joints;
    MediaFile spool; /* has a name once it is in use */
    Y4mReader y4m;
    ImageReader images;
    enum AVFieldOrder declared_fields; /* by the container */
    bool may_start_anywhere;
    bool ended;       /* the demuxer has no more */
    bool second_look; /* at a file whose quirks have been told of */
    int lead_in;      /* packets passed over in wait for a key frame; negative once that is over */
    struct {
        int64_t position, dts;
        int size;
    } last_packet; /* of the video */

    AVCodecContext *decoder;
    Converter downloads;    /* from a hardware decoder */
    AVFifo *early_packets;  /* AVPacket pointers: what came before the first frame */
    AVFrame *early_frame;   /* empty once it has been read */
    int64_t packets_read;   /* of the video, until a jump */
    int64_t frames_decoded; /* and those that were jumped over */
    int64_t awaited_pts;    /* of the key frame that a jump leads to, until it has been decoded */
    bool passing_over;      /* the packets before that one */
    int64_t last_pts, last_duration;
    bool retimed;
    uint32_t sequence;  /* the size and aspect in MPEG-2's last header */
    AVPacket *deferred; /* while the sequence before it is ended; otherwise empty */
    AVBufferRef *riders[MAX_FRAMES_IN_DECODER]; /* by their packets' numbers */
} Input;

/* AVI stores no times for showing frames, and where frames are reordered, libav guesses wrongly. */
static inline bool input_lacks_times(const Input *input)
{
    return input->video->codecpar->video_delay && !strcmp(input->demuxer->iformat->name, "avi");
}

#endif
