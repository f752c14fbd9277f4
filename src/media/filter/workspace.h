/*
 * Denoising frames that the library cannot take as they are, by way of 16-bit planes of luma and
 * chroma. Only the noise found there is carried back and subtracted from the source. So a sample
 * without noise keeps its exact value, and floats keep their range.
 */
#ifndef SRC_MEDIA_FILTER_WORKSPACE_H
#define SRC_MEDIA_FILTER_WORKSPACE_H

#include "base/pool.h"
#include "src/media/pixels/frame_pool.h"

/* value * scale + offset */
typedef struct Mapping {
    float scale, offset;
} Mapping;

typedef struct Workspace {
    avd_format format;
    bool rgb, dither;
    Mapping to_planes[3], to_result[4];

    FramePool copies;
    Pool *pool;
    int bands;
    float *rows; /* for each band: the source's three, then the planes' */
} Workspace;

/* `workspace` starts zeroed, and needs closing even if opening fails. */
int workspace_open(Workspace *workspace, const PictureFormat *source, enum AVPixelFormat result,
                   bool dither);

/* Takes the threads and the memory for filling and applying, which most videos do without. */
int workspace_start(Workspace *workspace, int threads);
void workspace_close(Workspace *workspace);

/* Makes white noise of settings->sigma in the source's components mean the same in the planes. */
void workspace_adjust(const Workspace *workspace, avd_settings *settings);

void workspace_fill(const Workspace *workspace, const AVFrame *planes, const AVFrame *source);

/* `result` has a buffer of the result's format. */
void workspace_apply(const Workspace *workspace, AVFrame *result, const AVFrame *source,
                     const AVFrame *denoised);

#endif
