/* Crops and turns frames, and fits them into another shape without distorting them. */
#ifndef SRC_MEDIA_PIXELS_RESHAPE_H
#define SRC_MEDIA_PIXELS_RESHAPE_H

#include "src/media/common/shape.h"
#include "src/media/pixels/converter.h"

typedef struct Reshape {
    Crop crop;
    Turn turn;
    Converter widener, scaler;
} Reshape;

/* `reshape` starts zeroed but for its crop and turn. */
void reshape_close(Reshape *reshape);

/* A frame that has shrunk below the crop keeps all of itself. */
Crop reshape_crop(const Reshape *reshape, int width, int height);

/* What these two become by cropping and turning. */
Shape reshape_shape(const Reshape *reshape, Shape shape);
enum AVFieldOrder reshape_fields(const Reshape *reshape, enum AVFieldOrder order, int height);

/* The frame may come out with full chroma. */
int reshape_turn(Reshape *reshape, AVFrame *frame);

/* The smallest shape in which both have all their resolution. */
Shape reshape_cover(Shape one, Shape other);
Shape reshape_to_square_pixels(Shape shape);

/* The size at which a frame fills as much of the canvas as it can. */
Shape reshape_fitted(Shape frame, Shape canvas);

/* Converts the frame to the picture, between black bars if its shape needs them. */
int reshape_fit(Reshape *reshape, AVFrame *frame, const PictureFormat *picture, AVRational aspect);

#endif
