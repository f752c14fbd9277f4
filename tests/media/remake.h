/* Runs the copiers and the riders' parsers on bytes, for the property tests and the fuzzer. */
#ifndef TESTS_MEDIA_REMAKE_H
#define TESTS_MEDIA_REMAKE_H

#include "src/media/copiers/copier.h"
#include "src/media/riders/riders.h"

#define REMAKE_SAMPLE "the one packet of each track"

/* Adds a small file of the copier's family to `out`, with a video and a sound track. */
void remake_plain_file(const Copier *copier, Buffer *out);

/* The same, with what the copier takes from `original`. False if that is not of its family. */
bool remake_file(const Copier *copier, Bytes original, Remake remake, Buffer *out);

/* Adds `made` to `out`, with the riders of `source`. */
void remake_packet(enum AVCodecID codec, Bytes source, Bytes made, Buffer *out);

/* Gives any bytes to every parser, and aborts if a result is out of proportion. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
