/* One patch of a picture that its witnesses lack. Figures are in 8-bit steps. */
#ifndef SRC_DENOISE_REPAIR_SPECK_H
#define SRC_DENOISE_REPAIR_SPECK_H

#include "src/denoise/repair/mask.h"
#include "src/denoise/repair/suspects.h"

/* A witness, fitted to what lies around the speck. */
typedef struct View {
    const Witness *witness;
    Shift shift;
    int offset;
    float misfit; /* the mean difference around the speck */
} View;

typedef struct Speck {
    const Witness *own;
    Shift corner; /* of the masks, whose middle is the suspect unless it is large */
    int sign;
    View views[2];
    Mask core, wider, ring; /* the second has the core's neighbours too */
    int area;
    float height; /* by which its pixels lie beyond both views, on average */
} Speck;

static inline int byte_near(const Surface *bytes, int x, int y)
{
    return bytes
        ->data[iclip(y, 0, bytes->height - 1) * bytes->stride + iclip(x, 0, bytes->width - 1)];
}

/* These take a place in the masks. */
static inline int speck_own_at(const Speck *speck, int x, int y)
{
    return byte_near(&speck->own->bytes, speck->corner.x + x, speck->corner.y + y);
}

static inline int speck_view_at(const Speck *speck, const View *view, int x, int y)
{
    return view->offset + byte_near(&view->witness->bytes, speck->corner.x + x + view->shift.x,
                                    speck->corner.y + y + view->shift.y);
}

static inline int speck_height_at(const Speck *speck, int x, int y)
{
    const int own = speck_own_at(speck, x, y);
    return imin(speck->sign * (own - speck_view_at(speck, speck->views, x, y)),
                speck->sign * (own - speck_view_at(speck, speck->views + 1, x, y)));
}

/* What the views have in place of a sample of any plane, at that plane's depth. */
int speck_filling(const Speck *speck, int plane, const PlaneShape *shape, int x, int y);

/* Starts from the suspect of this cell. Returns false if nothing is left of it, once the views fit.
 */
bool speck_outline(Speck *out, const Witness *own, int column, int row);

/* Whether it goes on beyond its square, and is broader there than a hair. */
bool speck_is_cut_off(const Speck *speck);

/* Replaces it in these planes, which are the picture's own or copies of them. */
void speck_fill(const Speck *speck, const Surface *planes, const PlaneShape *shapes, int count);

#endif
