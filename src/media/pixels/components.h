/* Rows of one component of any pixel format whose samples lie in whole bytes or words. */
#ifndef SRC_MEDIA_PIXELS_COMPONENTS_H
#define SRC_MEDIA_PIXELS_COMPONENTS_H

#include <stdbool.h>

#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>

bool components_are_accessible(enum AVPixelFormat format);

/* Whether components 0 to 2 are three primaries, and not luma and chroma. */
bool components_are_rgb(const AVPixFmtDescriptor *layout);

/* 1 or 3. Any alpha comes after them. */
int components_of_colour(const AVPixFmtDescriptor *layout);

bool component_is_chroma(const AVPixFmtDescriptor *layout, int component);
int component_width(const AVFrame *frame, int component);
int component_height(const AVFrame *frame, int component);

/* Values are the format's own: integer codes, or floats. */
void component_read(float *row, const AVFrame *frame, int component, int y);

/* Integers are rounded down and clamped. Other bits of the same words stay as they are. */
void component_write(AVFrame *frame, int component, int y, const float *row);

/* Between integer components of one depth and width. Other bits stay likewise. */
void component_copy(AVFrame *to, int component, const AVFrame *from, int source, int y);

#endif
