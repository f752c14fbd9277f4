#include "kernels/tables.h"

const GainModel gain_models[MODELS] = {
    [MODEL_QUICK] =
        {
#include "kernels/weights/quick.inc"
        },
    [MODEL_LUMA] =
        {
#include "kernels/weights/luma.inc"
        },
    [MODEL_CHROMA] =
        {
#include "kernels/weights/chroma.inc"
        },
    [MODEL_PILOT] =
        {
#include "kernels/weights/pilot.inc"
        },
    [MODEL_WIDE] =
        {
#include "kernels/weights/wide.inc"
        },
};
