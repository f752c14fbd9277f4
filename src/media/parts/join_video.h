/* Takes the packets of parts into an output as they are; or, for y4m, decoded. */
#ifndef SRC_MEDIA_PARTS_JOIN_VIDEO_H
#define SRC_MEDIA_PARTS_JOIN_VIDEO_H

#include "src/media/common/packets.h"
#include "src/media/mux/output.h"
#include "src/media/parts/part_chain.h"

typedef struct JoinVideo {
    OutputPlan plan;
    Output *output;
    const AVCodecParameters *coded;
    FrameTimes times;
    bool stands_alone; /* every packet does, and so can be repeated */

    AVCodecContext *decoder; /* NULL unless the output is y4m */
    AVFrame *frame;
} JoinVideo;

/* Opens the output too. `video` starts zeroed, and needs closing even if opening fails. */
int join_video_open(JoinVideo *video, Output *output, const MediaJob *job, Input *input,
                    const PartChain *chain);
void join_video_close(JoinVideo *video);

void join_video_start_part(JoinVideo *video);

/* A frame's times come before its packet, whose own are numbers of frames. NULL marks the end. */
int join_video_add_frame(JoinVideo *video, TimeSpan span);
int join_video_add_packet(JoinVideo *video, AVPacket *packet);

#endif
