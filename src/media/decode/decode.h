/* Opens an input, and decodes its main video stream. */
#ifndef SRC_MEDIA_DECODE_DECODE_H
#define SRC_MEDIA_DECODE_DECODE_H

#include "src/media/demux/input.h"

enum {
    INPUT_FRAME,
    INPUT_PACKET,
};

/* A jump has not led to its frame. The input has to be opened again, and read without one. */
#define INPUT_LOST FFERRTAG('L', 'O', 'S', 'T')

/* `input` starts zeroed but for its wishes, and needs closing even if opening fails. */
int input_open(Input *input, const MediaJob *job);
void input_close(Input *input);

/* What libav has said on this thread of other things than the frames to come. */
void input_forget_complaints(void);

/* Of its files, or of what has come through its pipe. */
int64_t input_bytes(const Input *input);

/* 0 if the file gives no hint. */
int64_t input_estimate_frames(const Input *input);

/*
 * Fills in either the next video frame or the next packet of another stream, and returns which.
 * Frames have their riders, a duration and rising timestamps, in the video stream's time base.
 * Damage is noted and passed over where possible. AVERROR_EOF follows the last of both.
 */
int input_read(Input *input, AVFrame *frame, AVPacket *packet);

/* In place of that: the packets of all streams, but for the video's that opening has used. */
int input_read_packet(Input *input, AVPacket *packet);

/* The number in the whole video of the frame that is read next. */
int64_t input_next_number(const Input *input);

/* Takes back the frame that was read last. */
void input_unread(Input *input, AVFrame *frame);

/*
 * Before anything is read: goes on with the key frame of this time and number. If the demuxer has
 * been `moved`, it is at or before that frame's packet.
 */
void input_jump(Input *input, int64_t pts, int64_t number, bool moved);

#endif
