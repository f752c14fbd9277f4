/* Hot and stuck pixels: points that stay in one place on the sensor, whatever the picture does. */
#ifndef SRC_DENOISE_REPAIR_HOT_PIXELS_H
#define SRC_DENOISE_REPAIR_HOT_PIXELS_H

#include "src/denoise/repair/suspects.h"

/* The point that a cell has, as a code that is the same for the same pixel; or 0. */
typedef uint8_t Point;

void points_find_row(Point *points, const Witness *own, float sensitivity, int row);

/* `points` are those of `count` pictures in a row, and `luma` is one of them. Returns how many of
 * its pixels it has repaired. */
int hot_pixels_remove(const Surface *luma, const Point *const *points, int count);

#endif
