/* What tells dust from a small thing that moves. All are about 0 to 3, and most are logarithms. */
#ifndef SRC_DENOISE_REPAIR_SPECK_FACTS_H
#define SRC_DENOISE_REPAIR_SPECK_FACTS_H

#include "src/denoise/repair/speck.h"

typedef struct SpeckFacts {
    float height, area, noise;
    float misfits[2];   /* of the better view, and of the other */
    float disagreement; /* of the views under it */
    float one_sided;    /* whether both are earlier, or both later */

    float contrast, extremeness; /* against its ring, and against grey */
    float sharpness, thinness, roughness;
    float attachment; /* the share of its ring that looks like it, as a limb's would */
    float texture;    /* of its ring */
    float colour;     /* that is neither the views' nor grey */

    float matches[2];    /* the least error of finding it nearby, in one witness and in the other */
    float likenesses[2]; /* the distances to the nearest suspects there that resemble it */
    float off_course;    /* how far the best two of those are from a line through it */
    float crowds[2], unrest; /* of suspects around it in the witnesses, and of their cells */
    float crowd;             /* of other suspects around it */
    float swirl, jolt;       /* how much the motion varies around it, and over time */
} SpeckFacts;

void speck_facts(SpeckFacts *out, const Speck *speck, const PlaneShape *shapes, int planes);

#endif
