/* The search for dust starts here: the pixel of each cell that its two witnesses explain least. */
#ifndef SRC_DENOISE_REPAIR_SUSPECTS_H
#define SRC_DENOISE_REPAIR_SUSPECTS_H

#include "src/denoise/repair/exposure.h"

/* Pictures on either side that can be witnesses. */
#define WITNESS_RADIUS 2

/* A picture as it came. */
typedef struct Witness {
    int64_t number;
    const Surface *planes; /* NULL if the scene has no such picture */
    Surface bytes;         /* luma, at 8 bits */
    Field fields[DIRECTIONS];
    const Exposure *change; /* from the picture before */
    struct Suspect *suspects;
    int usual_unrest; /* the median of its suspects' */
} Witness;

typedef enum Standing {
    STANDS_FAINTLY = 1,
    STANDS_CLEARLY,
} Standing;

typedef struct Suspect {
    int16_t height;     /* how far it lies above both witnesses, or below them */
    uint8_t at;         /* in the cell's block */
    uint8_t value;      /* its own */
    uint8_t unrest;     /* four times the mean difference between the witnesses */
    int8_t pair[2];     /* which they are, counted from the picture itself; 0 if it has none */
    uint8_t stands_out; /* 0, or a Standing */
    bool is_judged;
    uint8_t odds; /* that it is dust; see dust.c */
} Suspect;

/* A cell's block is moved inside the plane. */
static inline Shift block_of(const Witness *own, int column, int row)
{
    return (Shift){imin(column * BLOCK, own->bytes.width - BLOCK),
                   imin(row * BLOCK, own->bytes.height - BLOCK)};
}

static inline Shift suspect_place(const Witness *own, int column, int row)
{
    const int at = own->suspects[row * own->fields->columns + column].at;
    const Shift block = block_of(own, column, row);
    return (Shift){block.x + at % BLOCK, block.y + at / BLOCK};
}

/* `own` lies in the middle of its witnesses in all of these. */

/* Where a pixel goes in the picture that is `distance` away. */
Vector witness_vector(const Witness *own, int distance, int x, int y);

/* What has to be added to that picture's luma to give the exposure of this one. */
int witness_offset(const Witness *own, int distance, int luma);

void suspects_find_row(const Witness *own, int row);

/* Finds the usual unrest, and the suspects that stand clear of it. At a sensitivity of 1, noise
 * alone does so in one cell of a few hundred. */
void suspects_sift(Witness *own, float sensitivity);

#endif
