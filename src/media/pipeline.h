/* Reads, denoises and writes, all at the same time. */
#ifndef SRC_MEDIA_PIPELINE_H
#define SRC_MEDIA_PIPELINE_H

#include "src/media/parts/part_writer.h"

/* As media_run(), into parts if there is an order. Where that has a count, the input gives the
 * times. Returns a MediaResult, or PART_UNLIKE. */
int pipeline_run(const MediaJob *job, const PartOrder *order, MediaScene *whole);

#endif
