/* Which of the data that travels with frames reaches the new bitstream, and how. */
#ifndef SRC_MEDIA_ENCODE_ENCODER_SIDE_DATA_H
#define SRC_MEDIA_ENCODE_ENCODER_SIDE_DATA_H

#include "src/media/demux/input.h"

/* Sets up an encoder that is not yet open for static HDR data, chroma siting and timecode. `number`
 * is that of its first frame in the input. */
int encoder_side_data_declare(AVCodecContext *context, const Input *input, int64_t number);

/* Whether an H.264 encoder has been set up to write the message that a timecode goes into. */
bool encoder_side_data_holds_timecode(const AVCodecContext *context, const Input *input);

/* Removes what describes the old bitstream, and what reaches the new one as riders or labels. */
void encoder_side_data_remove_stale(AVFrame *frame);

#endif
