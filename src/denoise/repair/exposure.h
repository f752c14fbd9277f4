/* How the exposure differs between two pictures. All figures are in 8-bit steps. */
#ifndef SRC_DENOISE_REPAIR_EXPOSURE_H
#define SRC_DENOISE_REPAIR_EXPOSURE_H

#include "src/avdenoise.h"
#include "src/denoise/repair/neighbour.h"

/* A gain is given as what it adds to a sample this far from black, or from grey in chroma. */
#define GAIN_REFERENCE 100.0f

enum {
    EXPOSURE_COLUMNS = 6,
    EXPOSURE_ROWS = 4,
    EXPOSURE_BANDS = 36,
};

/* Luma's gain at a place is the sum of three. */
typedef struct Exposure {
    float gain[AVD_MAX_PLANES], offset[AVD_MAX_PLANES];
    float tiles[EXPOSURE_ROWS][EXPOSURE_COLUMNS];
    float bands[EXPOSURE_BANDS]; /* from top to bottom, as mains lighting leaves them */
} Exposure;

#define EXPOSURE_FIGURES ((int)(sizeof(Exposure) / sizeof(float)))

typedef struct ExposureChange {
    Exposure change, doubt; /* the second has the standard error of each figure */
} ExposureChange;

size_t exposure_scratch_size(void);

/* `backward` leads from `planes` to `before`. */
void exposure_compare(ExposureChange *out, const Surface *planes, const Surface *before,
                      const Field *backward, const PlaneShape *shapes, int count, void *scratch);

bool exposure_changes(const Exposure *exposure, int plane);

/* Takes this exposure out of one row. */
void exposure_remove(const Surface *samples, int plane, int depth, const Exposure *exposure, int y);

#endif
