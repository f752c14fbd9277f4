/* Where a job's results go: the video file or parts, the grain table, and the figures. */
#ifndef SRC_MEDIA_SINK_H
#define SRC_MEDIA_SINK_H

#include "src/media/analysis/grain.h"
#include "src/media/analysis/scenes.h"
#include "src/media/decode/range.h"
#include "src/media/mux/output.h"
#include "src/media/parts/part_writer.h"

typedef struct Sink {
    const MediaJob *job;
    const Range *range;
    bool muxes; /* into `output`, with the other streams */
    OutputPlan plan;
    Output output;
    PartWriter parts;
    Scenes scenes;
    GrainMeter meter;
    Shape metered;
    Grain grain;
    int64_t frames_before, frames_expected; /* for the progress */
} Sink;

// clang-format off
#define SINK_INIT {.output = OUTPUT_INIT}
// clang-format on

/* `sink` needs closing even if this fails. The filter is about to get its first wanted frame.
 * `order` counts only if the job has parts. */
int sink_open(Sink *sink, const MediaJob *job, const PartOrder *order, const Range *range,
              const Filter *filter);
void sink_close(Sink *sink);

/* For the thread that reads, as in output.h. */
int sink_expect_frame(Sink *sink);
int sink_copy_packet(void *opaque, AVPacket *packet); /* with the sink as `opaque` */

/* For another. The frames may be changed. NULL marks their end. */
int sink_write(Sink *sink, Filtered *filtered);

int sink_finish(Sink *sink);

void sink_add_costs(const Sink *sink, MediaCosts *costs);

/* Those that the output has, with repeats; or else those that were denoised. */
int64_t sink_frames(const Sink *sink);

#endif
