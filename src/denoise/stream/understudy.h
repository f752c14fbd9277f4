/*
 * A GPU with an understudy. Its engines keep the last pictures as they came, and the calls since.
 * If the GPU is lost, they replay those on another processor and go on there, with the same bytes.
 */
#ifndef SRC_DENOISE_STREAM_UNDERSTUDY_H
#define SRC_DENOISE_STREAM_UNDERSTUDY_H

#include "backends/backend.h"

/* Gives the processor that takes over, or NULL. Each engine asks once. */
typedef Processor *FindUnderstudy(void *opaque);

/* Used in place of the GPU to compile plans. It must not move, and needs no closing. */
typedef struct Understudied {
    Processor base;
    Backend backend;
    Processor *lead;
    FindUnderstudy *find;
    void *opaque;
} Understudied;

void understudied_init(Understudied *processor, Processor *lead, FindUnderstudy *find,
                       void *opaque);

#endif
