/* Theora's frames that equal the one before. */
#ifndef SRC_MEDIA_ENCODE_THEORA_H
#define SRC_MEDIA_ENCODE_THEORA_H

#include <libavcodec/avcodec.h>

/* The encoder gives an empty packet for such a frame, which muxers and decoders pass over.
 * Fills it with a frame in which no block is coded. */
int theora_fill_empty_packet(const AVCodecContext *encoder, AVPacket *packet);

#endif
