#include "src/denoise/noise/quantile.h"

#include <stdbool.h>

#include "base/common.h"

/* Moves the values below the pivot, or those not above it, to the front, and returns their number.
 * It has no branch on the values, since none could be predicted. */
static ALWAYS_INLINE int partition(float *values, int count, float pivot, bool equal_too)
{
    int front = 0;
    for (int i = 0; i < count; i++) {
        const float value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += equal_too ? !(value > pivot) : value < pivot;
    }
    return front;
}

float quantile(float *values, int count, float share)
{
    int rank = imin((int)(share * (float)count), count - 1);
    for (;;) {
        const float pivot = values[rank];
        int front = partition(values, count, pivot, false);
        if (rank < front) {
            count = front;
            continue;
        }
        if (!front) {
            front = partition(values, count, pivot, true);
            if (rank < front)
                return pivot;
        }
        values += front;
        count -= front;
        rank -= front;
    }
}
