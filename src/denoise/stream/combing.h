/*
 * Tells from the pictures how their fields lie in time. Two fields of different moments weave into
 * a comb. A frame's top field is woven with its own bottom field and with that of the frame before,
 * and its bottom field with that frame's top. In progressive video the last two comb alike. In
 * interlaced video one of them is a field apart, and the other three.
 */
#ifndef SRC_DENOISE_STREAM_COMBING_H
#define SRC_DENOISE_STREAM_COMBING_H

#include <stdbool.h>

#include "kernels/types.h"
#include "src/avdenoise.h"

/* A frame is judged with this many on either side. */
#define COMB_RADIUS 4
#define COMB_FRAMES (2 * COMB_RADIUS + 1)
/* It is looked at in so many pieces of rows at most, of so many samples. */
#define COMB_PIECES 1500
#define COMB_PIECE  32

enum {
    FIELD_TOP,
    FIELD_BOTTOM,
    FIELDS
};

/* All zero for a frame that has none before it to go by. */
typedef struct Combing {
    /* Of the frame itself, and of each of its fields with the other one of the frame before. */
    float own, across[FIELDS];
    /* How far each of the latter exceeds the first, in sums of ratios, so that no edge outweighs
     * the rest. And the variance that chance would give their difference. */
    float excess[FIELDS], variance;
    float visible; /* that difference, times how much rougher the frame is down than across */
    int pieces;
} Combing;

typedef enum Cadence {
    CADENCE_UNKNOWN,
    CADENCE_VIDEO,
    CADENCE_FILM
} Cadence;

typedef struct CombVerdict {
    Cadence cadence; /* unknown for progressive video, and where nothing moves */
    int first_field;
} CombVerdict;

/* Starts zeroed. */
typedef struct CombMemory {
    bool filled;
    int16_t pieces[COMB_PIECES][FIELDS][COMB_PIECE];
} CombMemory;

/* Compares a frame with what `before` holds of the frame before, and leaves its own there. */
Combing combing_of(CombMemory *before, const avd_planes *frame, const PlaneShape *shape);

/* Whether the last of these frames is worth a verdict, which has to wait for more. */
bool combing_is_suspect(const Combing so_far[COMB_FRAMES]);

CombVerdict combing_judge(const Combing around[COMB_FRAMES]);

#endif
