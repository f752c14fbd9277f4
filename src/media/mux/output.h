/* Encodes the video and muxes it with the streams that are copied, as a plan says. */
#ifndef SRC_MEDIA_MUX_OUTPUT_H
#define SRC_MEDIA_MUX_OUTPUT_H

#include "src/media/mux/mux.h"
#include "src/media/plan/pacing.h"

typedef struct Output {
    const OutputPlan *plan;
    const char *name;
    Encoder encoder;
    Mux mux;
    Route *routes, *video; /* indexed like the input's streams */
    int route_count;
    bool still; /* the file holds one picture */

    /* These belong to the thread that reads. */
    uint64_t late_streams; /* a bit for each that has been told of */
    bool has_frame;

    /* These belong to the one that writes. */
    Pacing pacing;
    AVFrame *last_frame; /* one of the two is kept for repeating */
    AVPacket *last_picture;
    int64_t frames, next_number; /* so far; and in the input, for a sequence */
    int64_t image_bytes;         /* of a sequence */
    Buffer headers;              /* of the codec, if every key frame has to bring them */
} Output;

// clang-format off
#define OUTPUT_INIT {.mux = MUX_INIT}
// clang-format on

/* `output` needs closing even if this fails. */
int output_open(Output *output, const OutputPlan *plan);
void output_close(Output *output);

/* One thread shows the output all that is read: frames before they are denoised, and packets. */
int output_expect_frame(Output *output);
int output_copy_packet(Output *output, AVPacket *packet);

/* Another may call one of these three at the same time, and the contents may be changed. The first
 * two take the input's times, and a packet that stands alone. The last takes the pacing's. */
int output_write_frame(Output *output, AVFrame *frame);
int output_write_picture(Output *output, AVPacket *packet);
int output_write_packet(Output *output, AVPacket *packet);

/* The packets that follow have the headers that the coded video began with. */
void output_reset_headers(Output *output);

/* Once both threads have ended. */
int output_finish(Output *output);

/* Once it is finished. */
void output_add_costs(const Output *output, MediaCosts *costs);

#endif
