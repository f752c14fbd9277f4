/* The half of an Input that turns bytes into packets, and notices what is missing from them. */
#ifndef SRC_MEDIA_DEMUX_DEMUX_H
#define SRC_MEDIA_DEMUX_DEMUX_H

#include "src/media/demux/input.h"

/* Chooses the video stream too. Nothing but the job's own input is ever opened. */
int demux_open(Input *input, const MediaJob *job);
void demux_close(Input *input);

/* The same for another look at a seekable input, which leaves that undisturbed. */
int demux_open_again(Input *second, const Input *input, const MediaJob *job);

/* As av_seek_frame(). */
int demux_seek(Input *input, int stream_index, int64_t time, int flags);

/* Starts a broadcast over, and keeps the streams that have been found. */
int demux_rewind(Input *input);

/* As av_read_frame(). Damage that stops the demuxer counts as the end of the file. */
int demux_read(Input *input, AVPacket *packet);

#endif
