/* Enlarged crops of upright RGBA frames, side by side under their labels. */
#ifndef SRC_MEDIA_ANALYSIS_SHEET_H
#define SRC_MEDIA_ANALYSIS_SHEET_H

#include <libavutil/frame.h>

typedef struct Panel {
    AVFrame *frame;
    char label[24]; /* of digits, and the letters that our options' values have */
} Panel;

typedef struct Area {
    int left, top, width, height;
} Area;

/* The crop around this point. */
Area sheet_area_at(const AVFrame *frame, int x, int y);

/* One that has much noise, and detail that could suffer. */
Area sheet_choose_area(const AVFrame *source, const AVFrame *result);

/* Of RGB24. NULL when memory runs out. */
AVFrame *sheet_draw(const Panel *panels, int count, Area area);

#endif
